/**
 * Matches a session's calls with the steps in core's log. The log names instances, but has nothing that ties a line to
 * a call, and core works on ten instances at once. So each call starts with all the steps around it as candidates, and
 * loses those that the evidence rules out. An address is certain when all that remain have it. Otherwise likely.ts
 * chooses one.
 */
import { groupBy } from "../../collections.js";
import { mayMakeCall } from "../../model/block-matching.js";
import type { CoreLog, CoreStep } from "../../model/core-log.js";
import { requestOf } from "../../protocol/messages.js";
import type { Value } from "../../values/value.js";
import type { Sources } from "../sources.js";
import type { Link } from "../stories/histories.js";
import { type Candidates, isSolvable, withoutTaken } from "./assignment.js";
import type { SessionEvidence } from "./evidence.js";
import { chooseLikelyAddresses } from "./likely.js";
import { addressesOf, type LoggedStep, type Span, stepsAround, stepsOf } from "./steps.js";

/** What the log says about the instance of one call. */
export interface LogMatch {
  readonly address: string;
  readonly isCertain: boolean;
  /** The only addresses that the call can have, of which `address` is the most likely. Absent if lines are missing. */
  readonly possible?: readonly string[];
}

/** What linking has found out without the log. */
export interface MatchInput {
  /** The session's calls that belong to a story, in id order. */
  readonly links: readonly Link[];
  readonly addressInState: (link: Link) => string | null;
  /** Whether the call's object or configuration had this address at another time. */
  readonly hadAddress: (link: Link, address: string) => boolean;
  /** Whether a call is certainly about the object of its history, and not about an identical one. */
  readonly isInOwnHistory: (link: Link) => boolean;
  /** The calls that are certainly about one instance. */
  readonly companions: readonly (readonly Link[])[];
}

/** Calls of one kind and resource type. They have the same steps to choose from, and each needs one of its own. */
interface CallGroup {
  candidates: Candidates<Link, LoggedStep>;
  /** False if some call has no step of its own. Lines are then missing, and nothing can be concluded for certain. */
  readonly hasAllSteps: boolean;
}

/** The changes for which core plans a new object, and the one for which it plans nothing else. */
const CREATING_CHANGES = /Create/;
const ONLY_CREATING_CHANGE = "Create";

/** Each round takes time in proportion to the number of calls, and later ones rarely add anything. */
const MAX_ROUNDS = 4;

/** The step that core logs before a call, if it logs one. */
function stepKindOf({ entry, step, history }: Link): CoreStep | undefined {
  if (entry.method.kind === "PlanResourceChange") return entry.facts.action === "delete" ? undefined : "plan";
  if (entry.method.kind === "ApplyResourceChange") return "apply";
  if (step === "read") return history.mode === "data" ? "read" : undefined;
  return step === "upgrade" || step === "open" ? step : undefined;
}

/** One step can have two plans, of which the second is for the replacement and has no prior state. */
function groupKey(link: Link): string {
  const { typeName, facts } = link.entry;
  const kind = stepKindOf(link);
  return `${kind} ${typeName} ${kind === "plan" && facts.from === undefined}`;
}

/** Whether a call is of the action that core logged, and whether core's visit failed if the call did. */
function fitsStep({ entry }: Link, { kind, action, visit }: LoggedStep): boolean {
  const isOver = Number.isFinite(visit.endedAt);
  // A data source in a `check` block can fail without an error of core's.
  const mustFail = entry.facts.failed === true && (kind === "plan" || kind === "apply");
  if (mustFail && isOver && !visit.hasFailed) return false;
  if (kind === "apply") return (action === "Delete") === (entry.facts.action === "delete");
  if (kind !== "plan" || visit.hasFailed || visit.changes.length === 0) return true;
  if (entry.facts.from === undefined) return visit.changes.some((change) => CREATING_CHANGES.test(change));
  return visit.changes.some((change) => change !== ONLY_CREATING_CHANGE);
}

class LogMatcher {
  /** The validation that comes before each plan. Core logs the step just before that. */
  private readonly validations = new Map<Link, Link>();
  private readonly groups: CallGroup[];

  constructor(
    log: CoreLog,
    private readonly input: MatchInput,
    private readonly evidence: SessionEvidence,
    private readonly sources: Sources,
  ) {
    for (const link of input.links) {
      if (link.validates) this.validations.set(link.validates.call, link);
    }
    const steps = groupBy(stepsOf(log), ({ kind, instance }) => `${kind} ${instance.typeName}`);
    const calls = input.links.filter((link) => stepKindOf(link) && link.entry.startedAt <= log.until);
    this.groups = [...groupBy(calls, groupKey).values()].map((ofGroup) => {
      const first = ofGroup[0] as Link;
      return this.callGroupOf(ofGroup, steps.get(`${stepKindOf(first)} ${first.entry.typeName}`) ?? []);
    });
  }

  matchAll(): Map<Link, LogMatch> {
    for (const group of this.groups) {
      this.narrow(group, (link, steps) => this.agreeingWithState(link, steps));
      this.narrow(group, (link, steps) => this.agreeingWithConfiguration(link, steps));
    }
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const hasNarrowed = this.shareAmongCompanions();
      if (!hasNarrowed) break;
    }

