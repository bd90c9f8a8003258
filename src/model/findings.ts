import type { Printable } from "../values/json.js";
import { optionalNotation, toNotation } from "../values/notation.js";
import { formatPath, type Path } from "../values/path.js";
import type { Value } from "../values/value.js";

/** Worst first. Core waives `tolerated` findings for the legacy SDK. */
export const SEVERITIES = ["error", "tolerated", "note"] as const;
export type Severity = (typeof SEVERITIES)[number];
export type Blame = "provider" | "input" | "unknown";

export type Rule =
  | "invalid-schema"
  | "invalid-plan"
  | "inconsistent-final-plan"
  | "inconsistent-result"
  | "invalid-object"
  | "invalid-upgrade"
  | "invalid-import"
  | "invalid-move"
  | "invalid-ephemeral"
  | "invalid-list-result"
  | "invalid-identity"
  | "inconsistent-function"
  | "unexpected-deferral"
  | "crash"
  | "handshake"
  | "rpc-error"
  | "unfinished-call"
  | "diagnostic"
  | "perpetual-diff"
  | "replacement"
  | "changed-answer"
  | "fixed"
  | "not-checked";

/** A value at a finding's path, and what it is: `planned`, `applied` and so on. */
export interface Evidence {
  readonly label: string;
  /** Undefined where there is no such key or element. */
  readonly value: Value | undefined;
}

/** What a check saw, before it is tied to a resource. */
export interface Observation {
  readonly rule: Rule;
  readonly severity: Severity;
  readonly blame: Blame;
  readonly message: string;
  /** Core's title for the same error. */
  readonly title?: string;
  readonly path?: Path;
  /** The place inside the JSON document that the string at `path` holds. */
  readonly innerPath?: Path;
  /** Where core stops, if that is above the leaf. */
  readonly corePath?: Path;
  readonly expected?: Evidence;
  readonly actual?: Evidence;
  readonly prior?: Evidence;
  /** Further facts, such as a panic or an exit status. */
  readonly details?: Readonly<Record<string, Value>>;
}

export interface Finding extends Observation {
  readonly session: number;
  readonly launch: number;
  readonly provider: string;
  readonly typeName: string;
  readonly story: number | null;
  readonly address: string | null;
  /** The call that it happened in, which is one of `calls`. */
  readonly call: number | null;
  readonly calls: readonly number[];
  /** The usual cause and fix. */
  readonly advice: string;
}

/** The part that a call plays for its resource. */
export type StoryStep =
  | "validate"
  | "upgrade"
  | "import"
  | "move"
  | "read"
  | "plan"
  | "replacement plan"
  | "re-plan"
  | "create"
  | "update"
  | "delete"
  | "open"
  | "renew"
  | "close";

/** The calls of one resource instance. */
export interface Story {
  readonly id: number;
  readonly provider: string;
  readonly typeName: string;
  readonly mode: "managed" | "data" | "ephemeral";
  readonly address: string | null;
  /** With no address: the identical instances that it is one of, if those are known. */
  readonly candidates: readonly string[];
  /** Whether some of its calls could as well be an identical instance's. */
  readonly ambiguous: boolean;
  readonly sessions: readonly number[];
  readonly callCount: number;
  readonly lastStep: StoryStep;
  readonly severity: Severity | null;
}

export function storyName({ address, typeName, mode, id }: Story): string {
  return address ?? `${mode === "managed" ? "" : `${mode}.`}${typeName}#${id}`;
}

export function worst(a: Severity | null, b: Severity | null): Severity | null {
  return SEVERITIES.find((severity) => severity === a || severity === b) ?? null;
}

export function bySeverity(a: Observation, b: Observation): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
}

/** A finding as `explain --json` prints it. */
export function findingJson(finding: Finding): Printable {
  const { rule, severity, blame, provider, address, calls, message, advice, title, session, launch } = finding;
  const path = (each: Path | undefined): string | undefined => each && formatPath(each);
  const shown = (evidence: Evidence | undefined): Printable | undefined => evidence && optionalNotation(evidence.value);
  return {
    rule,
    severity,
    blame,
    provider,
    type: finding.typeName || null,
    address,
    path: path(finding.path) ?? null,
    inner_path: path(finding.innerPath),
    core_path: path(finding.corePath),
    expected: shown(finding.expected) ?? null,
    actual: shown(finding.actual) ?? null,
    prior: shown(finding.prior),
    calls,
    message,
    advice,
    core_title: title,
    session,
    launch,
    ...Object.fromEntries(Object.entries(finding.details ?? {}).map(([name, value]) => [name, toNotation(value)])),
  };
}

const collator = new Intl.Collator("en", { numeric: true });

/** Orders addresses and paths as people count: `[2]` before `[10]`. */
export function compareNames(a: string, b: string): number {
  return collator.compare(a, b);
}
