/**
 * Keeps providers and configurations from being blamed for what tfwire did to a call. The rules read calls as core saw
 * them, since that explains core's errors. This then judges a changed call again by the provider's own messages.
 */

import { append, sum } from "../collections.js";
import { attempt, TfwireError } from "../errors.js";
import { chainOf } from "../model/cause.js";
import type { Finding, Observation, Rule } from "../model/findings.js";
import {
  contentChanges,
  describeInjections,
  type Injection,
  type InjectionBehind,
  isDelay,
} from "../model/injection.js";
import { asProviderSaw } from "../model/records.js";
import { exactKey } from "../values/equality.js";
import { isWithin, parsePath } from "../values/path.js";
import { NULL } from "../values/value.js";
import { isChange } from "./digest.js";
import { checkAnswer } from "./rules/answers.js";
import { atCall, type RuleDefinition } from "./rules/rule.js";
import type { LocatedObservation } from "./run-rules.js";
import { type CallEntry, coresBySession, isMethod, type Sources } from "./sources.js";
import type { Placement } from "./stories/assemble.js";

/** These rules are about how long calls take, and so follow from a delay and from nothing else. */
const TIMING_RULES: readonly Rule[] = ["slow-calls", "unfinished-call"];

interface ChangedCall {
  readonly entry: CallEntry;
  readonly injections: readonly Injection[];
  readonly hasChangedRequest: boolean;
  /** Whether what core stores can differ because of the change, so that the next command is affected too. */
  readonly reachesState: boolean;
}

function observationKey(call: number | null, { rule, message, expected, actual }: Observation): string {
  return JSON.stringify([call, rule, message, exactKey(expected?.value ?? NULL), exactKey(actual?.value ?? NULL)]);
}

function changesContent({ injections }: ChangedCall): boolean {
  return contentChanges(injections).length > 0;
}

/** Whether tfwire's waits make up most of the time that a call has taken. One that has not ended counts for all of it. */
function isMostlyWaiting({ entry, injections }: ChangedCall, now = entry.startedAt): boolean {
  const waitedMs = sum(injections.filter(isDelay).map(({ waitedMs = Number.POSITIVE_INFINITY }) => waitedMs));
  return waitedMs > ((entry.endedAt ?? now) - entry.startedAt) / 2;
}

/** Whether a change is to the value that a finding is about. All but `set` change the whole answer. */
function touches({ injections }: ChangedCall, { path = [] }: Finding): boolean {
  return contentChanges(injections).some(({ path: place = "" }) => {
    // The side and the message's field come first.
    const changed = attempt([TfwireError], () => parsePath(place).slice(2)) ?? [];
    return isWithin(changed, path) || isWithin(path, changed);
  });
}

/** Returns a test of whether core keeps a call's answer. It keeps a plan only if the same session goes on to apply it. */
function storedByCore({ entries }: Sources, placements: ReadonlyMap<number, Placement>): (entry: CallEntry) => boolean {
  const resourceOf = ({ id, session }: CallEntry): string => `${session} ${placements.get(id)?.story}`;
  const applies = entries.filter((entry) => isMethod(entry, "ApplyResourceChange"));
  const lastApplies = new Map(applies.map((entry) => [resourceOf(entry), entry.id]));
  return (entry) => !isMethod(entry, "PlanResourceChange") || (lastApplies.get(resourceOf(entry)) ?? 0) > entry.id;
}

export class InjectedCalls {
  /** What the rules find in the provider's own request and answer, for the calls in which core saw other ones. */
  readonly providersOwn: LocatedObservation[] = [];
  private readonly ownKeys = new Set<string>();
  private readonly byId = new Map<number, ChangedCall>();
  /** The calls whose content was changed, by their story and by their address. */
  private readonly byResource = new Map<number | string, ChangedCall[]>();

  constructor(
    private readonly sources: Sources,
    placements: ReadonlyMap<number, Placement>,
    rules: readonly RuleDefinition[],
  ) {
    // A call that still waits may have been delayed after its facts were taken.
    const candidates = sources.entries.filter(({ facts, endedAt }) => facts.injected || endedAt === null);
    if (candidates.length === 0) return;

    const cores = coresBySession(sources);
    const isStored = storedByCore(sources, placements);
    for (const entry of candidates) {
      const { injections } = sources.call(entry.id);
      if (!injections) continue;
      const decoded = sources.decode(entry.id);
      const changed: ChangedCall = {
        entry,
        injections,
        hasChangedRequest: decoded.providerSide?.request !== undefined,
        reachesState: isStored(entry) && injections.some(({ kind }) => kind === "set" || kind === "vanish"),
      };
      this.addChanged(changed, placements.get(entry.id));
      if (!decoded.providerSide) continue;
      const observations = checkAnswer(asProviderSaw(decoded), { core: cores.get(entry.session) }, rules);
      for (const observation of observations) this.addProvidersOwn(entry, observation);
    }
  }