    const candidates = this.groups.map((group) => group.candidates);
    const likely = chooseLikelyAddresses(candidates, {
      configOf: (link) => this.configOf(link),
      hadAddress: this.input.hadAddress,
    });
    const matches = new Map<Link, LogMatch>();
    for (const group of this.groups) {
      for (const [link, steps] of group.candidates) {
        const address = likely.get(link);
        const possible = group.hasAllSteps ? addressesOf(steps) : undefined;
        if (address) matches.set(link, { address, isCertain: possible?.length === 1, possible });
      }
    }
    return matches;
  }

  private callGroupOf(calls: readonly Link[], steps: readonly LoggedStep[]): CallGroup {
    const inOrderOfSteps = calls.toSorted((a, b) => this.firstIdOf(a) - this.firstIdOf(b));
    const spans = inOrderOfSteps.map((link) => ({ link, ...this.spanOf(link) }));
    const around = stepsAround(spans, steps);
    const candidates = new Map(
      spans.map((span) => [span.link, (around.get(span) ?? []).filter((step) => fitsStep(span.link, step))]),
    );
    return { candidates, hasAllSteps: isSolvable(candidates) };
  }

  /** The id of the first call after a call's step. Ids keep the order of calls that arrive at the same time. */
  private firstIdOf(link: Link): number {
    return (this.validations.get(link) ?? link).entry.id;
  }

  private spanOf(link: Link): Span {
    const { startedAt, endedAt, status, facts } = link.entry;
    const validation = this.validations.get(link);
    // `ignore_changes` can give an update the configuration that another instance has validated.
    const start = validation?.validates?.isCertain && facts.from === undefined ? validation.entry.startedAt : startedAt;
    // The end of a call that was cut off can be recorded after core has moved on.
    return { start, end: status === "OK" ? (endedAt ?? startedAt) : startedAt };
  }

  /**
   * Applies one kind of evidence to the calls that are still in doubt. If that leaves some call without a step, the
   * evidence has been misread, and all of it is ignored. Returns whether any candidate was removed.
   */
  private narrow(group: CallGroup, keep: (link: Link, steps: readonly LoggedStep[]) => readonly LoggedStep[]): boolean {
    const kept = [...group.candidates].map(([link, steps]): [Link, readonly LoggedStep[]] => [
      link,
      steps.length > 1 ? keep(link, steps) : steps,
    ]);
    const narrowed = group.hasAllSteps ? withoutTaken(new Map(kept)) : new Map(kept);
    const hasChanged = [...narrowed].some(([link, steps]) => steps.length !== group.candidates.get(link)?.length);
    if (!hasChanged || (group.hasAllSteps && !isSolvable(narrowed))) return false;
    group.candidates = narrowed;
    return true;
  }

  /**
   * An address that the log does not allow is ignored. So is one that the configuration rules out, if the call may be in
   * its history by chance.
   */
  private agreeingWithState(link: Link, steps: readonly LoggedStep[]): readonly LoggedStep[] {
    const known = this.input.addressInState(link);
    const withAddress = steps.filter(({ address }) => address === known);
    const needsCheck = withAddress.length > 0 && !this.input.isInOwnHistory(link);
    const agreeing = needsCheck ? this.agreeingWithConfiguration(link, withAddress) : withAddress;
    return agreeing.length > 0 ? agreeing : steps;
  }

  private agreeingWithConfiguration(link: Link, steps: readonly LoggedStep[]): readonly LoggedStep[] {
    const config = this.configOf(link);
    if (!config) return steps;
    const hasPriorState = link.entry.facts.from !== undefined;
    return steps.filter(({ address, instance, at }) => {
      const { block } = this.evidence.blocks.declarationOf(address, at);
      return !block || mayMakeCall(block, instance.keys, config, hasPriorState);
    });
  }

  private configOf({ entry }: Link): Value | undefined {
    return entry.facts.config === undefined ? undefined : requestOf(this.sources.decode(entry.id)).config;
  }

  /** An instance must be among the candidates of each of its calls. Returns whether that removed any. */
  private shareAmongCompanions(): boolean {
    const complete = this.groups.filter(({ hasAllSteps }) => hasAllSteps);
    const candidates = new Map(complete.flatMap((group) => [...group.candidates]));
    const allowed = new Map<Link, readonly string[]>();
    for (const companions of this.input.companions) {
      const lists = companions.filter((link) => candidates.has(link)).map((link) => addressesOf(candidates.get(link)));
      const common = (lists[0] ?? []).filter((address) => lists.every((list) => list.includes(address)));
      if (common.length > 0) for (const link of companions) allowed.set(link, common);
    }
    const keep = (link: Link, steps: readonly LoggedStep[]): LoggedStep[] =>
      steps.filter(({ address }) => allowed.get(link)?.includes(address) ?? true);
    return complete.map((group) => this.narrow(group, keep)).includes(true);
  }
}

export function matchWithLog(input: MatchInput, evidence: SessionEvidence, sources: Sources): Map<Link, LogMatch> {
  return evidence.log ? new LogMatcher(evidence.log, input, evidence, sources).matchAll() : new Map();
}
