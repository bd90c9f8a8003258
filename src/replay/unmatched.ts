/** Describes a live call that the fixture has no answer for, without showing its secrets. */
import type { Call, DecodedCall } from "../model/records.js";
import { plainText } from "../render/styled.js";
import { inlineValue } from "../render/value.js";
import { secretsInCall } from "../secrets/collect.js";
import { Masker } from "../secrets/masker.js";
import { SecretSet } from "../secrets/secret-set.js";
import type { Change } from "../values/diff.js";
import { formatPath } from "../values/path.js";
import { secretsOfValue } from "../values/template.js";
import type { Value } from "../values/value.js";
import { resourcePath } from "./comparable.js";
import type { Miss } from "./responder.js";

/** A live call that the fixture has no answer for. */
export interface Unmatched {
  readonly provider: string;
  readonly method: string;
  readonly type: string;
  /** The id of the most similar recorded call, which is a guess. */
  readonly nearest: number | null;
  /** Where the live request differs from that one, as paths in the resource. */
  readonly paths: readonly string[];
  /** All of the above in words, with secrets masked. */
  readonly message: string;
}

/** These keep the message short enough for a diagnostic. */
const MAX_DIFFERENCES_SHOWN = 12;
const MAX_VALUE_COLUMNS = 200;

const REASONS: Readonly<Record<NonNullable<Miss["reason"]>, string>> = {
  "already used":
    "It matches, but an apply answers only once, and this one was already used. To start again, use --reset and remove the state.",
  "other provider configuration": "It matches, but was recorded with another provider configuration.",
};

const SIBLINGS_ADVICE =
  "Identical instances get their recorded results in any order, so a value that is computed from one of them can differ. " +
  "If that is the cause, give each instance an argument of its own, such as a keeper.";

function formatValue(value: Value | undefined): string {
  return plainText(inlineValue(value, MAX_VALUE_COLUMNS));
}

/** The masked paths in the resource at which the requests differ, and lines that show the first few differences. */
function describeDifferences(
  live: DecodedCall,
  differences: readonly Change[],
  masker: Masker,
): { paths: string[]; lines: string[] } {
  const marks = masker.marks(live, "config");
  // One change can appear in the configuration, the prior state and the plan. It is listed once.
  const byPath = new Map(
    differences.map((change) => [formatPath(masker.path(resourcePath(change.path), marks)), change]),
  );
  const lines = [...byPath].slice(0, MAX_DIFFERENCES_SHOWN).map(([pathText, { path, before, after }]) => {
    // A live value in the place of a recorded secret is treated as a secret too.
    const wasSecret = before !== undefined && secretsOfValue(before).length > 0;
    const valueMarks = wasSecret ? { ...marks, reason: () => "in place of a secret" } : marks;
    const maskedAfter = after && masker.value(after, valueMarks, resourcePath(path));
    return `  ${pathText || formatPath(path)}: recorded ${formatValue(before)}, now ${formatValue(maskedAfter)}`;
  });
  if (byPath.size > lines.length) lines.push(`  and at ${byPath.size - lines.length} more paths`);
  return { paths: [...byPath.keys()], lines };
}

function describeNearest({ id, address, session }: Call): string {
  const resource = address ? `, for ${address}` : "";
  return `The nearest recorded call (a guess) is call ${id}${resource}, in session ${session}.`;
}

function explanationLines({ nearest, reason, hasSiblings }: Miss, differenceLines: readonly string[]): string[] {
  if (!nearest) return ["It has no such call at all.", "Record it again."];
  if (reason) return [`${describeNearest(nearest)} ${REASONS[reason]}`];
  return [
    `${describeNearest(nearest)} It differs at:`,
    ...differenceLines,
    "Record it again or, if such a value changes on every run, add an ignore rule to the fixture.",
    ...(hasSiblings ? [SIBLINGS_ADVICE] : []),
  ];
}

/** `liveSecrets` are masked as well as the call's own, with ids from `firstFreeSecret` so that none is the fixture's. */
export function describeMiss(
  live: DecodedCall,
  miss: Miss,
  liveSecrets: readonly string[],
  firstFreeSecret: number,
): Unmatched {
  const { provider, method, typeName } = live.call;
  const secrets = [...secretsInCall(live), ...liveSecrets.map((text) => ({ text, reason: "supplied" }))];
  const masker = new Masker(new SecretSet(secrets, {}, firstFreeSecret));
  const { paths, lines } = describeDifferences(live, miss.differences, masker);
  const callName = typeName ? `${method.name} of ${typeName}` : method.name;
  return {
    provider,
    method: method.name,
    type: typeName,
    nearest: miss.nearest?.id ?? null,
    paths,
    message: [`The fixture has no answer for this ${callName}.`, ...explanationLines(miss, lines)].join("\n"),
  };
}
