/** The causes that lie in a change which is still pending in a resource that a block waits for. */
import { only } from "../../collections.js";
import { parseAddress } from "../../model/address.js";
import type { Cause } from "../../model/cause.js";
import type { ResourceBlock } from "../../model/configuration.js";
import { isReplacement, type SettledChange } from "../addresses/settled-changes.js";
import type { CallEntry } from "../sources.js";
import { because, type Diagnosis } from "./diagnosis.js";
import { type Input, inputsAt } from "./inputs.js";
import type { Neighbours } from "./neighbours.js";

const DEFERRAL_ADVICE =
  "Core reads a data source only during apply while anything that it depends on has a change pending. Remove that `depends_on`, also from the module call, or take the value from the resource itself.";

/** The full address of what a block refers to by `name`. */
export function addressBeside({ address }: ResourceBlock, name: string): string {
  return (/^(?:module\.[^.]+\.)*/.exec(address)?.[0] ?? "") + name;
}

export function verbOf(action: string | undefined): string {
  if (isReplacement(action) || action === "replace") return "is replaced";
  if (action === "Read") return "is itself read only during apply";
  const verbs: Readonly<Record<string, string>> = { create: "is created", update: "is updated", delete: "is deleted" };
  return verbs[action?.toLowerCase() ?? ""] ?? "changed in its read";
}

function pendingChangesOf(block: string, entry: CallEntry, { instances }: Neighbours): readonly SettledChange[] {
  return instances.evidenceOf(entry.session).changesAt(entry.startedAt)?.pending.get(block) ?? [];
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
export function deferredInput(input: Input, entry: CallEntry, neighbours: Neighbours): Diagnosis | undefined {
  if (parseAddress(input.origin)?.mode !== "data") return undefined;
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
