/** How a live answer differs from a healthy recorded one, beyond what the provider was free to choose. */

import { actionOf, forcingPaths } from "../analysis/rules/action.js";
import { isEmpty, subjectOf, violation } from "../analysis/rules/observe.js";
import type { Observation } from "../model/findings.js";
import type { DecodedCall } from "../model/records.js";
import { memberAt } from "../protocol/block.js";
import { subjectBlock } from "../protocol/slots.js";
import { comparable } from "../replay/comparable.js";
import { type Change, diff, isJsonRespelling } from "../values/diff.js";
import { fingerprint, same } from "../values/equality.js";
import { addressable, formatPath, isWithin, type Path } from "../values/path.js";
import { get, isNull, isWhollyKnown, NULL, string, type Value, valueAt } from "../values/value.js";

const CHANGED = { rule: "changed-answer" } as const;

/** The label of a value that differs from the recorded one. */
export const LIVE = "live";

const ARTICLES = {
  create: "a create",
  update: "an update",
  replace: "a replacement",
  delete: "a delete",
  "no-op": "a no-op",
} as const;

function changedAction(recorded: DecodedCall, live: DecodedCall): Observation[] {
  const [was, is] = [actionOf(recorded), actionOf(live)];
  if (was === is) return [];
  const [prior, planned] = [get(live.request[0], "prior_state"), get(live.response[0], "planned_state")];
  const forcing = forcingPaths(live);
  const changes =
    is === "create"
      ? []
      : diff(prior, planned).filter(
          ({ path }) => forcing.length === 0 || forcing.some((forced) => isWithin(path, forced)),
        );
  // Computed attributes turn unknown because of the real change, and would bury it.
  const causes = changes.filter(({ after }) => after?.kind !== "unknown");
  const lead = `The plan was ${ARTICLES[was]}, and is now ${ARTICLES[is]}`;
  const details = { recorded_action: string(was), action: string(is) };
  const found = (causes.length > 0 ? causes : changes).map(({ path, before, after }) => {
    const forced = forcing.find((each) => isWithin(path, each));
    return violation(
      CHANGED,
      `${lead}: ${subjectOf(path)} changes${forced ? `, and ${formatPath(forced)} forces replacement` : ""}.`,
      {
        path: addressable(path),
        corePath: forced && forced.length < path.length ? forced : undefined,
        expected: { label: "prior", value: before },
        actual: { label: "planned", value: after },
        details,
      },
    );
  });
  return found.length > 0 ? found : [violation(CHANGED, `${lead}.`, { path: [], details })];
}

/** As when only one of two schemas has an attribute or a block. */
function isEmptyBothWays({ before = NULL, after = NULL }: Change): boolean {
  return fingerprint(before) === fingerprint(after) && (isNull(before) || isNull(after));
}

function changedValues(
  recorded: DecodedCall,
  live: DecodedCall,
  field: string,
  isFree: (change: Change) => boolean,
): Observation[] {
  const isShared = (path: Path): boolean =>
    [recorded, live].every(
      ({ context }) => !subjectBlock(context) || path.length === 0 || memberAt(subjectBlock(context), path),
    );

  return diff(get(recorded.response[0], field), get(live.response[0], field))
    .filter(
      (change) => isShared(change.path) && !isEmptyBothWays(change) && !isJsonRespelling(change) && !isFree(change),
    )
    .map(({ path, before, after }) =>
      violation(CHANGED, `${subjectOf(path)} in ${field} is not what was recorded.`, {
        path: addressable(path),
        expected: { label: "recorded", value: before },
        actual: { label: LIVE, value: after },
      }),
    );
}

/** `isFaithful` is false if the recorded request held secrets, for which the live one has stand-ins. */
export function regressions(recorded: DecodedCall, live: DecodedCall, isFaithful: boolean): Observation[] {
  // With other inputs, other computed values are to be expected.
  const isSameQuestion = isFaithful && diff(comparable(recorded), comparable(live)).every(isEmptyBothWays);
  const config = get(live.request[0], "config");
  switch (live.call.method.name) {
    case "PlanResourceChange": {
      const action = changedAction(recorded, live);
      if (action.length > 0 || !isSameQuestion || actionOf(live) === "no-op") return action;
      return changedValues(recorded, live, "planned_state", ({ path, before = NULL, after = NULL }) => {
        const configured: Value | undefined = valueAt(config, path);
        return (
          (isEmpty(before) && isEmpty(after)) ||
          !isWhollyKnown(before) ||
          !isWhollyKnown(after) ||
          (configured !== undefined && !isNull(configured) && same(configured, after))
        );
      });
    }
    case "UpgradeResourceState": {
      const [was, is] = [recorded, live].map(
        ({ context }) => context.schemas.schema("resource", context.typeName)?.version,
      );
      // A new version is there to change values. Whether it does harm shows in the plan.
      return isSameQuestion && was === is
        ? changedValues(recorded, live, "upgraded_state", ({ before }) => isNull(before))
        : [];
    }
    case "ReadResource":
      return changedValues(recorded, live, "new_state", ({ path }) => path.length > 0);
    case "CallFunction":
      return isSameQuestion ? changedValues(recorded, live, "result", () => false) : [];
    default:
      return [];
  }
}
