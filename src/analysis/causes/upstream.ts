/** The causes that lie in what a value is made from: another resource, a data source, or a function. */

import { ensure, groupBy, only } from "../../collections.js";
import { parseAddress } from "../../model/address.js";
import type { Cause } from "../../model/cause.js";
import type { ResourceBlock } from "../../model/configuration.js";
import { exactKey, fingerprint, same } from "../../values/equality.js";
import { formatPath, type Path } from "../../values/path.js";
import { entriesOf, isWhollyKnown, NULL, textOf, unknownPaths, type Value, valueAt } from "../../values/value.js";
import { isReplacement, type SettledChange } from "../addresses/settled-changes.js";
import type { CallEntry } from "../sources.js";
import { because, type Diagnosis } from "./diagnosis.js";
import { type Input, inputsAt, nameOfInput } from "./inputs.js";
import type { Instances, PlanWalk } from "./instances.js";

/** What an instance held before a command, and what the command's plan gives those that refer to it. */
export interface Outlook {
  /** Undefined for a data source whose earlier answer is not recorded. */
  readonly before: Value | undefined;
  readonly after: Value;
}

/** The other instances of a plan, which come before those that depend on them. */
export interface Neighbours {
  readonly instances: Instances;
  /** `entry` is the plan of a resource or the read of a data source. */
  outlookOf(entry: CallEntry): Outlook;
  causeOfPlan(plan: CallEntry): Cause | undefined;
}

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

/** Two resources may have a shorter value by chance. */
const MIN_TRACED_LENGTH = 4;

const DEFERRAL_ADVICE =
  "Core reads a data source only during apply while anything that it depends on has a change pending. Remove that `depends_on`, also from the module call, or take the value from the resource itself.";

/** The full address of what a block refers to by `name`. */
export function addressBeside({ address }: ResourceBlock, name: string): string {
  return (/^(?:module\.[^.]+\.)*/.exec(address)?.[0] ?? "") + name;
}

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
      const hasMoved = !before || fingerprint(before) !== fingerprint(after);
      return (isUnknown ? !isWhollyKnown(after) : hasMoved) ? [{ entry: link.entry, before, after }] : [];
    });
    return { all, byPrior: groupBy(all, ({ before }) => exactKey(before ?? NULL)) };
  });
}

function verbOf(action: string | undefined): string {
  if (isReplacement(action) || action === "replace") return "is replaced";
  if (action === "Read") return "is itself read only during apply";
  const verbs: Readonly<Record<string, string>> = { create: "is created", update: "is updated", delete: "is deleted" };
  return verbs[action?.toLowerCase() ?? ""] ?? "changed in its read";
}

function pendingChangesOf(block: string, entry: CallEntry, { instances }: Neighbours): readonly SettledChange[] {
  return instances.evidenceOf(entry.session).changesAt(entry.startedAt)?.pending.get(block) ?? [];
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
function changedInput(input: Input, dependent: Dependent, neighbours: Neighbours): Cause | undefined {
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
    ? "a data source whose answer has moved"
    : `and ${address} ${verbOf(action ?? entry.facts.action)}`;
  const cause: Cause = {
    kind: "upstream",
    certain: identified !== undefined && before !== undefined && instances.hasCertainAddress(entry),
    message: `It comes from ${[address, ...input.names].join(".")}, ${what}.`,
    address,
    path: input.names,
    call: entry.id,
  };
  return because(cause, isData ? changedArguments(entry, instances) : neighbours.causeOfPlan(entry));
}

/** A resource with a change pending that a block waits for. `block` may be a module call. `how` says why it waits. */
export function pendingDependency(
  block: string,
  how: string,
  entry: CallEntry,
  neighbours: Neighbours,
): Cause | undefined {
  const { instances } = neighbours;
  const changes = instances.evidenceOf(entry.session).changesAt(entry.startedAt);
  const inModule = (): SettledChange | undefined =>
    [...(changes?.pending ?? [])].find(([name]) => name?.startsWith(`${block}.`))?.[1][0];
  const change = parseAddress(block) ? pendingChangesOf(block, entry, neighbours)[0] : inModule();
  if (!change) return undefined;
  const { address, action } = change;
  const plan = instances.planOfAddress(address, entry);
  const cause: Cause = {
    kind: "upstream",
    certain: true,
    message: `It ${how} ${block}, and ${address} ${verbOf(action)}.`,
    address,
    call: plan?.id,
  };
  return because(cause, plan && neighbours.causeOfPlan(plan));
}

/** Why core has put off reading a data source. */
function reasonForDeferral(block: string, entry: CallEntry, neighbours: Neighbours): Diagnosis | undefined {
  const { configuration, blocks } = neighbours.instances.evidenceOf(entry.session);
  const dependsOn = blocks.declarationOf(block, entry.startedAt).block?.dependsOn ?? [];
  const inputs = inputsAt(configuration, block, []).filter(({ isVolatile }) => !isVolatile);
  for (const name of dependsOn) {
    const cause = pendingDependency(name, "waits, through depends_on, for", entry, neighbours);
    if (cause) return { cause, advice: DEFERRAL_ADVICE };
  }
  for (const { origin } of inputs) {
    const cause = pendingDependency(origin, "refers to", entry, neighbours);
    const advice =
      "Core reads a data source only during apply while a resource that it refers to has a change pending. Take the value from that resource itself.";
    if (cause) return { cause, advice };
  }
  return undefined;
}

/** An input from a data source that core reads only during apply. */
function deferredInput(input: Input, { entry, isUnknown }: Dependent, neighbours: Neighbours): Diagnosis | undefined {
  if (!isUnknown || parseAddress(input.origin)?.mode !== "data") return undefined;
  const deferred = pendingChangesOf(input.origin, entry, neighbours);
  const hasLog = neighbours.instances.evidenceOf(entry.session).changesAt(entry.startedAt) !== undefined;
  const wasRead = neighbours.instances.planWalkOf(entry).byBlock.has(input.origin);
  if (hasLog ? deferred.length === 0 : wasRead) return undefined;
  const address = only(deferred)?.address ?? input.origin;
  const reason = reasonForDeferral(input.origin, entry, neighbours);
  const cause: Cause = {
    kind: "upstream",
    certain: hasLog,
    message: `It comes from ${[address, ...input.names].join(".")}, which core reads only during apply.`,
    address,
    path: input.names,
  };
  return { cause: because(cause, reason?.cause), blame: "input", advice: reason?.advice };
}

export function upstream(dependent: Dependent, neighbours: Neighbours): Diagnosis | undefined {
  // A value also has the inputs of the arguments that it copies, and those come first. The nearest one is last.
  for (const input of dependent.inputs.filter(({ isVolatile }) => !isVolatile).reverse()) {
    const deferred = deferredInput(input, dependent, neighbours);
    if (deferred) return deferred;
    const cause = changedInput(input, dependent, neighbours);
    if (cause) return { cause, blame: "input" };
  }
  return undefined;
}

/** For an unknown value whose own inputs do not explain it: a resource that its block refers to has a change pending. */
export function upstreamOfBlock(entry: CallEntry, neighbours: Neighbours): Diagnosis | undefined {
  const block = neighbours.instances.blockOf(entry);
  if (!block) return undefined;
  const resources = block.references.filter((name) => parseAddress(name));
  const causes = resources.flatMap(
    (name) => pendingDependency(addressBeside(block, name), "refers to", entry, neighbours) ?? [],
  );
  const [cause] = causes;
  return cause && { cause: { ...cause, certain: block.references.length === 1 }, blame: "input" };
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
