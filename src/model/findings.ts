import type { Printable } from "../values/json.js";
import { optionalNotation, toNotation } from "../values/notation.js";
import { formatPath, type Path } from "../values/path.js";
import type { Value } from "../values/value.js";
import type { ResourceMode } from "./address.js";
import { type Cause, causeJson } from "./cause.js";
import type { InjectionBehind } from "./injection.js";
import { addressText, type Subject, subjectJson } from "./subject.js";

/** Worst first. A `tolerated` finding is an error that Terraform ignores because the resource uses the legacy SDK. */
export const SEVERITIES = ["error", "tolerated", "note"] as const;
export type Severity = (typeof SEVERITIES)[number];

/**
 * Who caused a finding. `input` is the configuration, or something that the configuration reads. `injection` is a
 * change that tfwire was asked to make to a call.
 */
export type Blame = "provider" | "input" | "injection" | "unknown";

/**
 * Maps the name of each rule to the names of its details. This folder may not import the table of rules, so the
 * interface is empty here and analysis/rules/index.ts fills it in from the table, by declaration merging.
 */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be extended from another file.
export interface DetailNamesByRule {}

/** The name of a rule, such as `invalid-plan`. */
export type Rule = keyof DetailNamesByRule;

/** A value at a finding's path, with a label that says where it came from: `planned`, `applied` and so on. */
export interface Evidence {
  readonly label: string;
  /** Undefined where there is no such key or element. */
  readonly value: Value | undefined;
}

/** What a rule found, before it is tied to a session and a resource. */
export interface Observation {
  readonly rule: Rule;
  readonly severity: Severity;
  readonly blame: Blame;
  readonly message: string;
  /** The title of Terraform's own diagnostic for the same error. */
  readonly title?: string;
  /** The innermost value at fault, or the set that holds it. */
  readonly path?: Path;
  /** The place inside the JSON document that the string at `path` holds. */
  readonly innerPath?: Path;
  /** The path that Terraform reports, if that is shorter than `path`. */
  readonly corePath?: Path;
  readonly expected?: Evidence;
  readonly actual?: Evidence;
  readonly prior?: Evidence;
  /** The value at `path` in each stage that led to a plan: `config`, `stored`, `read`, `planned` and `re-planned`. */
  readonly values?: readonly Evidence[];
  readonly cause?: Cause;
  /** What to do about it, if that follows from its cause. */
  readonly advice?: string;
  /** Further facts, such as a panic or an exit status. They are values so that they can be masked. */
  readonly details?: Readonly<Record<string, Value>>;
}

/** The session of a finding whose reader has no recording to look its calls up in. */
export const NOT_RECORDED = 0;

/** An observation, with where it happened and what to do about it. */
export interface Finding extends Observation, Subject {
  readonly session: number;
  readonly launch: number;
  readonly provider: string;
  readonly typeName: string;
  readonly story: number | null;
  /** Whether core itself reported it. Absent if there is no log of core's that can tell. */
  readonly confirmed?: boolean;
  readonly injection?: InjectionBehind;
  /** The call that it happened in, which is one of `calls`. */
  readonly call: number | null;
  readonly calls: readonly number[];
  /** What to do about it. It is empty if the evidence does not tell. */
  readonly advice: string;
}

/** Reads a detail. The compiler accepts only the names that some rule declares. */
export function detailOf({ details }: Observation, name: DetailNamesByRule[Rule]): Value | undefined {
  return details?.[name];
}

/** What a call does in the life of its resource instance. */
export const STORY_STEPS = [
  "validate",
  "upgrade",
  "import",
  "move",
  "read",
  "plan",
  "replacement plan",
  "re-plan",
  "create",
  "update",
  "delete",
  "open",
  "renew",
  "close",
] as const;
export type StoryStep = (typeof STORY_STEPS)[number];

/** The calls of one resource instance. */
export interface Story extends Subject {
  readonly id: number;
  readonly provider: string;
  readonly typeName: string;
  readonly mode: ResourceMode;
  /** What its block refers to, such as `var.size`. */
  readonly references: readonly string[];
  /** The settings of its `lifecycle` block, as they are written. */
  readonly lifecycle: Readonly<Record<string, string>>;
  /** Whether state or plan files had each of its objects, and so gave their sensitivity marks. */
  readonly hasMarks: boolean;
  readonly directory: string;
  readonly workspace: string;
  /** If the address is not known: the addresses of the identical instances that this could be, if any are known. */
  readonly candidates: readonly string[];
  /** Whether some of its calls could equally belong to an identical instance. */
  readonly ambiguous: boolean;
  readonly sessions: readonly number[];
  readonly callCount: number;
  readonly lastStep: StoryStep;
  readonly severity: Severity | null;
}

/** A name that any story has, such as `random_id#12`. */
export function numberedName({ typeName, mode, id }: Story): string {
  const prefix = mode === "managed" ? "" : `${mode}.`;
  return `${prefix}${typeName}#${id}`;
}

export function storyName(story: Story): string {
  return addressText(story) ?? numberedName(story);
}

/** The more serious of two severities. Null stands for no finding. */
export function worst(a: Severity | null, b: Severity | null): Severity | null {
  return SEVERITIES.find((severity) => severity === a || severity === b) ?? null;
}

/** Sorts the most serious findings first. */
export function bySeverity(a: Observation, b: Observation): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
}

/** A finding as `explain --json` prints it. */
export function findingJson(finding: Finding): Readonly<Record<string, Printable | undefined>> {
  const { rule, severity, blame, provider, calls, message, advice, title, session, launch } = finding;
  const path = (each: Path | undefined): string | undefined => each && formatPath(each);
  const shown = (evidence: Evidence | undefined): Printable | undefined => evidence && optionalNotation(evidence.value);
  const details = Object.entries(finding.details ?? {}).map(([name, value]) => [name, toNotation(value)]);
  // The stage `re-planned` is the member `replanned`.
  const values = finding.values?.map((stage) => [stage.label.replace("-", ""), shown(stage)]);
  return {
    rule,
    severity,
    blame,
    provider,
    type: finding.typeName || null,
    ...subjectJson(finding),
    confirmed: finding.confirmed,
    path: path(finding.path) ?? null,
    inner_path: path(finding.innerPath),
    core_path: path(finding.corePath),
    expected: shown(finding.expected) ?? null,
    actual: shown(finding.actual) ?? null,
    prior: shown(finding.prior),
    values: values && Object.fromEntries(values),
    cause: finding.cause && causeJson(finding.cause),
    injection: finding.injection && { ...finding.injection },
    calls,
    message,
    advice,
    core_title: title,
    session,
    launch,
    ...Object.fromEntries(details),
  };
}

const collator = new Intl.Collator("en", { numeric: true });

/** Orders addresses and paths with their numbers in numeric order: `[2]` before `[10]`. */
export function compareNames(a: string, b: string): number {
  return collator.compare(a, b);
}
