/** Describes a live call that the fixture has no answer for, without showing its secrets. */

import type { Fixture } from "../fixture/read.js";
import type { Call, DecodedCall, SecretRecord } from "../model/records.js";
import { plainText } from "../render/styled.js";
import { inlineValue } from "../render/value.js";
import { secretsInCall } from "../secrets/collect.js";
import { looksLikeName } from "../secrets/common-values.js";
import type { Marks } from "../secrets/marks.js";
import { Masker } from "../secrets/masker.js";
import { SecretSet } from "../secrets/secret-set.js";
import type { StandIns } from "../secrets/stand-in-text.js";
import type { Change } from "../values/diff.js";
import { formatPath } from "../values/path.js";
import { hasPlaceholder, secretsOfValue } from "../values/template.js";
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

/** What is known to be secret in a live call, beyond what its schema says. */
export interface LiveSecretRecords {
  readonly records: readonly SecretRecord[];
  /** Whether they have all that the command's configuration marks. */
  readonly areComplete: boolean;
}

/** These keep the message short enough for a diagnostic. */
const MAX_DIFFERENCES_SHOWN = 12;
const MAX_VALUE_COLUMNS = 200;

const REASONS: Readonly<Record<NonNullable<Miss["reason"]>, string>> = {
  "already used":
    "It matches, but an apply answers only once, and this one was already used. To start again, use --reset.",
  "other provider configuration": "It matches, but was recorded with another provider configuration.",
};

const SIBLINGS_ADVICE =
  "Identical instances may have got each other's recorded results, so a value that is computed from one of them can differ. " +
  "If that is the cause, give each instance an argument of its own, such as a keeper.";

const SECRETS_RULE =
  "A secret may have another value than was recorded. But the text around it must match, and secrets that were equal must be equal again.";

const STAND_IN_ADVICE =
  "A live value was made from the stand-in for a masked secret. If that value is public, export with --not-secret.";

const UNKNOWN_MARKS_NOTE =
  "Every live value is masked, since the configuration does not show which are sensitive. Reveal secrets to see them.";

function formatValue(value: Value | undefined): string {
  return plainText(inlineValue(value, MAX_VALUE_COLUMNS));
}

/** Without the configuration, any live value may be sensitive. So may a key, unless it is just a name. */
const ALL_MAY_BE_SENSITIVE: Pick<Marks, "reason" | "keyReason"> = {
  reason: () => "not known to be public",
  keyReason: (_path, key) =>
    looksLikeName(key.toLowerCase()) || hasPlaceholder(key) ? undefined : "not known to be public",
};

/** Masks a path in the resource, and the recorded and the live value there. */
type ChangeMasker = (change: Change) => Change;

function changeMasker(live: DecodedCall, { records, areComplete }: LiveSecretRecords, firstId: number): ChangeMasker {
  const masker = new Masker(new SecretSet([...secretsInCall(live), ...records], {}, firstId));
  const marks = masker.marks(live, "config");
  const liveMarks = areComplete ? marks : { ...marks, ...ALL_MAY_BE_SENSITIVE };
  return ({ path, before, after }) => {
    // A live value in the place of a recorded secret is treated as a secret too.
    const wasSecret = before !== undefined && secretsOfValue(before).length > 0;
    const valueMarks = wasSecret ? { ...liveMarks, reason: () => "in place of a secret" } : liveMarks;
    return {
      path: masker.path(path, before ? marks : liveMarks),
      before: before && masker.value(before, marks, path),
      after: after && masker.value(after, valueMarks, path),
    };
  };
}

/** The paths in the resource at which the requests differ, and lines that show the first few differences. */
function describeDifferences(
  differences: readonly Change[],
  mask: ChangeMasker,
  standIns: StandIns,
): { paths: string[]; lines: string[] } {
  // One change can appear in the configuration, the prior state and the plan. It is listed once.
  const byPath = new Map(
    differences.map((change) => {
      const shown = mask({ ...change, path: resourcePath(change.path) });
      return [formatPath(shown.path), { ...shown, field: formatPath(change.path.slice(0, 1)) }];
    }),
  );
  const lines = [...byPath]
    .slice(0, MAX_DIFFERENCES_SHOWN)
    .map(
      ([path, { field, before, after }]) =>
        `  ${path || field}: recorded ${formatValue(before)}, now ${formatValue(after)}`,
    );
  if (byPath.size > lines.length) lines.push(`  and at ${byPath.size - lines.length} more paths`);
  if (differences.some(({ before }) => before && secretsOfValue(before).length > 0)) lines.push(SECRETS_RULE);
  if (differences.some(({ after }) => after && standIns.occurIn(after))) lines.push(STAND_IN_ADVICE);
  return { paths: [...byPath.keys()], lines };
}

function describeNearest({ id, address, session }: Call): string {
  const resource = address ? `, for ${address}` : "";
  return `The nearest recorded call (a guess) is call ${id}${resource}, in session ${session}.`;
}

function explanationLines({ nearest, reason, hasSiblings }: Miss, differenceLines: readonly string[]): string[] {
  if (!nearest) return ["It has no such call at all.", "Record it again, with `replay --update`."];
  if (reason) return [`${describeNearest(nearest)} ${REASONS[reason]}`];
  return [
    `${describeNearest(nearest)} It differs at:`,
    ...differenceLines,
    "Record it again, with `replay --update`, or, if such a value changes on every run, add an ignore rule to the fixture.",
    ...(hasSiblings ? [SIBLINGS_ADVICE] : []),
  ];
}

/**
 * Without `secrets`, nothing is masked. Live secrets get ids from `firstFreeSecret` on, so that none is the fixture's.
 */
export function describeMiss(
  live: DecodedCall,
  miss: Miss,
  secrets: LiveSecretRecords | undefined,
  { firstFreeSecret, standIns }: Pick<Fixture, "firstFreeSecret" | "standIns">,
): Unmatched {
  const { provider, method, typeName } = live.call;
  const mask: ChangeMasker = secrets ? changeMasker(live, secrets, firstFreeSecret) : (change) => change;
  const { paths, lines } = describeDifferences(miss.differences, mask, standIns);
  if (secrets?.areComplete === false) lines.push(UNKNOWN_MARKS_NOTE);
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
