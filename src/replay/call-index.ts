/** Indexes a fixture's calls, so that a live request has to be compared with only a few of them. */

import { append, ensure, groupBy, unique } from "../collections.js";
import { type IgnoreRule, ignoredPaths } from "../fixture/ignore-rules.js";
import type { DecodedCall } from "../model/records.js";
import type { ProviderSchema } from "../protocol/schema.js";
import type { CallContext } from "../protocol/slots.js";
import type { StandIns } from "../secrets/stand-in-text.js";
import { fingerprint } from "../values/equality.js";
import { ELEMENT, formatPath, type Path, stepName, truncateAtSet } from "../values/path.js";
import { forEachLeaf, type Value } from "../values/value.js";
import { withNullsAt } from "../values/with-nulls.js";
import { comparable } from "./comparable.js";
import { byOpenText, interchangeableSecrets } from "./masked-shapes.js";
import { originsOfSecrets, type SecretOrigins, withProviderStandIns } from "./provider-secrets.js";
import { type NormalisedRequest, Siblings } from "./siblings.js";

/** A recorded call that may answer a live request. */
export interface Candidate extends Pick<DecodedCall, "call" | "context" | "response"> {
  /** The part of the request that is compared. */
  readonly request: Value;
  readonly normalised: NormalisedRequest;
  /**
   * How many rounds of applies had begun when the call was made, counting its own. Applies change the real objects,
   * so the same read or plan can have a different answer in each phase.
   */
  readonly phase: number;
}

/** The candidates of one phase that may match a live request, in recorded order. */
export interface Shortlist {
  /** Those that may match as they are, in groups. The first group has the least masked. */
  readonly direct: readonly (readonly Candidate[])[];
  /** Those that may match once the values of siblings are exchanged. */
  readonly ofSiblings: readonly Candidate[];
}

/** The paths at which a recorded request is masked, and so can match different live values. */
function maskedPaths(request: Value): Path[] {
  const paths: Path[] = [];
  forEachLeaf(request, (leaf, path) => {
    const maskedKeyAt = path.findIndex((step) => stepName(step)?.includes("‹secret:"));
    if (maskedKeyAt >= 0) paths.push(truncateAtSet(path.slice(0, maskedKeyAt)));
    else if (leaf.kind === "secret" || (leaf.kind === "string" && leaf.template)) paths.push(truncateAtSet(path));
  });
  return paths;
}

/** The recorded calls of one method for one type, indexed by the values that must be equal in a match. */
export class CallGroup {
  /** Where some candidate is masked or a rule ignores the value. These paths are left out of the index's keys. */
  private readonly variablePaths: readonly Path[];
  private readonly byRequest: ReadonlyMap<string, Shortlist["direct"]>;
  private readonly byNormalisedRequest: ReadonlyMap<string, Candidate[]>;

  constructor(
    readonly candidates: readonly Candidate[],
    readonly ignored: readonly Path[],
  ) {
    const paths = [
      ...candidates.flatMap(({ request }) => maskedPaths(request)),
      // An ignored path may start at the message itself, or inside any of its fields.
      ...ignored.flatMap((path) => [path, [ELEMENT, ...path]]),
    ];
    const pathsByText = new Map(paths.map((path) => [formatPath(path), path]));
    this.variablePaths = [...pathsByText.values()];
    const alike = groupBy(candidates, ({ request, phase }) => `${phase} ${this.keyOf(request)}`);
    this.byRequest = new Map([...alike].map(([key, group]) => [key, byOpenText(group)]));
    this.byNormalisedRequest = groupBy(
      candidates.filter(({ normalised }) => normalised.replacedTexts.size > 0),
      ({ normalised, phase }) => `${phase} ${this.keyOf(normalised.request)}`,
    );
  }

