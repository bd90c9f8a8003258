import { minBy, sum } from "../collections.js";
import type { FixtureLaunch } from "../fixture/read.js";
import type { Call, DecodedCall } from "../model/records.js";
import type { Change } from "../values/diff.js";
import type { Value } from "../values/value.js";
import { liveAnswer } from "./answer.js";
import { Bindings } from "./bindings.js";
import { comparable } from "./comparable.js";
import { Match } from "./match.js";
import type { Candidate, Group, Script } from "./script.js";
import type { Anonymous } from "./siblings.js";
import { substitution } from "./substitution.js";

/** How far a replay has got. It outlives a process, so that several commands can follow one another. */
export interface Progress {
  readonly used: readonly number[];
  readonly secrets: Readonly<Record<string, string>>;
}

export interface Answered {
  readonly call: Call;
  readonly response: readonly Value[];
  /** For a call that configures: all the recorded launches that were configured alike. */
  readonly launches?: ReadonlySet<number>;
}

export interface Miss {
  /** The most similar recorded call, which is only a guess at the one that was meant. */
  readonly nearest: Call | undefined;
  readonly differences: readonly Change[];
  /** Why a call that matches could not answer, if one does. */
  readonly obstacle?: "used" | "other provider configuration";
  /** Whether identical instances may have been given each other's results. */
  readonly hasSiblings: boolean;
}

type Live = Pick<DecodedCall, "context" | "request">;

interface Found {
  readonly candidate: Candidate;
  readonly match: Match;
  readonly swaps: readonly (readonly [string, string])[];
}

/** A miss is held against this many recorded calls at most. */
const MAX_COMPARED = 2000;

function changesTheWorld({ method }: Pick<Call, "method">): boolean {
  return method.kind === "ApplyResourceChange";
}

/** Picks the recorded answer for each live request. It does no I/O. */
export class Player {
  /** How many live calls it has answered. */
  answered = 0;
  private readonly used: Set<number>;
  private readonly bindings: Bindings;
  private phase = 0;
  /** For each list of candidates, how many at its start are known to be used. */
  private readonly cursors = new WeakMap<readonly Candidate[], number>();

  constructor(
    readonly script: Script,
    { used, secrets }: Progress = { used: [], secrets: {} },
  ) {
    this.used = new Set(used);
    this.bindings = new Bindings(new Map(Object.entries(secrets)));
    for (const { decoded, phase } of script.candidates)
      if (changesTheWorld(decoded.call) && this.used.has(decoded.call.id)) this.phase = Math.max(this.phase, phase);
  }

  get progress(): Progress {
    return { used: [...this.used], secrets: Object.fromEntries(this.bindings.known) };
  }

  /** The recorded applies that nobody has asked for. */
  get unusedApplies(): Call[] {
    return this.script.candidates
      .map(({ decoded }) => decoded.call)
      .filter((call) => changesTheWorld(call) && !this.used.has(call.id));
  }

  /** The launch whose schema to serve. Sessions may differ in the provider's build, so it is that of the next to be played. */
  currentLaunch(provider: string): FixtureLaunch | undefined {
    const launches = this.script.fixture.launches.filter(
      (launch) => launch.provider === provider && !launch.schemas.isEmpty,
    );
    if (launches.every(({ schemas }) => schemas === launches[0]?.schemas)) return launches[0];
    const asked = this.script.candidates
      .map(({ decoded }) => decoded.call)
      .filter(
        (call) => call.provider === provider && call.method.subject === "resource" && call.method.role !== "validate",
      );
    const next = asked[asked.findLastIndex(({ id }) => this.used.has(id)) + 1] ?? asked.at(-1);
    return launches.find(({ id }) => id === next?.launch) ?? launches[0];
  }

  /** `configured` holds the recorded launches whose provider configuration this connection has, if it has any. */
  answer(provider: string, live: Live, configured: ReadonlySet<number> | undefined): Answered | Miss {
    const group = this.script.group(provider, live.context);
    const request = comparable(live);
    const { role, name } = live.context.method;
    const isEligible = ({ decoded: { call } }: Candidate): boolean =>
      !configured ||
      role === "validate" ||
      role === "configure" ||
      name === "CallFunction" ||
      configured.has(call.launch);
    const found =
      this.find(group, request, changesTheWorld(live.context), isEligible) ??
      (role === "validate" ? this.findValidation(group, request) : undefined);
    if (!found) return this.explainMiss(group, request, isEligible);

    const { candidate, match, swaps } = found;
    const { call } = candidate.decoded;
    this.answered++;
    this.used.add(call.id);
    this.bindings.adopt(match.learnt);
    if (changesTheWorld(call)) this.phase = Math.max(this.phase, candidate.phase);
    const alike =
      name === "ConfigureProvider"
        ? group.candidates.filter((each) => this.compare(group, each.request, request).isMatch)
        : undefined;
    return {
      call,
      response: liveAnswer(candidate.decoded, match.echoes, swaps, this.bindings),
      launches: alike && new Set(alike.map(({ decoded }) => decoded.call.launch)),
    };
  }

