/** The cause `other-object`: two resources, or two objects of one resource, stand for one thing in the API. */
import { append, minBy, unique } from "../../collections.js";
import type { Cause } from "../../model/cause.js";
import { requestOf, responseOf } from "../../protocol/messages.js";
import { diff } from "../../values/diff.js";
import { fingerprint } from "../../values/equality.js";
import { formatPath, type Path } from "../../values/path.js";
import { isNull, leavesWhere, NULL, textOf, type Value, valueAt } from "../../values/value.js";
import { areEqual, pairAt, type Transition } from "../changes/transitions.js";
import { isEmpty } from "../rules/legacy-sdk.js";
import { type CallEntry, succeeded } from "../sources.js";
import type { Diagnosis } from "./diagnosis.js";
import type { Instances } from "./instances.js";
import { sameMeaning } from "./value-causes.js";

/** A shorter text is too common to tie two resources together. */
const MIN_TEXT_LENGTH = 3;
/** A text that more resources have is no sign of any one of them. */
const MAX_OWNERS = 50;
const NAME_IS_TAKEN =
  /already.?exist|already in use|already been taken|conflict|duplicate|\b409\b|scheduled for deletion/i;

/** The strings and numbers in a value that are not empty. */
function textsIn(value: Value | undefined): string[] {
  return leavesWhere(value ?? NULL, (leaf) => !isEmpty(leaf)).flatMap(({ leaf }) => textOf(leaf) || []);
}

const indexes = new WeakMap<object, Map<string, CallEntry[]>>();

/** Looks up calls by the keys that `keysOf` gives. The index is built once for each list. */
function lookUp(
  calls: readonly { readonly entry: CallEntry }[],
  keysOf: (entry: CallEntry) => readonly string[],
): (key: string) => readonly CallEntry[] {
  let index = indexes.get(calls);
  if (!index) {
    index = new Map();
    for (const { entry } of calls) for (const key of unique(keysOf(entry))) append(index, key, entry);
    indexes.set(calls, index);
  }
  return (key) => indexes.get(calls)?.get(key) ?? [];
}

function priorOf({ id }: CallEntry, { sources }: Instances): Value {
  return requestOf(sources.decode(id)).prior_state;
}

/** What a resource has written: its id, and what is both in its configuration and in its state. */
function writtenTexts(plan: CallEntry, instances: Instances): string[] {
  const prior = priorOf(plan, instances);
  const stored = new Set(textsIn(prior));
  return [textOf(prior, "id"), ...textsIn(instances.configOf(plan)).filter((text) => stored.has(text))];
}

function otherObject(
  other: CallEntry,
  instances: Instances,
  details: Pick<Cause, "certain" | "message" | "path">,
): Cause {
  return { kind: "other-object", ...details, address: instances.addressOf(other), call: other.id };
}

/** The other resources of the plan that have written a text. */
function writersIn(plan: CallEntry, instances: Instances): (text: string) => CallEntry[] {
  const writersOf = lookUp(instances.planWalkOf(plan).links, (entry) => writtenTexts(entry, instances));
  const isOther = (other: CallEntry): boolean => instances.storyIdOf(other) !== instances.storyIdOf(plan);
  return (text) => (writersOf(text).length > MAX_OWNERS ? [] : writersOf(text).filter(isOther));
}

function overwrittenBy(owner: CallEntry, { kind }: Transition, path: Path, instances: Instances): Diagnosis {
  const message = `${instances.nameOf(owner)} has the same id, and the ${kind} returned the value that it is configured with. The two manage one object, and overwrite each other.`;
  return {
    cause: otherObject(owner, instances, { certain: true, message, path }),
    blame: "input",
    advice: "Manage the object with one resource, or give each resource an object of its own.",
  };
}

