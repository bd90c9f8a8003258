import type { DecodedCall } from "../model/records.js";
import { plainText } from "../render/styled.js";
import { inlineValue } from "../render/value.js";
import { secretsInCall } from "../secrets/collect.js";
import { Masker } from "../secrets/masker.js";
import { SecretSet } from "../secrets/secret-set.js";
import { formatPath } from "../values/path.js";
import { secretsOfValue } from "../values/template.js";
import type { Value } from "../values/value.js";
import { resourcePath } from "./comparable.js";
import type { Miss } from "./player.js";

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

const MAX_DIFFERENCES = 12;

const OBSTACLES = {
  used: "It matches, but an apply answers only once, and this one has. To start again, use --reset and remove the state.",
  "other provider configuration": "It matches, but was made under another provider configuration.",
} as const;

const SIBLINGS =
  "If that is computed from one of several identical instances: they get their results in any order. Give each an argument of its own, such as a keeper.";

export function describeMiss(
  live: DecodedCall,
  { nearest, differences, obstacle, hasSiblings }: Miss,
  liveSecrets: readonly string[],
  firstFreeSecret: number,
): Unmatched {
  const { provider, method, typeName } = live.call;
  const masker = new Masker(
    new SecretSet(
      [...secretsInCall(live), ...liveSecrets.map((text) => ({ text, reason: "supplied" }))],
      {},
      firstFreeSecret,
    ),
  );
  const marks = masker.marks(live, "config");
  // The same change shows in the configuration, the prior state and the plan.
  const changes = new Map(
    differences.map((change) => [formatPath(masker.path(resourcePath(change.path), marks)), change]),
  );
  const lines = [...changes].slice(0, MAX_DIFFERENCES).map(([name, { path, before, after }]) => {
    // What stands where a secret was recorded is a secret too.
    const wasSecret = before !== undefined && secretsOfValue(before).length > 0;
    const show = (value: Value | undefined): string => plainText(inlineValue(value, 200));
    const shown =
      after &&
      masker.value(after, wasSecret ? { ...marks, reason: () => "in place of a secret" } : marks, resourcePath(path));
    return `  ${name || formatPath(path)}: recorded ${show(before)}, now ${show(shown)}`;
  });

  const guess =
    nearest &&
    `The nearest recorded call (a guess) is call ${nearest.id}${nearest.address ? `, for ${nearest.address}` : ""}, in session ${nearest.session}.`;
  const message = [
    `The fixture has no answer for this ${method.name}${typeName && ` of ${typeName}`}.`,
    guess ? `${guess} ${obstacle ? OBSTACLES[obstacle] : "It differs at:"}` : "It has no such call at all.",
    ...lines,
    ...(changes.size > lines.length ? [`  and at ${changes.size - lines.length} more paths`] : []),
    ...(obstacle
      ? []
      : [
          `Record it again${lines.length > 0 ? " or, if such a value changes on every run, add an ignore rule to the fixture" : ""}.`,
        ]),
    ...(hasSiblings && lines.length > 0 ? [SIBLINGS] : []),
  ];
  return {
    provider,
    method: method.name,
    type: typeName,
    nearest: nearest?.id ?? null,
    paths: [...changes.keys()],
    message: message.join("\n"),
  };
}