  private addChanged(changed: ChangedCall, placement: Placement | undefined): void {
    this.byId.set(changed.entry.id, changed);
    // Core keeps nothing of a validation, so it affects no later call.
    if (!changesContent(changed) || changed.entry.method.role === "validate") return;
    for (const key of [placement?.story, placement?.address]) {
      if (key) append(this.byResource, key, changed);
    }
  }

  private addProvidersOwn(entry: CallEntry, observation: Observation): void {
    this.providersOwn.push({ ...atCall(entry), observation });
    this.ownKeys.add(observationKey(entry.id, observation));
  }

  /** The finding, with the injection that it follows from, if there is one. */
  attribute(finding: Finding): Finding {
    if (this.byId.size === 0) return finding;
    if (TIMING_RULES.includes(finding.rule)) return this.attributeTiming(finding);

    // An injected crash ends no process, so a dead process is the provider's doing.
    if (finding.rule === "crash" || this.ownKeys.has(observationKey(finding.call, finding))) {
      return this.attributeProvidersOwn(finding);
    }
    const involved = [finding.call, ...finding.calls, ...chainOf(finding.cause).map(({ call }) => call)];
    const direct = involved.flatMap((id) => this.byId.get(id ?? 0) ?? []).find(changesContent);
    if (direct) return following(finding, direct, touches(direct, finding));
    const earlier = this.earlierChange(finding);
    return earlier ? following(finding, earlier, false) : finding;
  }

  /** The provider answers for what it did, unless the fault is at a value that it would never have got from core. */
  private attributeProvidersOwn(finding: Finding): Finding {
    const changed = this.byId.get(finding.call ?? 0);
    if (!changed?.hasChangedRequest) return finding;
    if (touches(changed, finding)) return following(finding, changed, true);
    return { ...finding, injection: injectionBehind(finding, changed, false) };
  }

  private attributeTiming(finding: Finding): Finding {
    const involved = [finding.call, ...finding.calls].flatMap((id) => this.byId.get(id ?? 0) ?? []);
    const delayed = involved.find((changed) => isMostlyWaiting(changed, this.sources.now));
    return delayed ? following(finding, delayed, delayed.entry.id === finding.call) : finding;
  }

  /**
   * The latest change before a finding, to its resource or to one that its cause names. Any change can make a plan differ,
   * but only one to the value at fault can excuse a wrong answer.
   */
  private earlierChange(finding: Finding): ChangedCall | undefined {
    const { story, session, call, calls, cause } = finding;
    const { sessions } = this.sources;
    const previousSession = sessions[sessions.findIndex(({ id }) => id === session) - 1]?.id;
    const lastCall = Math.max(call ?? 0, calls.at(-1) ?? 0);
    const resources = [story, ...chainOf(cause).map(({ address }) => address)];
    return resources
      .flatMap((key) => this.byResource.get(key ?? 0) ?? [])
      .filter((changed) => isChange(finding) || touches(changed, finding))
      .findLast(({ entry, reachesState }) =>
        entry.session === session ? entry.id < lastCall : entry.session === previousSession && reachesState,
      );
  }
}

function injectionBehind(finding: Finding, { entry, injections }: ChangedCall, certain: boolean): InjectionBehind {
  const relevant = injections.filter((each) => isDelay(each) === TIMING_RULES.includes(finding.rule));
  return { call: entry.id, certain, description: describeInjections(relevant) };
}

/** The finding as one that follows from a change, which takes the blame away from the provider and the configuration. */
function following(finding: Finding, changed: ChangedCall, certain: boolean): Finding {
  const injection = injectionBehind(finding, changed, certain);
  // Advice is for whoever is to blame. A cause in the changed call would describe the provider by what tfwire sent.
  const cause = certain && finding.call === changed.entry.id ? undefined : finding.cause;
  return { ...finding, injection, cause, blame: certain ? "injection" : "unknown", advice: "" };
}
