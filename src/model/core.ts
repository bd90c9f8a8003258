/** Which core ran a session. Terraform and OpenTofu, and their releases, differ in the answers that they accept. */
import { compareNames } from "./findings.js";
import { CORE_NAMES, type CoreName, type Session } from "./records.js";

/** A member is undefined if the recording does not show it. */
export interface Core {
  readonly name: CoreName | undefined;
  /** Such as `1.15.5` or `1.16.0-rc2`. */
  readonly version: string | undefined;
}

export const UNKNOWN_CORE: Core = { name: undefined, version: undefined };

/** The releases of one core from `from` up to, but not including, `before`. An end that is left out is open. */
export interface VersionRange {
  readonly from?: string;
  readonly before?: string;
}

/** Some releases of each core. A core that is left out has none. */
export type Releases = Readonly<Partial<Record<CoreName, VersionRange>>>;

export const ALL_RELEASES: Releases = { terraform: {}, opentofu: {} };

const DISPLAY_NAMES: Readonly<Record<CoreName, string>> = { terraform: "Terraform", opentofu: "OpenTofu" };
const FIRST_OPENTOFU_VERSION = "1.6";

/** A program's file name, which a version manager may have given a suffix, as in `terraform_1.5.7`. */
const PROGRAM = /(?:^|\/)(terraform|tofu)(?:[-_]?v?\d[\w.-]*)?$/;
const VERSION = /^\d+\.\d+/;

/** The name that core gave in its log or, failing that, the one that its file name or its version implies. */
export function coreOf(session: Pick<Session, "command" | "coreName" | "coreVersion">): Core {
  const version = VERSION.test(session.coreVersion ?? "") ? (session.coreVersion ?? undefined) : undefined;
  return { name: session.coreName ?? impliedName(session.command[0] ?? "", version), version };
}

function impliedName(program: string, version: string | undefined): CoreName | undefined {
  if (version !== undefined && isBefore(version, FIRST_OPENTOFU_VERSION)) return "terraform";
  const fileName = PROGRAM.exec(program)?.[1];
  if (fileName === undefined) return undefined;
  return fileName === "tofu" ? "opentofu" : "terraform";
}

/** Such as `Terraform 1.15.5`. */
export function describeCore({ name, version }: Core): string {
  return `${name ? DISPLAY_NAMES[name] : "Terraform or OpenTofu"} ${version ?? "(version not known)"}`;
}

/** A pre-release counts as the release that it leads to. */
function isBefore(version: string, other: string): boolean {
  return compareNames(version, other) < 0;
}

/** Whether `core` is certain to be one of `releases`, whatever the name or version that the recording does not show. */
export function isAmong({ name, version }: Core, releases: Releases): boolean {
  const possibleNames: readonly CoreName[] = name ? [name] : CORE_NAMES;
  return possibleNames.every((each) => isInRange(version, releases[each]));
}

function isInRange(version: string | undefined, range: VersionRange | undefined): boolean {
  if (!range) return false;
  const { from, before } = range;
  if (version === undefined) return from === undefined && before === undefined;
  return (from === undefined || !isBefore(version, from)) && (before === undefined || isBefore(version, before));
}

/** The releases that are in both `a` and `b`. */
export function commonReleases(a: Releases, b: Releases): Releases {
  const common: Partial<Record<CoreName, VersionRange>> = {};
  for (const name of CORE_NAMES) {
    const first = a[name];
    const second = b[name];
    if (!first || !second) continue;
    const from = inOrder(first.from, second.from).at(-1);
    const before = inOrder(first.before, second.before).at(0);
    if (from === undefined || before === undefined || isBefore(from, before)) common[name] = { from, before };
  }
  return common;
}

function inOrder(...versions: (string | undefined)[]): string[] {
  return versions.filter((version) => version !== undefined).sort(compareNames);
}

/** Such as `Terraform from 1.8, and OpenTofu`. */
export function describeReleases(releases: Releases): string {
  const descriptions = CORE_NAMES.flatMap((name) => {
    const range = releases[name];
    if (!range) return [];
    const limits = [range.from && `from ${range.from}`, range.before && `before ${range.before}`].filter(Boolean);
    return `${DISPLAY_NAMES[name]} ${limits.join(" and ")}`.trim();
  });
  return descriptions.join(", and ");
}
