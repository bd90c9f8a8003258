/** Finds where a live answer differs from a healthy recorded one, apart from what the provider is free to choose. */
import { type Action, actionOf, forcingPaths } from "../analysis/rules/action.js";
import { isEmpty } from "../analysis/rules/legacy-sdk.js";
import { violation } from "../analysis/rules/observe.js";
import { subjectOf } from "../analysis/rules/problems.js";
import type { Observation } from "../model/findings.js";
import type { DecodedCall } from "../model/records.js";
import { memberAt } from "../protocol/block.js";
import type { FieldName } from "../protocol/message-view.js";
import type { AnyResponse } from "../protocol/messages.generated.js";
import { messagesOf, responseOf } from "../protocol/messages.js";
import { subjectBlock } from "../protocol/slots.js";
import { comparable } from "../replay/comparable.js";
import { type Change, diff, isJsonRespelling } from "../values/diff.js";
import { fingerprint, same } from "../values/equality.js";
import { formatPath, isWithin, type Path, truncateAtSet } from "../values/path.js";
import { isNull, isWhollyKnown, NULL, string, type Value, valueAt } from "../values/value.js";

export interface Regression {
  /** What changed: the action of a plan, such as a no-op that became an update, or only a value. */
  readonly kind: "action" | "value";
  readonly observation: Observation;
}

const CHANGED_ANSWER = { rule: "changed-answer" } as const;

export const ACTION_NAMES: Readonly<Record<Action, string>> = {
  create: "a create",
  update: "an update",
  replace: "a replacement",
  delete: "a delete",
  "no-op": "a no-op",
};

/** The changes in a plan that explain its action. For a replacement, those are the changes that force it. */
function causesOfAction(plan: DecodedCall, forcing: readonly Path[]): Change[] {
  if (actionOf(plan) === "create") return [];
  const { request, response } = messagesOf(plan, "PlanResourceChange");
  const changes = diff(request.prior_state, response.planned_state).filter(
    ({ path }) => forcing.length === 0 || forcing.some((forced) => isWithin(path, forced)),
  );
  // Computed attributes become unknown as a result of the real change, and listing them would hide it.
  const knownChanges = changes.filter(({ after }) => after?.kind !== "unknown");
  return knownChanges.length > 0 ? knownChanges : changes;
}

export function changedAction(recorded: DecodedCall, live: DecodedCall): Regression[] {
  const recordedAction = actionOf(recorded);
  const liveAction = actionOf(live);
  const summary = `The plan was ${ACTION_NAMES[recordedAction]}, and is now ${ACTION_NAMES[liveAction]}`;
  const details = { recorded_action: string(recordedAction), action: string(liveAction) };
  const forcing = forcingPaths(live);

  const observations = causesOfAction(live, forcing).map(({ path, before, after }) => {
    const forced = forcing.find((each) => isWithin(path, each));
    const consequence = forced ? `, and ${formatPath(forced)} forces replacement` : "";
    return violation(CHANGED_ANSWER, `${summary}: ${subjectOf(path)} changes${consequence}.`, {
      path: truncateAtSet(path),
      corePath: forced && forced.length < path.length ? forced : undefined,
      expected: { label: "prior", value: before },
      actual: { label: "planned", value: after },
      details,
    });
  });
  if (observations.length === 0) observations.push(violation(CHANGED_ANSWER, `${summary}.`, { path: [], details }));
  return observations.map((observation) => ({ kind: "action", observation }));
}

/** Null on one side and empty on the other, as happens when only one of two schemas has an attribute or a block. */
function isNullVersusEmpty({ before = NULL, after = NULL }: Change): boolean {
  return (isNull(before) || isNull(after)) && fingerprint(before) === fingerprint(after);
}

function schemaHasPath({ context }: DecodedCall, path: Path): boolean {
  const block = subjectBlock(context);
  return !block || path.length === 0 || memberAt(block, path) !== undefined;
}

/** The differences in one field of the response, except those that `isAllowed` accepts. */
function changedValues(
  recorded: DecodedCall,
  live: DecodedCall,
  field: FieldName<AnyResponse>,
  isAllowed: (change: Change) => boolean = () => false,
): Regression[] {
  return diff(responseOf(recorded).fieldValue(field), responseOf(live).fieldValue(field))
    .filter(({ path }) => schemaHasPath(recorded, path) && schemaHasPath(live, path))
    .filter((change) => !isNullVersusEmpty(change) && !isJsonRespelling(change) && !isAllowed(change))
    .map(({ path, before, after }) => ({
      kind: "value",
      observation: violation(CHANGED_ANSWER, `${subjectOf(path)} in ${field} is not what was recorded.`, {
        path: truncateAtSet(path),
        expected: { label: "recorded", value: before },
        actual: { label: "live", value: after },
      }),
    }));
}

/** A provider may plan a value as unknown, spell an empty value its own way, and always plan the configured value. */
function isAllowedInPlan({ path, before = NULL, after = NULL }: Change, config: Value): boolean {
  if (isEmpty(before) && isEmpty(after)) return true;
  if (!isWhollyKnown(before) || !isWhollyKnown(after)) return true;
  const configured = valueAt(config, path) ?? NULL;
  return !isNull(configured) && same(configured, after);
}

function planRegressions(recorded: DecodedCall, live: DecodedCall, isSameRequest: boolean): Regression[] {
  const action = actionOf(live);
  if (action !== actionOf(recorded)) return changedAction(recorded, live);
  if (!isSameRequest || action === "no-op") return [];
  const { config } = messagesOf(live, "PlanResourceChange").request;
  return changedValues(recorded, live, "planned_state", (change) => isAllowedInPlan(change, config));
}

function schemaVersionOf({ context }: DecodedCall): bigint | undefined {
  return context.schemas.schema("resource", context.typeName)?.version;
}

/** `hadSecrets` says whether the recorded request had masked values, in whose place the live one has other values. */
export function findRegressions(recorded: DecodedCall, live: DecodedCall, hadSecrets: boolean): Regression[] {
  // Computed values are compared only for the same request, since other inputs are expected to give other results.
  const isSameRequest = !hadSecrets && diff(comparable(recorded), comparable(live)).every(isNullVersusEmpty);
  switch (live.call.method.kind) {
    case "PlanResourceChange":
      return planRegressions(recorded, live, isSameRequest);
    case "UpgradeResourceState":
      // An upgrade to a new schema version is meant to change values. If that does harm, the plan will show it.
      if (!isSameRequest || schemaVersionOf(recorded) !== schemaVersionOf(live)) return [];
      return changedValues(recorded, live, "upgraded_state", ({ before }) => isNull(before));
    case "ReadResource":
      // Attributes may have changed outside Terraform. Only whether the object exists is compared.
      return changedValues(recorded, live, "new_state", ({ path }) => path.length > 0);
    case "CallFunction":
      return isSameRequest ? changedValues(recorded, live, "result") : [];
    default:
      return [];
  }
}