/** Another resource of the same type has the same id, and a read has returned that one's value. */
export function secondOwner(
  plan: CallEntry,
  read: Transition,
  path: Path,
  instances: Instances,
): Diagnosis | undefined {
  const id = textOf(read.after, "id");
  const returned = fingerprint(valueAt(read.after, path) ?? NULL);
  const isOwner = (other: CallEntry): boolean =>
    other.typeName === plan.typeName &&
    textOf(priorOf(other, instances), "id") === id &&
    fingerprint(valueAt(instances.configOf(other), path) ?? NULL) === returned;
  const owner = id === "" ? undefined : writersIn(plan, instances)(id).find(isOwner);
  return owner && overwrittenBy(owner, read, path, instances);
}

/** A read has returned a part that another resource, which refers to this object, is configured with. */
export function ownerOfPart(
  plan: CallEntry,
  read: Transition,
  path: Path,
  instances: Instances,
): Diagnosis | undefined {
  const ownNames = new Set(["id", "name", "arn"].map((name) => textOf(read.after, name)).filter(Boolean));
  const { before, after } = pairAt(read, path);
  const writersOf = writersIn(plan, instances);
  for (const change of diff(before, after)) {
    const texts = textsIn(change.after).filter((text) => !ownNames.has(text));
    const writers = texts.filter((text) => text.length >= MIN_TEXT_LENGTH).map(writersOf);
    const candidates = minBy(writers, ({ length }) => length || Number.POSITIVE_INFINITY) ?? [];
    for (const other of candidates) {
      const held = new Set(textsIn(priorOf(other, instances)));
      const refersToThis = textsIn(instances.configOf(other)).some((text) => ownNames.has(text));
      if (!refersToThis || other.typeName === plan.typeName || !texts.every((text) => held.has(text))) continue;
      // A type that manages a part of another is named after it, as a rule is after its group.
      const isRelated = other.typeName.startsWith(plan.typeName) || plan.typeName.startsWith(other.typeName);
      const hasOwnAttribute = !isNull(valueAt(instances.configOf(other), path.slice(0, 1)));
      if (hasOwnAttribute && !isRelated) continue;
      const message = `${instances.nameOf(other)} refers to this object, and is configured with what the read found. Both manage ${formatPath(path)}, and each undoes the other.`;
      return {
        cause: otherObject(other, instances, { certain: isRelated, message }),
        blame: isRelated ? "input" : undefined,
        advice: "Manage these either inside this resource or as resources of their own, and not both ways.",
      };
    }
  }
  return undefined;
}

/** The object after an apply, or the one that a delete has removed. */
function objectOfApply(apply: CallEntry, instances: Instances): Value {
  return apply.facts.action === "delete"
    ? priorOf(apply, instances)
    : responseOf(instances.sources.decode(apply.id)).new_state;
}

function keysOfObject(object: Value): string[] {
  const strings = leavesWhere(object, (leaf) => textOf(leaf).length >= MIN_TEXT_LENGTH);
  return strings.map(({ path, leaf }) => `${formatPath(path)} ${textOf(leaf)}`);
}

/** The applies of a type whose object has a text at a path, in their order. */
function appliesWith({ typeName }: CallEntry, instances: Instances): (key: string) => readonly CallEntry[] {
  const keysOf = (entry: CallEntry): string[] =>
    succeeded(entry) ? keysOfObject(objectOfApply(entry, instances)) : [];
  return lookUp(instances.appliesOfType(typeName), keysOf);
}

/** Another resource has written the same object during an apply, whose result therefore has that one's value. */
export function concurrentOwner(apply: Transition, path: Path, instances: Instances): Diagnosis | undefined {
  const { entry, after } = apply;
  const returned = valueAt(after, path);
  // An API that drops or respells a value does so without any other resource.
  if (isNull(returned) || sameMeaning(pairAt(apply, path))) return undefined;
  const withSameId = appliesWith(entry, instances)(`.id ${textOf(after, "id")}`);
  const inLaunch = withSameId.filter(({ launch }) => launch === entry.launch);
  const isOwner = (other: CallEntry): boolean =>
    other.startedAt <= (entry.endedAt ?? entry.startedAt) &&
    instances.storyIdOf(other) !== instances.storyIdOf(entry) &&
    areEqual(valueAt(instances.configOf(other), path), returned);
  const owner = inLaunch.length > MAX_OWNERS ? undefined : inLaunch.find(isOwner);
  return owner && overwrittenBy(owner, apply, path, instances);
}