  /** A shortlist for each of `phases`, in the same order. */
  lookUp(request: Value, normalised: NormalisedRequest, phases: readonly number[]): Shortlist[] {
    const key = this.keyOf(request);
    const siblingKey = normalised.replacedTexts.size > 0 ? this.keyOf(normalised.request) : undefined;
    return phases.map((phase) => ({
      direct: this.byRequest.get(`${phase} ${key}`) ?? [],
      ofSiblings: siblingKey === undefined ? [] : (this.byNormalisedRequest.get(`${phase} ${siblingKey}`) ?? []),
    }));
  }

  private keyOf(request: Value): string {
    return fingerprint(withNullsAt(request, this.variablePaths));
  }
}

/** The phase of each call. A session's first apply starts a phase, and so does that of each `run` block in a test. */
function phasesOf(calls: readonly DecodedCall[]): number[] {
  const configuredLaunches = new Set(
    calls.filter(({ call }) => call.method.role === "configure").map(({ call }) => call.launch),
  );
  const applyingSessions = new Set<number>();
  let phase = 0;
  return calls.map(({ call: { method, session, launch } }) => {
    if (method.kind === "ApplyResourceChange" && !applyingSessions.has(session)) {
      applyingSessions.add(session);
      phase++;
    }
    // A `run` block begins with a validate walk, whose providers are never configured.
    if (method.kind === "ValidateResourceConfig" && !configuredLaunches.has(launch)) applyingSessions.delete(session);
    return phase;
  });
}

function groupKey(provider: string, { method, typeName }: CallContext): string {
  return `${provider} ${method.kind} ${typeName}`;
}

/** All calls of a fixture that are matched by their request. Schema calls and go-plugin's own calls are not. */
export class CallIndex {
  /** In recorded order. */
  readonly candidates: readonly Candidate[];
  readonly siblings: Siblings;
  /** In ascending order. */
  readonly phases: readonly number[];
  private readonly origins: SecretOrigins;
  private readonly candidatesByKey = new Map<string, Candidate[]>();
  private readonly groupsBySchema = new Map<ProviderSchema, Map<string, CallGroup>>();

  constructor(recorded: readonly DecodedCall[], standIns: StandIns) {
    const matched = recorded.filter(({ call }) => call.method.subject);
    this.origins = originsOfSecrets(matched);
    const calls = withProviderStandIns(matched, this.origins, standIns);
    const phases = phasesOf(calls);
    this.phases = unique(phases);
    this.siblings = new Siblings(calls);
    this.candidates = calls.map((decoded, index): Candidate => {
      const { call, context, response } = decoded;
      const request = comparable(decoded);
      const normalised = this.siblings.normalise(request);
      return { call, context, request, response, normalised, phase: phases[index] ?? 0 };
    });
    for (const candidate of this.candidates) {
      append(this.candidatesByKey, groupKey(candidate.call.provider, candidate.context), candidate);
    }
  }

  /**
   * The secrets that can rightly have several live values in one command: those that are all that tells some requests of
   * a session apart, and those that core may get both from the configuration and as a stand-in.
   */
  looseSecrets(): Set<number> {
    const bySession = [...this.candidatesByKey.values()].flatMap((all) => [
      ...groupBy(all, ({ call }) => call.session).values(),
    ]);
    const unclear = [...this.origins].filter(([, origin]) => origin === "unclear").map(([id]) => id);
    const requests = bySession.map((candidates) => candidates.map(({ request }) => request));
    return new Set([...interchangeableSecrets(requests), ...unclear]);
  }

  /** The recorded calls with the same provider, schema, method and type as a live call. It is indexed on first use. */
  groupFor(provider: string, context: CallContext, ignore: readonly IgnoreRule[]): CallGroup {
    const key = groupKey(provider, context);
    const ignored = ignoredPaths(ignore, context);
    const groups = ensure(this.groupsBySchema, context.schemas, () => new Map<string, CallGroup>());
    return ensure(groups, [key, ...ignored.map(formatPath)].join(" "), () => {
      const ofAnySchema = this.candidatesByKey.get(key) ?? [];
      const candidates = ofAnySchema.filter((candidate) => candidate.context.schemas === context.schemas);
      return new CallGroup(candidates, ignored);
    });
  }
}
