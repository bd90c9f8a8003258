/** Picks the recorded call that answers each live request, and tracks which calls were used. It does no I/O. */
import { minBy, sum } from "../collections.js";
import { type IgnoreRule, withoutRepeats } from "../fixture/ignore-rules.js";
import { type Fixture, type FixtureLaunch, secretsOfState } from "../fixture/read.js";
import { type Call, type DecodedCall, hasSucceeded } from "../model/records.js";
import { bestAddress } from "../model/subject.js";
import type { Method } from "../protocol/methods.js";
import type { Change } from "../values/diff.js";
import type { Value } from "../values/value.js";
import { type CallGroup, CallIndex, type Candidate } from "./call-index.js";
import { comparable } from "./comparable.js";
import { Comparison } from "./comparison.js";
import { withKeptSecrets } from "./kept-secrets.js";
import { liveResponse } from "./live-response.js";
import { LiveSecrets } from "./live-secrets.js";
import type { NormalisedRequest } from "./siblings.js";
import { type Replacement, substitution } from "./substitution.js";

/** How far a replay has got. It is saved between processes, so that several commands can follow one another. */
export interface ReplayProgress {
  /** The ids of the recorded calls that have answered a request. */
  readonly used: readonly number[];
  /** What `LiveSecrets` knows. */
  readonly secrets: Readonly<Record<string, string>>;
  /** The types of the identical instances that may have been given each other's results. */
  readonly unorderedTypes?: readonly string[];
}

export const NO_PROGRESS: ReplayProgress = { used: [], secrets: {} };

export interface Answer {
  readonly kind: "answer";
  /** The recorded call that matched. */
  readonly call: Call;
  readonly response: readonly Value[];
  /** For ConfigureProvider: every recorded launch that had this provider configuration. */
  readonly configuredLaunches?: ReadonlySet<number>;
}

/** Why no recorded call answers a request. */
export interface Miss {
  readonly kind: "miss";
  /** The most similar recorded call, which is only a guess at the one that was meant. */
  readonly nearest: Call | undefined;
  readonly differences: readonly Change[];
  /** If the nearest call has no differences: why it could not answer. */
  readonly reason?: "already used" | "other provider configuration";
  /** Whether identical instances may have been given each other's results. */
  readonly hasSiblings: boolean;
}

/** A live request, prepared for the search. */
interface Query {
  readonly method: Method;
  /** The part of the request that is compared. */
  readonly request: Value;
  readonly group: CallGroup;
  /** If set, only calls of these launches may answer. */
  readonly launches: ReadonlySet<number> | undefined;
  /** Only calls that pass this may answer. */
  readonly isWanted: (call: Call) => boolean;
}

/** A live request, and what is known of it beyond its content. */
export interface LiveRequest extends Pick<DecodedCall, "context" | "request"> {
  /** For a create: the address of its instance, if core's log has shown it. */
  readonly address?: string;
}

interface Match {
  readonly candidate: Candidate;
  readonly comparison: Comparison;
  /** If the candidate is a sibling's call: its chosen values, and those of the live request. */
  readonly siblingValues: readonly Replacement[];
}

/** To explain a miss, the request is compared with at most this many recorded calls, which bounds the time it takes. */
const MAX_CALLS_COMPARED = 2000;

/** Two known values that differ are a better hint at which call was meant than a value that is unknown on one side. */
const UNKNOWN_DIFFERENCE_WEIGHT = 1.1;

function isApply(method: Method): boolean {
  return method.kind === "ApplyResourceChange";
}

function dependsOnProviderConfiguration(method: Method): boolean {
  return method.role !== "validate" && method.role !== "configure" && method.kind !== "CallFunction";
}

function isInAllowedLaunch({ call }: Candidate, { launches }: Query): boolean {
  return launches === undefined || launches.has(call.launch);
}

function mayAnswer(candidate: Candidate, query: Query): boolean {
  return isInAllowedLaunch(candidate, query) && query.isWanted(candidate.call);
}

/** Each core command has a responder of its own, and those of one fixture share its index. */
const indexes = new WeakMap<Fixture, CallIndex>();

