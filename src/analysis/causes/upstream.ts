/** The causes that lie in what a value is made from: another resource, a data source, or a function. */

import { ensure, groupBy, only } from "../../collections.js";
import type { Cause } from "../../model/cause.js";
import { diff } from "../../values/diff.js";
import { exactKey, fingerprint, same } from "../../values/equality.js";
import { formatPath, type Path } from "../../values/path.js";
import {
  entriesOf,
  isWhollyKnown,
  leafTexts,
  NULL,
  textOf,
  unknownPaths,
  type Value,
  valueAt,
} from "../../values/value.js";
import { transitionOf } from "../changes/transitions.js";
import type { CallEntry } from "../sources.js";
import { because, type Diagnosis } from "./diagnosis.js";
import { type Input, inputsAt, nameOfInput } from "./inputs.js";
import type { Instances, PlanWalk } from "./instances.js";
import type { Neighbours, Outlook } from "./neighbours.js";
import { deferredInput, verbOf } from "./pending.js";

/** A value in a request, whose cause is wanted. */
export interface Dependent {
  readonly entry: CallEntry;
  readonly inputs: readonly Input[];
  readonly isUnknown: boolean;
  readonly value?: Value;
  /** What it was before. It tells which instance of a repeated block the value comes from. */
  readonly prior?: Value;
}

/** An instance in which the attribute of an input changes. */
interface ChangedInput extends Outlook {
  readonly entry: CallEntry;
}

interface ChangedInputs {
  readonly all: readonly ChangedInput[];
  readonly byPrior: ReadonlyMap<string, ChangedInput[]>;
}

/** An input that has changed, and so may be why a value does. */
interface Candidate {
  readonly diagnosis: Diagnosis;
  /** Whether the values themselves show that the one is made from the other. */
  readonly isShownByValues: boolean;
}

/** Two resources may have a shorter value by chance. */
const MIN_TRACED_LENGTH = 4;

export function inputsOfCall(entry: CallEntry, path: Path, instances: Instances): Input[] {
  const block = instances.blockOf(entry);
  return block ? inputsAt(instances.evidenceOf(entry.session).configuration, block.address, path) : [];
}

/** Follows the names as far as they lead. They have no indexes, so they end at a list. */
function attributeAt(value: Value, names: readonly string[]): Value {
  const [name, ...rest] = names;
  if (name === undefined || !("entries" in value)) return value;
  return attributeAt(entriesOf(value).get(name) ?? NULL, rest);
}

/** A known value cannot come from one that has only turned unknown. */
function hasOtherKnownValue(before: Value, after: Value): boolean {
  if (fingerprint(before) === fingerprint(after)) return false;
  return diff(before, after).some((change) => isWhollyKnown(change.after ?? NULL));
}

/** Whether `value` is a copy of `source`, or has its text somewhere. */
function carries(value: Value | undefined, source: Value | undefined): boolean {
  if (!value || !source) return false;
  const text = textOf(source);
  const hasText = text.length >= MIN_TRACED_LENGTH && leafTexts(value).some((each) => each.includes(text));
  return hasText || same(value, source);
}

const changedInputsByWalk = new WeakMap<PlanWalk, Map<string, ChangedInputs>>();

/** A thousand instances may use one input, so this is worked out once for each walk. */
function changedInputs(input: Input, { entry, isUnknown }: Dependent, neighbours: Neighbours): ChangedInputs {
  const walk = neighbours.instances.planWalkOf(entry);
  const known = changedInputsByWalk.get(walk) ?? new Map<string, ChangedInputs>();
  changedInputsByWalk.set(walk, known);
  return ensure(known, `${isUnknown} ${nameOfInput(input)}`, () => {
    const all = (walk.byBlock.get(input.origin) ?? []).flatMap((link): ChangedInput[] => {
      const outlook = neighbours.outlookOf(link.entry);
      const before = outlook.before && attributeAt(outlook.before, input.names);
      const after = attributeAt(outlook.after, input.names);
      const hasMoved = !before || hasOtherKnownValue(before, after);
      return (isUnknown ? !isWhollyKnown(after) : hasMoved) ? [{ entry: link.entry, before, after }] : [];
    });
    return { all, byPrior: groupBy(all, ({ before }) => exactKey(before ?? NULL)) };
  });
}

/** A data source is read with other arguments than the last time. */
function changedArguments(read: CallEntry, instances: Instances): Cause | undefined {
  const earlier = instances.storyOf(read).findLast(({ step, entry }) => step === "read" && entry.id < read.id)?.entry;
  if (!earlier || earlier.facts.config === read.facts.config) return undefined;
  return {
    kind: "configuration",
    certain: true,
    message: `It had other arguments in call ${earlier.id}.`,
    call: earlier.id,
  };
}

/** An input that the plan of its resource, or the read of its data source, has changed. */
function changedInput(input: Input, dependent: Dependent, neighbours: Neighbours): Candidate | undefined {
  const { instances } = neighbours;
  const { all, byPrior } = changedInputs(input, dependent, neighbours);
  const identified = only(all) ?? only(byPrior.get(exactKey(dependent.prior ?? NULL)));
  const { entry, before, after = NULL } = identified ?? all[0] ?? {};
  // If a data source's earlier answer is not recorded, only a value that is a copy of its answer is a sign of it.
  if (!entry || (!before && !same(after, dependent.value ?? NULL))) return undefined;
  const address = instances.addressOf(entry) ?? input.origin;
  const isData = entry.method.kind === "ReadDataSource";
  const action = instances.evidenceOf(entry.session).changesAt(entry.startedAt)?.actions.get(address);
  const what = isData
    ? "a data source whose answer has changed"
    : `and ${address} ${verbOf(action ?? entry.facts.action)}`;
  const cause: Cause = {
    kind: "upstream",
    certain: identified !== undefined && before !== undefined && instances.hasCertainAddress(entry),
    message: `It comes from ${[address, ...input.names].join(".")}, ${what}.`,
    address,
    path: input.names,
    call: entry.id,
  };
  const behind = isData ? changedArguments(entry, instances) : neighbours.causeOfPlan(entry);
  return {
    diagnosis: { cause: because(cause, behind), blame: "input" },
    isShownByValues: dependent.isUnknown ? carries(dependent.prior, before) : carries(dependent.value, after),
  };
}