  private compare({ ignored }: Group, recorded: Value, live: Value, unknownsMatch = false): Match {
    return new Match({ bindings: this.bindings, ignored, unknownsMatch }, recorded, live);
  }

  /** An apply answers once, the earliest first. Anything else may answer again: from now, or else from as near to now as there is. */
  private find(
    group: Group,
    request: Value,
    isOnce: boolean,
    isEligible: (candidate: Candidate) => boolean,
  ): Found | undefined {
    const { phases, siblings } = this.script;
    const anonymous = siblings.anonymise(request);
    const order = isOnce
      ? phases
      : [...phases.filter((phase) => phase <= this.phase).reverse(), ...phases.filter((phase) => phase > this.phase)];
    let fallback: Found | undefined;
    for (const lists of group.lookUp(request, anonymous, order)) {
      for (const [candidate, isSibling] of this.inTurn(lists.own, lists.siblings, isOnce)) {
        if (!isEligible(candidate)) continue;
        const found = isSibling
          ? this.asSibling(group, candidate, request, anonymous)
          : { candidate, match: this.compare(group, candidate.request, request), swaps: [] };
        if (!found.match.isMatch) continue;
        // A secret matches any value, but one that was seen before is the better witness.
        if (this.bindings.conflicts(found.match.learnt) === 0) return found;
        fallback ??= found;
      }
    }
    return fallback;
  }

  private *inTurn(
    own: readonly Candidate[],
    siblings: readonly Candidate[],
    isOnce: boolean,
  ): Generator<[Candidate, boolean]> {
    for (const list of [own, siblings]) {
      for (let index = this.cursors.get(list) ?? 0; index < list.length; index++) {
        const candidate = list[index] as Candidate;
        if (!this.used.has(candidate.decoded.call.id)) yield [candidate, list === siblings];
        else if (index === (this.cursors.get(list) ?? 0)) this.cursors.set(list, index + 1);
      }
      for (let index = isOnce ? -1 : list.length - 1; index >= 0; index--)
        yield [list[index] as Candidate, list === siblings];
    }
  }

  private asSibling(group: Group, candidate: Candidate, request: Value, anonymous: Anonymous): Found {
    const swaps = [...candidate.anonymous.chosen].map(
      ([placeholder, text]) => [text, anonymous.chosen.get(placeholder) ?? text] as const,
    );
    return { candidate, match: this.compare(group, substitution(swaps)(candidate.request), request), swaps };
  }

  /** A configuration that validated is taken to validate with more or less of it known. */
  private findValidation(group: Group, request: Value): Found | undefined {
    for (const candidate of group.candidates) {
      const match = this.compare(group, candidate.request, request, true);
      if (match.isMatch && candidate.decoded.call.status === "OK" && !candidate.decoded.call.failed)
        return { candidate, match, swaps: [] };
    }
    return undefined;
  }

  private explainMiss(group: Group, request: Value, isEligible: (candidate: Candidate) => boolean): Miss {
    const compared = group.candidates
      .slice(0, MAX_COMPARED)
      .map((candidate) => ({ candidate, differences: this.compare(group, candidate.request, request).differences }));
    // That one side is unknown says less about which call was meant than that two known values differ.
    const weight = ({ before, after }: Change): number =>
      before?.kind === "unknown" || after?.kind === "unknown" ? 1.1 : 1;
    const nearest = minBy(compared, ({ differences }) => sum(differences.map(weight)));
    const obstacle =
      nearest?.differences.length === 0
        ? isEligible(nearest.candidate)
          ? "used"
          : "other provider configuration"
        : undefined;
    return {
      nearest: nearest?.candidate.decoded.call,
      differences: nearest?.differences ?? [],
      obstacle,
      hasSiblings: this.script.siblings.exist && group.candidates.length > 1,
    };
  }

  /** The live values of supplied secrets, so that reports can mask them. */
  get liveSecrets(): string[] {
    return [...this.bindings.known.values()];
  }
}