function indexOf(fixture: Fixture): CallIndex {
  const index = indexes.get(fixture) ?? new CallIndex(fixture.calls, fixture.standIns);
  indexes.set(fixture, index);
  return index;
}

function weightOf({ before, after }: Change): number {
  return before?.kind === "unknown" || after?.kind === "unknown" ? UNKNOWN_DIFFERENCE_WEIGHT : 1;
}

export class Responder {
  /** How many live calls this process has answered. */
  answeredCount = 0;
  /** The recorded calls that have answered in this process. */
  readonly everUsed = new Set<number>();
  readonly unorderedTypes: Set<string>;
  /** Set once a call has been changed. Core may then create an object again, as after a read in which it vanished. */
  reusesApplies = false;
  /** The ignore rules that `addRules` has added. */
  readonly addedRules: IgnoreRule[] = [];
  private readonly index: CallIndex;
  private readonly used: Set<number>;
  private readonly secrets: LiveSecrets;
  private ignore: readonly IgnoreRule[];
  /** The latest phase of any apply that was used. */
  private phase = 0;
  /** Whether a call is one of those that the current command or test file was recorded with. They are tried first. */
  private isExpected: (call: Call) => boolean = () => true;
  private testFile: string | undefined;
  /** For each list of candidates, how many at its start are known to be used, so that they are not looked at again. */
  private usedPrefixLengths = new WeakMap<readonly Candidate[], number>();

  /** `ignore` has further rules, beyond the fixture's own. */
  constructor(
    readonly fixture: Fixture,
    ignore: readonly IgnoreRule[] = [],
    progress: ReplayProgress = NO_PROGRESS,
  ) {
    this.index = indexOf(fixture);
    this.ignore = [...fixture.ignore, ...ignore];
    this.used = new Set(progress.used);
    this.unorderedTypes = new Set(progress.unorderedTypes);
    const inState = fixture.sessions.flatMap(({ startState }) => (startState ? secretsOfState(startState) : []));
    const known = new Map(Object.entries(progress.secrets));
    this.secrets = new LiveSecrets(known, this.index.looseSecrets(), fixture.standIns, new Set(inState));
    for (const candidate of this.index.candidates) {
      if (this.used.has(candidate.call.id)) this.markUsed(candidate);
    }
  }

  get progress(): ReplayProgress {
    const unorderedTypes = this.unorderedTypes.size > 0 ? [...this.unorderedTypes] : undefined;
    return { used: [...this.used], secrets: Object.fromEntries(this.secrets.known), unorderedTypes };
  }

  /** The recorded applies that core has not asked for. */
  get unusedApplies(): Call[] {
    const calls = this.index.candidates.map(({ call }) => call);
    return calls.filter(({ id, method }) => isApply(method) && !this.used.has(id));
  }

  /** The launches whose calls have answered in this process. */
  get usedLaunches(): FixtureLaunch[] {
    const ids = new Set(this.index.candidates.flatMap(({ call }) => (this.everUsed.has(call.id) ? [call.launch] : [])));
    return this.fixture.launches.filter(({ id }) => ids.has(id));
  }

  /** The types of the identical instances that got different results when they were recorded. */
  get siblingTypes(): ReadonlySet<string> {
    return this.index.siblings.types;
  }

  /** The live values of the secrets that the configuration supplied, so that reports can mask them. */
  get liveSecretTexts(): string[] {
    return [...this.secrets.known.values()];
  }

  /** The command is one of these recorded ones. */
  preferSessions(ids: readonly number[]): void {
    const sessions = new Set(ids);
    if (sessions.size > 0) this.expect(({ session }) => sessions.has(session));
  }

  /** Core is running this file. Each test file starts from no state, so nothing that an earlier one did counts. */
  enterTestFile(name: string): void {
    if (name === this.testFile) return;
    this.testFile = name;
    this.used.clear();
    this.usedPrefixLengths = new WeakMap();
    this.secrets.forgetCertainties();
    this.phase = 0;
    this.expect(({ test }) => test?.name === name);
  }