/**
 * The inputs of a value are all that its expression can reach. With an index such as `local.sizes[each.key]` those
 * are more than it uses, so one that the values do not show is certain only if nothing else can be the cause.
 */
export function upstream(dependent: Dependent, neighbours: Neighbours): Diagnosis | undefined {
  const { entry, inputs, isUnknown } = dependent;
  // A value also has the inputs of the arguments that it copies, and those come first. The nearest one is last.
  const nearestFirst = inputs.filter(({ isVolatile }) => !isVolatile).reverse();
  const candidates = nearestFirst.flatMap((input): Candidate[] => {
    const deferred = isUnknown && deferredInput(input, entry, neighbours);
    const candidate = deferred
      ? { diagnosis: deferred, isShownByValues: true }
      : changedInput(input, dependent, neighbours);
    return candidate ? [candidate] : [];
  });
  const shown = candidates.find(({ isShownByValues }) => isShownByValues);
  const { diagnosis } = shown ?? candidates[0] ?? {};
  if (!diagnosis || shown) return diagnosis;
  // A known value may also have changed with a variable or a file.
  const isOnlyChoice = isUnknown
    ? candidates.length === 1
    : neighbours.instances.blockOf(entry)?.references.length === 1;
  return isOnlyChoice ? diagnosis : { ...diagnosis, cause: { ...diagnosis.cause, certain: false } };
}

/** An input whose resource was applied after the call `settled`, as happens with `-target` or after a failure. */
export function appliedInput(
  dependent: Dependent,
  settled: CallEntry,
  { instances }: Neighbours,
): Diagnosis | undefined {
  const { entry, inputs, value, prior } = dependent;
  for (const input of inputs) {
    const source = only(instances.planWalkOf(entry).byBlock.get(input.origin))?.entry;
    const story = source ? instances.storyOf(source) : [];
    const lastWriteBefore = ({ id }: CallEntry): CallEntry | undefined =>
      story.findLast((link) => link.entry.id < id && (link.step === "create" || link.step === "update"))?.entry;
    const writtenBy = (write: CallEntry): Value =>
      attributeAt(transitionOf(write, instances.sources).after, input.names);
    const earlier = lastWriteBefore(settled);
    const later = lastWriteBefore(entry);
    if (!earlier || !later || same(writtenBy(earlier), writtenBy(later))) continue;
    if (!carries(prior, writtenBy(earlier)) || !carries(value, writtenBy(later))) continue;
    const address = instances.addressOf(later) ?? input.origin;
    const message = `It comes from ${[address, ...input.names].join(".")}, which an apply has changed (call ${later.id}) without changing this resource.`;
    return {
      cause: { kind: "upstream", certain: true, message, address, path: input.names, call: later.id },
      blame: "input",
    };
  }
  return undefined;
}

const unknownsByWalk = new WeakMap<PlanWalk, ReadonlyMap<string, { entry: CallEntry; path: Path }[]>>();

/** Without a configuration, as in a fixture: one earlier resource had the prior value in an attribute that turns unknown. */
export function upstreamByValue({ entry, prior }: Dependent, neighbours: Neighbours): Diagnosis | undefined {
  const { instances } = neighbours;
  const walk = instances.planWalkOf(entry);
  const turningUnknown = (plan: CallEntry): { entry: CallEntry; path: Path; text: string }[] => {
    const { before, after } = neighbours.outlookOf(plan);
    return unknownPaths(after).map((path) => ({ entry: plan, path, text: textOf(valueAt(before, path)) }));
  };
  const byText =
    unknownsByWalk.get(walk) ??
    groupBy(
      walk.links.flatMap((link) => turningUnknown(link.entry)),
      ({ text }) => text,
    );
  unknownsByWalk.set(walk, byText);
  const [source] = textOf(prior).length < MIN_TRACED_LENGTH ? [] : (byText.get(textOf(prior)) ?? []);
  if (!source || source.entry.id >= entry.id) return undefined;
  const message = `It had the value of ${instances.nameOf(source.entry)}${formatPath(source.path)}, which is unknown in this plan.`;
  const cause: Cause = {
    kind: "upstream",
    certain: false,
    message,
    address: instances.addressOf(source.entry),
    path: source.path,
    call: source.entry.id,
  };
  return { cause: because(cause, neighbours.causeOfPlan(source.entry)), blame: "input" };
}

export function volatileInput({ inputs, isUnknown }: Pick<Dependent, "inputs" | "isUnknown">): Diagnosis | undefined {
  // Only plantimestamp() is known in a plan. A known value with another such input has it from a resource that keeps it.
  const name = inputs.find(
    ({ origin, isVolatile }) => isVolatile && isUnknown !== (origin === "plantimestamp()"),
  )?.origin;
  if (name === undefined) return undefined;
  return {
    cause: {
      kind: "volatile-input",
      certain: isUnknown || inputs.every(({ isVolatile }) => isVolatile),
      message: `It is made with ${name}, which gives a new result in every run.`,
    },
    blame: "input",
    advice:
      "Keep the result in a resource, such as `time_static` or `random_password`, or put the argument in `ignore_changes`.",
  };
}
