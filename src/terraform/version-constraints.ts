/** Provider version constraints, as core's `providerreqs.MeetingConstraints` applies them. */

interface Version {
  /** The major, minor and patch numbers, of which a constraint may leave out the last two. */
  readonly numbers: readonly number[];
  readonly prerelease: string;
  readonly metadata: string;
}

interface Condition {
  readonly operator: string;
  readonly boundary: Version;
}

const VERSION = /^(\d{1,15}(?:\.\d{1,15}){0,2})(?:-([\w.-]+))?(?:\+([\w.-]+))?$/;
/** Core allows one space after the operator, and no more. */
const OPERATOR = /^(=|!=|>=|<=|>|<|~>) ?/;
const NUMBER_COUNT = 3;

function parseVersion(text: string): Version | undefined {
  const [, numbers, prerelease = "", metadata = ""] = VERSION.exec(text) ?? [];
  return numbers === undefined ? undefined : { numbers: numbers.split(".").map(Number), prerelease, metadata };
}

function parseCondition(text: string): Condition | undefined {
  const [prefix = "", operator = "="] = OPERATOR.exec(text) ?? [];
  const boundary = parseVersion(text.slice(prefix.length));
  return boundary && { operator, boundary };
}

/** Negative if `a` is older than `b`, and 0 if only their metadata differs. */
function compare(a: Version, b: Version): number {
  for (let index = 0; index < NUMBER_COUNT; index++) {
    const difference = (a.numbers[index] ?? 0) - (b.numbers[index] ?? 0);
    if (difference !== 0) return difference;
  }
  // A release is newer than its prereleases.
  if (a.prerelease === "" || b.prerelease === "") return b.prerelease.length - a.prerelease.length;
  return a.prerelease.localeCompare(b.prerelease, "en", { numeric: true });
}

/** The first version that `~>` excludes: the next minor one if the patch number is given, and else the next major. */
function upperBound({ numbers }: Version): Version {
  const [major = 0, minor = 0] = numbers;
  return { numbers: numbers.length === NUMBER_COUNT ? [major, minor + 1] : [major + 1], prerelease: "", metadata: "" };
}

function meets(version: Version, { operator, boundary }: Condition): boolean {
  const order = compare(version, boundary);
  const isEqual = order === 0 && version.metadata === boundary.metadata;
  switch (operator) {
    case "=":
      return isEqual;
    case "!=":
      return !isEqual;
    case ">":
      return order > 0;
    case ">=":
      return order >= 0;
    case "<":
      return order < 0;
    case "<=":
      return order <= 0;
    default:
      return order >= 0 && compare(version, upperBound(boundary)) < 0;
  }
}

/** A constraint is a list of conditions. An item is undefined if it is malformed. */
function conditionsIn(constraint: string): (Condition | undefined)[] {
  return constraint.split(",").map((text) => parseCondition(text.trim()));
}

/** Whether a version meets every condition of a constraint. False if either is malformed. */
export function meetsConstraint(versionText: string, constraint: string): boolean {
  const version = parseVersion(versionText);
  return version !== undefined && conditionsIn(constraint).every((condition) => condition && meets(version, condition));
}

/** Core takes a prerelease only if one of the constraints names that very version. */
export function isUnrequestedPrerelease(versionText: string, constraints: readonly string[]): boolean {
  const version = parseVersion(versionText);
  if (!version?.prerelease) return false;
  return !constraints
    .flatMap(conditionsIn)
    .some((condition) => condition?.operator === "=" && meets(version, condition));
}
