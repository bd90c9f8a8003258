/** A fixture's calls, arranged for finding the one that answers a live request. */
import { append, ensure, groupBy, unique } from "../collections.js";
import { type IgnoreRule, ignoredPaths } from "../fixture/ignore-rules.js";
import type { Fixture } from "../fixture/read.js";
import type { DecodedCall } from "../model/records.js";
import { type CallContext, SIDES } from "../protocol/slots.js";
import { expand } from "../secrets/encodings.js";
import { fillTemplates, standIn } from "../secrets/stand-ins.js";
import { blank } from "../values/blank.js";
import { fingerprint } from "../values/equality.js";
import { addressable, ELEMENT, formatPath, type Path, stepName } from "../values/path.js";
import { masked, secretsIn, secretsOfValue } from "../values/template.js";
import { forEachLeaf, type Part, string, type Value } from "../values/value.js";
import { comparable } from "./comparable.js";
import { type Anonymous, Siblings } from "./siblings.js";

export interface Candidate {
  readonly decoded: DecodedCall;
  readonly request: Value;
  readonly anonymous: Anonymous;
  /** How many apply walks had begun before it. The same question has other answers as the world changes. */
  readonly phase: number;
}

/** Gives each secret that the provider made, which is one that first appears in an answer, its stand-in. */
function withStandIns(calls: readonly DecodedCall[]): DecodedCall[] {
  const isMade = new Map<number, boolean>();
  for (const decoded of calls) {
    for (const side of SIDES) {
      for (const id of decoded[side].flatMap(secretsOfValue)) ensure(isMade, id, () => side === "response");
    }
  }
  const fillParts = (parts: readonly Part[]): Part[] =>
    parts.map((part) => {
      if (typeof part === "string" || "bytes" in part) return part;
      if ("secret" in part) return isMade.get(part.secret) ? standIn(part.secret) : part;
      return { ...part, of: fillParts(part.of) };
    });
  const fill = (template: readonly Part[]): Value => {
    const parts = fillParts(template);
    if (secretsIn(parts).length === 0) return string(expand(parts, standIn).toString());
    // Matching goes from literal to literal, so neighbouring ones are joined.
    const joined: Part[] = [];
    for (const part of parts.map((each) =>
      secretsIn([each]).length === 0 ? expand([each], standIn).toString() : each,
    )) {
      joined.push(typeof part === "string" && typeof joined.at(-1) === "string" ? `${joined.pop()}${part}` : part);
    }
    return masked(joined);
  };
  const fillAll = (messages: readonly Value[]): Value[] => messages.map((message) => fillTemplates(message, fill));
  return isMade.size === 0
    ? [...calls]
    : calls.map((decoded) => ({ ...decoded, request: fillAll(decoded.request), response: fillAll(decoded.response) }));
}

/** The paths at which a recorded request can match values other than its own. */
function openPaths(request: Value): Path[] {
  const paths: Path[] = [];
  forEachLeaf(request, (leaf, path) => {
    const maskedKey = path.findIndex((step) => stepName(step)?.includes("‹secret:"));
    if (maskedKey >= 0) paths.push(addressable(path.slice(0, maskedKey)));
    else if (leaf.kind === "secret" || (leaf.kind === "string" && leaf.template)) paths.push(addressable(path));
  });
  return paths;
}

/** The recorded calls of one method for one type, indexed by all that must be equal in a match. */
export class Group {
  private readonly open: Path[];
  private readonly exact: Map<string, Candidate[]>;
  private readonly anonymous: Map<string, Candidate[]>;

  constructor(
    readonly candidates: readonly Candidate[],
    readonly ignored: readonly Path[],
  ) {
    const paths = [
      ...candidates.flatMap(({ request }) => openPaths(request)),
      ...ignored.flatMap((path) => [path, [ELEMENT, ...path]]),
    ];
    this.open = [...new Map(paths.map((path) => [formatPath(path), path])).values()];
    this.exact = groupBy(candidates, ({ request, phase }) => `${phase} ${this.keyOf(request)}`);
    this.anonymous = groupBy(
      candidates.filter(({ anonymous }) => anonymous.chosen.size > 0),
      ({ anonymous, phase }) => `${phase} ${this.keyOf(anonymous.request)}`,
    );
  }

  /** For each of `phases`: the calls that may be this request, and then those that may be a sibling's. */
  lookUp(
    request: Value,
    anonymous: Anonymous,
    phases: readonly number[],
  ): { own: readonly Candidate[]; siblings: readonly Candidate[] }[] {
    const [key, anonymousKey] = [this.keyOf(request), anonymous.chosen.size > 0 && this.keyOf(anonymous.request)];
    return phases.map((phase) => ({
      own: this.exact.get(`${phase} ${key}`) ?? [],
      siblings: this.anonymous.get(`${phase} ${anonymousKey}`) ?? [],
    }));
  }

  private keyOf(request: Value): string {
    return fingerprint(blank(request, this.open));
  }
}

export class Script {
  readonly candidates: readonly Candidate[];
  readonly siblings: Siblings;
  readonly phases: readonly number[];
  private readonly byKind = new Map<string, Candidate[]>();
  private readonly groups = new Map<CallContext["schemas"], Map<string, Group>>();

  constructor(
    readonly fixture: Fixture,
    private readonly rules: readonly IgnoreRule[],
  ) {
    const calls = withStandIns(fixture.calls.filter(({ call }) => call.method.subject));
    this.siblings = new Siblings(calls);
    const configured = new Set(
      calls.filter(({ call }) => call.method.role === "configure").map(({ call }) => call.launch),
    );
    const applying = new Set<number>();
    let phase = 0;
    this.candidates = calls.map((decoded): Candidate => {
      const { method, session, provider, launch } = decoded.call;
      // A session's first apply starts a phase. In a test, so does the first after the next validation.
      if (method.kind === "ApplyResourceChange" && !applying.has(session)) {
        applying.add(session);
        phase++;
      }
      if (method.kind === "ValidateResourceConfig" && !configured.has(launch)) applying.delete(session);
      const request = comparable(decoded);
      const candidate = { decoded, request, anonymous: this.siblings.anonymise(request), phase };
      append(this.byKind, kindOf(provider, decoded.context), candidate);
      return candidate;
    });
    this.phases = unique(this.candidates.map((candidate) => candidate.phase));
  }

  /** The calls that ask the same of the same schema. */
  group(provider: string, context: CallContext): Group {
    const kind = kindOf(provider, context);
    return ensure(
      ensure(this.groups, context.schemas, () => new Map<string, Group>()),
      kind,
      () => {
        const candidates = (this.byKind.get(kind) ?? []).filter(
          ({ decoded }) => decoded.context.schemas === context.schemas,
        );
        return new Group(candidates, ignoredPaths(this.rules, context));
      },
    );
  }
}

function kindOf(provider: string, { method, typeName }: CallContext): string {
  return `${provider} ${method.name} ${typeName}`;
}
