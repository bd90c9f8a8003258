/** The facts that tfwire keeps from core's own log. terraform/core-log.ts finds them in its lines. */
import type { SourceLine } from "./configuration.js";
import type { Call, Session } from "./records.js";

/** A pass over core's graph. A destroy has a plan walk and an apply walk too. */
export const WALKS = ["validate", "plan", "apply", "other"] as const;
export type Walk = (typeof WALKS)[number];

/** Something that core says it is about to ask a provider to do for one instance. */
export type CoreStep = "upgrade" | "plan" | "apply" | "read" | "open";

export type CoreFactContent =
  | { readonly kind: "walk"; readonly walk: Walk }
  /** Core begins or ends its work on an instance. Every call about the instance lies between the two. */
  | { readonly kind: "begin" | "end"; readonly address: string }
  /** `action` is set for an apply. It is one of core's own names, such as `Create`. */
  | { readonly kind: "step"; readonly address: string; readonly step: CoreStep; readonly action?: string }
  /** The action that core has settled on in a plan, such as `NoOp` or `DeleteThenCreate`. */
  | { readonly kind: "change"; readonly address: string; readonly action: string }
  /** A `moved` block has taken effect on a module's instance, on all instances of a resource, or on one of them. */
  | {
      readonly kind: "move";
      readonly moved: "module" | "resource" | "instance";
      readonly from: string;
      readonly to: string;
    }
  /**
   * `address` may also be that of a provider, an output and so on. `summary` is empty if it could hold a secret. Core
   * repeats the error of an instance for its block, which has the same address if it has no keys.
   */
  | { readonly kind: "error"; readonly address: string; readonly summary: string; readonly isOfBlock?: true }
  /** An error that core let pass, because the provider uses the legacy SDK. */
  | { readonly kind: "tolerated"; readonly address: string; readonly summary: string }
  // These two are about a block of the configuration, so their address has no instance keys.
  | { readonly kind: "source"; readonly address: string; readonly source: SourceLine }
  | { readonly kind: "references"; readonly address: string; readonly references: readonly string[] }
  /** `terraform test` starts a run block or, with no `run`, the clean-up of a file. */
  | { readonly kind: "test"; readonly file: string; readonly run?: string }
  /** Core begins or ends a run block in a way that lets others go on beside it. */
  | { readonly kind: "run begin" | "run end"; readonly file: string; readonly run: string };

/** `at` is in milliseconds since the epoch. Core rounds it down to a whole one. */
export type CoreFact = CoreFactContent & { readonly at: number };

export type CoreFactOf<Kind extends CoreFact["kind"]> = CoreFact & { readonly kind: Kind };

/** What core's log told about one session. */
export interface CoreLog {
  /** In the order of the log. */
  readonly facts: readonly CoreFact[];
  /** The log has been read up to this time, and says nothing about later calls. */
  readonly until: number;
}

export function factsOfKind<Kind extends CoreFact["kind"]>(
  log: CoreLog | undefined,
  ...kinds: Kind[]
): CoreFactOf<Kind>[] {
  const wanted: readonly string[] = kinds;
  return (log?.facts ?? []).filter((fact): fact is CoreFactOf<Kind> => wanted.includes(fact.kind));
}

/** The walk in which each launch was first asked about more than its schema, by the launch's id. */
export function walksOfLaunches(calls: Iterable<Call>, log: CoreLog | undefined): Map<number, Walk> {
  const starts = factsOfKind(log, "walk");
  const walks = new Map<number, Walk>();
  for (const { launch, method, startedAt } of calls) {
    if (walks.has(launch) || !method.subject || startedAt > (log?.until ?? 0)) continue;
    const start = starts.findLast(({ at }) => at <= startedAt);
    if (start) walks.set(launch, start.walk);
  }
  return walks;
}

export type CoreError = CoreFactOf<"error" | "tolerated">;

/** The errors that core reported or tolerated, without the repeats for a whole block. */
export function errorsIn(log: CoreLog | undefined): CoreError[] {
  const all = factsOfKind(log, "error", "tolerated");
  const ofInstances = all.filter((fact) => fact.kind === "tolerated" || !fact.isOfBlock);
  const summaries = new Set(ofInstances.map(({ summary }) => summary));
  // A block has errors of its own too, as when its `count` cannot be worked out.
  return all.filter((fact) => fact.kind === "tolerated" || !fact.isOfBlock || !summaries.has(fact.summary));
}

/** Whether the log was read to the end of its session. A session with a gap may have lost some of its facts. */
export function isWhole(log: CoreLog | undefined, { endedAt, gap }: Pick<Session, "endedAt" | "gap">): boolean {
  return log !== undefined && !gap && endedAt !== null && log.until >= endedAt;
}
