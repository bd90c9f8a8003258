/**
 * Keeps `--apply` away from the objects of a recording that still exist. Many creates overwrite an object of the same
 * name, and the probe would then destroy that.
 */
import type { Block } from "../protocol/block.js";
import { fingerprint } from "../values/equality.js";
import { isNull, leafTexts, mapChildren, textOf, type Value } from "../values/value.js";
import { ResourceCalls } from "./resource-calls.js";
import { otherValue } from "./scalar-edits.js";
import type { Seed, StateEntry, Trial } from "./seed.js";
import { Transcript } from "./transcript.js";
import { type TrialContext, type TrialRun, untilFailure } from "./trial-run.js";

/** A shorter text, such as `1`, is part of an id by chance. */
const MIN_NAME_LENGTH = 3;

/** The state before and after a read. Undefined if the read failed. */
async function readOf(
  { typeName, settings }: Seed,
  entry: StateEntry,
  { schemas, processes }: TrialContext,
): Promise<{ before: Value; after: Value } | undefined> {
  const transcript = new Transcript(processes, typeName);
  const resource = new ResourceCalls(transcript, schemas, schemas.schema("resource", typeName)?.block as Block);
  resource.stored = entry;
  let result: { before: Value; after: Value } | undefined;
  await untilFailure(async () => {
    await transcript.beginWalk({ kind: "plan", command: 0, process: await processes.with(settings) });
    const prior = await resource.upgrade();
    result = { before: prior.state, after: (await resource.read(prior)).state };
  });
  return result;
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
async function isRealObject(seed: Seed, entry: StateEntry, context: TrialContext): Promise<boolean> {
  const read = await readOf(seed, entry, context);
  if (read && isNull(read.after)) return false;
  const block = context.schemas.schema("resource", seed.typeName)?.block;
  const madeUp = await readOf(seed, madeUpEntry(entry, block), context);
  return !madeUp || fingerprint(madeUp.before) !== fingerprint(madeUp.after);
}

/** Whether applying a type could change or destroy a recorded object. `standing` has the seeds of those of that type. */
export async function endangersObject(
  standing: readonly Seed[],
  context: TrialContext,
  runTrial: (trial: Trial) => Promise<TrialRun>,
): Promise<boolean> {
  for (const seed of standing) {
    const entry = seed.recorded?.entry;
    if (!entry || !(await isRealObject(seed, entry, context))) continue;
    const id = textOf(entry.attributes, "id");
    const isNamedByConfig = leafTexts(context.secrets.unmask(seed.config, undefined)).some(
      (text) => text.length >= MIN_NAME_LENGTH && id.includes(text),
    );
    if (id === "" || isNamedByConfig) return true;
    // The API seems to choose the ids. Creating the object once more, just as it is, shows whether that gives a new one.
    return (await runTrial({ seed, operation: "create", edits: [], level: "apply", protectedId: id })).hasTakenOver;
  }
  return false;
}