  /** Has later requests compared with these ignore rules too. */
  addRules(rules: readonly IgnoreRule[]): void {
    this.ignore = withoutRepeats([...this.ignore, ...rules]);
    this.addedRules.push(...rules);
  }

  /**
   * The launch whose schema and protocol to serve. Sessions may have used different builds of the provider.
   * Then it is the launch of the expected call that follows the last one that was used.
   */
  currentLaunch(provider: string): FixtureLaunch | undefined {
    const launches = this.fixture.launches.filter((launch) => launch.provider === provider && !launch.schemas.isEmpty);
    const [first] = launches;
    if (launches.every(({ schemas }) => schemas === first?.schemas)) return first;
    const resourceCalls = this.index.candidates
      .map(({ call }) => call)
      .filter((call) => call.provider === provider && this.isExpected(call))
      .filter(({ method }) => method.subject === "resource" && method.role !== "validate");
    const lastUsed = resourceCalls.findLastIndex(({ id }) => this.used.has(id));
    const next = resourceCalls[lastUsed + 1] ?? resourceCalls.at(-1);
    return launches.find(({ id }) => id === next?.launch) ?? first;
  }

  /** `configuredLaunches` comes from the answer to this connection's ConfigureProvider, if there has been one. */
  answer(provider: string, live: LiveRequest, configuredLaunches: ReadonlySet<number> | undefined): Answer | Miss {
    const { method } = live.context;
    const query: Query = {
      method,
      request: comparable(live),
      group: this.index.groupFor(provider, live.context, this.ignore),
      launches: dependsOnProviderConfiguration(method) ? configuredLaunches : undefined,
      isWanted: () => true,
    };
    const isOfInstance = (call: Call): boolean => this.isExpected(call) && bestAddress(call) === live.address;
    let match = live.address === undefined ? undefined : this.findMatch({ ...query, isWanted: isOfInstance });
    match ??= this.findMatch({ ...query, isWanted: this.isExpected }) ?? this.findMatch(query);
    if (!match && method.role === "validate") match = this.findSimilarValidation(query);
    if (!match) return this.explainMiss(query);

    const { candidate, comparison, siblingValues } = match;
    this.answeredCount++;
    this.markUsed(candidate);
    this.everUsed.add(candidate.call.id);
    this.secrets.remember(comparison.discoveredSecrets);
    const mayBeSiblings = this.index.siblings.creates.has(candidate.call.id) && candidate.call.address !== live.address;
    if (mayBeSiblings) this.unorderedTypes.add(candidate.call.typeName);
    const response = liveResponse(candidate, comparison.allowedDifferences, siblingValues, this.secrets);
    return {
      kind: "answer",
      call: candidate.call,
      response: withKeptSecrets(candidate, query.request, response),
      configuredLaunches: method.kind === "ConfigureProvider" ? this.launchesMatching(query) : undefined,
    };
  }

  /** Also moves on to the phase in which the expected calls begin. */
  private expect(isExpected: (call: Call) => boolean): void {
    this.isExpected = isExpected;
    const first = this.index.candidates.find(({ call }) => isExpected(call));
    this.phase = Math.max(this.phase, first?.phase ?? 0);
  }

  private markUsed({ call, phase }: Candidate): void {
    this.used.add(call.id);
    if (isApply(call.method)) this.phase = Math.max(this.phase, phase);
  }

  private compare(recorded: Value, { request, group }: Query, { unknownsMatch = false } = {}): Comparison {
    return new Comparison({ secrets: this.secrets, ignored: group.ignored, unknownsMatch }, recorded, request);
  }

  private launchesMatching(query: Query): Set<number> {
    const matching = query.group.candidates.filter(({ request }) => this.compare(request, query).isMatch);
    return new Set(matching.map(({ call }) => call.launch));
  }

  /** A call that agrees with the secrets of earlier commands, too, is preferred to one that does not. */
  private findMatch(query: Query): Match | undefined {
    let firstWithConflicts: Match | undefined;
    for (const match of this.comparisonsInOrder(query)) {
      if (!match.comparison.isMatch) continue;
      if (this.secrets.countConflicts(match.comparison.discoveredSecrets) === 0) return match;
      firstWithConflicts ??= match;
    }
    return firstWithConflicts;
  }