/** A read has found nothing, and the last write of its object was followed by the destroy of one that is the same. */
export function removedByOther(
  read: Transition,
  lastWrite: CallEntry | undefined,
  instances: Instances,
): Diagnosis | undefined {
  const isLaterDelete = ({ id, facts }: CallEntry): boolean =>
    facts.action === "delete" && id > (lastWrite?.id ?? 0) && id < read.entry.id;
  const withSameId = appliesWith(read.entry, instances)(`.id ${textOf(read.before, "id")}`).findLast(isLaterDelete);
  const ownCalls = instances.storyOf(read.entry).filter(({ step }) => step === "delete");
  const deposed = lastWrite && ownCalls.findLast(({ entry }) => isLaterDelete(entry))?.entry;
  const remover = withSameId ?? deposed;
  if (!remover) return undefined;
  const what = remover === deposed ? "the deposed object of this resource" : instances.nameOf(remover);
  const sameId = withSameId ? ", which had the same id" : "";
  const message = `After this object was made, call ${remover.id} destroyed ${what}${sameId}. That removed this one.`;
  const advice =
    remover === deposed
      ? "`create_before_destroy` needs the new object to have another name than the old one. Give it one, or remove that setting, also from the resources that depend on this one."
      : "Use a `moved` block to rename a resource, so that the old one is not destroyed.";
  return {
    cause: otherObject(remover, instances, { certain: withSameId !== undefined, message }),
    blame: "input",
    advice,
  };
}

/** A create has failed because its name is taken, and the recording has an object with that name. */
export function nameTaken(create: CallEntry, errorText: string, instances: Instances): Diagnosis | undefined {
  if (create.facts.action !== "create" || !NAME_IS_TAKEN.test(errorText)) return undefined;
  const isNamed = (leaf: Value): boolean => textOf(leaf).length >= MIN_TEXT_LENGTH && errorText.includes(textOf(leaf));
  const named = leavesWhere(instances.configOf(create), isNamed).map(({ path, leaf }) => ({
    path,
    text: textOf(leaf),
  }));
  const name = minBy(named, ({ text }) => -text.length);
  if (!name) return undefined;

  const { path, text } = name;
  const holdsName = (plan: CallEntry): boolean =>
    plan.typeName === create.typeName && textOf(valueAt(priorOf(plan, instances), path)) === text;
  const ownPlan = instances
    .storyOf(create)
    .findLast(({ step, entry }) => step === "plan" && entry.id < create.id)?.entry;
  const plans = [...writersIn(create, instances)(text), ...(ownPlan ? [ownPlan] : [])].filter(holdsName);
  const applies = appliesWith(create, instances)(`${formatPath(path)} ${text}`);
  const earlier = [...plans, ...applies].filter(({ startedAt }) => startedAt <= (create.endedAt ?? create.startedAt));
  const holder = minBy(earlier, ({ id }) => -id);
  if (!holder) return undefined;

  const isOwn = instances.storyIdOf(holder) === instances.storyIdOf(create);
  const what = `${isOwn ? "An earlier object of this resource" : instances.nameOf(holder)}`;
  if (holder.method.kind === "ApplyResourceChange" && holder.facts.action === "delete") {
    const message = `${what} had the same ${formatPath(path)}. Call ${holder.id} destroyed it, but the API still holds the name.`;
    const advice =
      "The API may delete only after a delay. Look for an argument that makes it delete at once, or use another name.";
    return { cause: otherObject(holder, instances, { certain: false, message, path }), advice };
  }
  const message = `${what} has the same ${formatPath(path)}.`;
  const advice = isOwn
    ? "`create_before_destroy` needs the new object to have another name than the old one."
    : "Give each resource a name of its own.";
  return { cause: otherObject(holder, instances, { certain: true, message, path }), blame: "input", advice };
}
