/**
 * Keeps `--apply` away from the objects of a recording that still exist. Many creates overwrite an object of the same
 * name, and the probe would then destroy that.
 */

import type { DecodedCall } from "../model/records.js";
import type { Block } from "../protocol/block.js";
import { fingerprint } from "../values/equality.js";
import { isNull, leafTexts, mapChildren, textOf, type Value } from "../values/value.js";
import { switchThatKeepsObject } from "./deletion-arguments.js";
import { ResourceCalls } from "./resource-calls.js";
import { otherValue } from "./scalar-edits.js";
import { type ExistingObject, type Seed, type StateEntry, shapeOf, type Trial } from "./seed.js";
import { Transcript } from "./transcript.js";
import { type TrialContext, untilFailure } from "./trial-run.js";

/** An object's state before and after a read. */
interface Read {
  readonly before: Value;
  readonly after: Value;
}

/** A recorded object that a read has found, and whose configuration is known. */
interface FoundObject extends ExistingObject {
  readonly seed: Seed;
  readonly stateNow: Value;
}

/** `unsafe` if a create could overwrite a recorded object. If the provider cannot even read that, it is the failed call. */
export type Safety = "safe" | "unsafe" | DecodedCall;

/** A shorter text, such as `1`, is part of an id by chance. */
const MIN_NAME_LENGTH = 3;

/** The result, or else the call that failed. */
async function read(
  { typeName, settings, entry }: ExistingObject,
  { schemas, processes }: TrialContext,
): Promise<Read | DecodedCall> {
  const transcript = new Transcript(processes, typeName);
  const resource = new ResourceCalls(transcript, schemas, schemas.schema("resource", typeName)?.block as Block);
  resource.stored = entry;
  let result: Read | undefined;
  await untilFailure(async () => {
    await transcript.beginWalk({ kind: "plan", command: 0, process: await processes.with(settings) });
    const prior = await resource.upgrade();
    result = { before: prior.state, after: (await resource.read(prior)).state };
  });
  return result ?? (transcript.stops[0]?.decoded as DecodedCall);
}

/** An entry with another id and other values. Other strings may have a format, so only the required ones change. */
function madeUpEntry(entry: StateEntry, block: Block | undefined): StateEntry {
  const attributes = mapChildren(entry.attributes, (value, name) => {
    const mayChange = value.kind !== "string" || name === "id" || block?.members.get(String(name))?.required;
    return (mayChange && otherValue(value)) || value;
  });
  return { ...entry, attributes, identity: undefined };
}

/** An object that exists only in the state, as a random id does, is read back unchanged even if it is made up. */
async function existsOnlyInState(existing: ExistingObject, context: TrialContext): Promise<boolean> {
  const block = context.schemas.schema("resource", existing.typeName)?.block;
  const madeUp = await read({ ...existing, entry: madeUpEntry(existing.entry, block) }, context);
  return "after" in madeUp && fingerprint(madeUp.before) === fingerprint(madeUp.after);
}

/** Whether the object has an id, and nothing in its configuration is part of that. */
function seemsNamedByApi({ seed, entry }: FoundObject, { secrets }: TrialContext): boolean {
  const id = textOf(entry.attributes, "id");
  if (id === "") return false;
  const configured = leafTexts(secrets.unmask(seed.config, undefined));
  return !configured.some((text) => text.length >= MIN_NAME_LENGTH && id.includes(text));
}

/**
 * Creates the object once more, with the configuration that it already has. If that overwrites the object, it gets the
 * same values again, and is not destroyed.
 */
async function createsAnotherObject(
  found: FoundObject,
  context: TrialContext,
  runTrial: (trial: Trial) => Promise<void>,
): Promise<boolean> {
  const { seed, entry, stateNow } = found;
  let isAnother = false;
  const mayDestroy = async (created: StateEntry): Promise<boolean> => {
    const hasSameId = textOf(created.attributes, "id") === textOf(entry.attributes, "id");
    const original = hasSameId ? undefined : await read(found, context);
    isAnother = original !== undefined && "after" in original && fingerprint(original.after) === fingerprint(stateNow);
    return isAnother;
  };
  await runTrial({ seed, operation: "create", edits: [], level: "apply", mayDestroy });
  return isAnother;
}

/**
 * Whether a type can be applied without harm to its recorded objects. To find out, it may create and destroy one object
 * for each shape of their configurations, since an API may choose the id only where an argument such as `name` is unset.
 */
export async function safetyOf(
  objects: readonly ExistingObject[],
  context: TrialContext,
  runTrial: (trial: Trial) => Promise<void>,
): Promise<Safety> {
  const byShape = new Map<string, FoundObject>();
  for (const existing of objects) {
    const now = await read(existing, context);
    if (!("after" in now)) return now;
    // A read with stand-ins may find nothing although the object is there.
    if (isNull(now.after) && !existing.hasStandIns) continue;
    if (await existsOnlyInState(existing, context)) continue;
    const { seed } = existing;
    if (!seed || existing.hasStandIns) return "unsafe";
    // The object that the check creates could not be destroyed again.
    if (switchThatKeepsObject(seed.config) !== undefined) return "unsafe";
    const found = { ...existing, seed, stateNow: now.after };
    if (!seemsNamedByApi(found, context)) return "unsafe";
    byShape.set(shapeOf(seed), found);
  }
  for (const found of byShape.values()) {
    if (!(await createsAnotherObject(found, context, runTrial))) return "unsafe";
  }
  return "safe";
}