  /** Compares the request with its candidates, the most preferred first. In a phase, siblings' calls come last. */
  private *comparisonsInOrder(query: Query): Generator<Match> {
    const normalised = this.index.siblings.normalise(query.request);
    const shortlists = query.group.lookUp(query.request, normalised, this.phasesInOrder(query.method));
    for (const { direct, ofSiblings } of shortlists) {
      for (const group of direct) {
        for (const candidate of this.availableCandidates(group, query)) {
          yield { candidate, comparison: this.compare(candidate.request, query), siblingValues: [] };
        }
      }
      for (const candidate of this.availableCandidates(ofSiblings, query)) {
        yield this.compareAsSibling(candidate, query, normalised);
      }
    }
  }

  /** Applies are taken from the earliest phase. Other calls try the current phase, then earlier ones, then later ones. */
  private phasesInOrder(method: Method): readonly number[] {
    const { phases } = this.index;
    if (isApply(method)) return phases;
    const reached = phases.filter((phase) => phase <= this.phase);
    const later = phases.filter((phase) => phase > this.phase);
    return [...reached.reverse(), ...later];
  }

  /** The unused calls, earliest first. An apply answers only once. Other calls follow once more, latest first. */
  private *availableCandidates(candidates: readonly Candidate[], query: Query): Generator<Candidate> {
    for (let index = this.usedPrefixLength(candidates); index < candidates.length; index++) {
      const candidate = candidates[index] as Candidate;
      if (!this.used.has(candidate.call.id) && mayAnswer(candidate, query)) yield candidate;
    }
    if (isApply(query.method) && !this.reusesApplies) return;
    for (let index = candidates.length - 1; index >= 0; index--) {
      const candidate = candidates[index] as Candidate;
      if (mayAnswer(candidate, query)) yield candidate;
    }
  }

  private usedPrefixLength(candidates: readonly Candidate[]): number {
    let length = this.usedPrefixLengths.get(candidates) ?? 0;
    while (length < candidates.length && this.used.has((candidates[length] as Candidate).call.id)) length++;
    if (length > 0) this.usedPrefixLengths.set(candidates, length);
    return length;
  }

  private compareAsSibling(candidate: Candidate, query: Query, live: NormalisedRequest): Match {
    const siblingValues = [...candidate.normalised.replacedTexts].map(([placeholder, recordedText]) => ({
      from: recordedText,
      to: live.replacedTexts.get(placeholder) ?? recordedText,
    }));
    const withLiveValues = substitution(siblingValues)(candidate.request);
    return { candidate, comparison: this.compare(withLiveValues, query), siblingValues };
  }

  /** A configuration that was valid when recorded is assumed to be valid with more or fewer of its values known. */
  private findSimilarValidation(query: Query): Match | undefined {
    for (const candidate of query.group.candidates) {
      if (!hasSucceeded(candidate.call)) continue;
      const comparison = this.compare(candidate.request, query, { unknownsMatch: true });
      if (comparison.isMatch) return { candidate, comparison, siblingValues: [] };
    }
    return undefined;
  }

  private explainMiss(query: Query): Miss {
    const { candidates } = query.group;
    const compared = candidates
      .slice(0, MAX_CALLS_COMPARED)
      .map((candidate) => ({ candidate, differences: this.compare(candidate.request, query).differences }));
    const nearest = minBy(compared, ({ differences }) => sum(differences.map(weightOf)));
    let reason: Miss["reason"];
    if (nearest?.differences.length === 0) {
      reason = isInAllowedLaunch(nearest.candidate, query) ? "already used" : "other provider configuration";
    }
    return {
      kind: "miss",
      nearest: nearest?.candidate.call,
      differences: nearest?.differences ?? [],
      reason,
      hasSiblings: this.unorderedTypes.size > 0 && candidates.length > 1,
    };
  }
}
