/** What core does with a plan, which is not always what the provider has asked for. */
import { responseOf } from "../../protocol/messages.js";
import { isWithin, type Path } from "../../values/path.js";
import { isReplacement } from "../addresses/settled-changes.js";
import type { Instances } from "../causes/instances.js";
import { tryParsePath } from "../rules/problems.js";
import { type CallEntry, isMethod } from "../sources.js";
import { followingCall, type PlanHistory } from "./history.js";

/**
 * `replace` is forced by a value. `replace as asked` is core's own decision, after the provider has planned to keep the
 * object, and `replace tainted` comes without such a plan. `create again` follows a read that found nothing.
 */
export type ChangeAction = "update" | "replace" | "replace as asked" | "replace tainted" | "create again";

/** Core's name for the action that it settled on, if its log and a certain address show that. */
export function settledActionOf(plan: CallEntry, instances: Instances): string | undefined {
  if (!instances.hasCertainAddress(plan)) return undefined;
  return instances
    .evidenceOf(plan.session)
    .changesAt(plan.startedAt)
    ?.actions.get(instances.addressOf(plan) ?? "");
}

function usesLegacySdk({ id }: CallEntry, { sources }: Instances): boolean {
  return responseOf(sources.decode(id)).legacy_type_system;
}

/**
 * For the legacy SDK, core puts the prior value of each path in `ignore_changes` back after the provider has planned.
 * Returns a test of whether that happens to a path.
 */
export function ignoredBy(plan: CallEntry, instances: Instances): (path: Path) => boolean {
  const written = instances.blockOf(plan)?.lifecycle.ignore_changes;
  if (written === undefined || !usesLegacySdk(plan, instances)) return () => false;
  if (written === "all") return () => true;
  const names = written.slice(1, -1).split(",");
  const ignored = names.flatMap((name) => {
    const path = tryParsePath(name.trim().replace(/^"(.*)"$/, "$1"));
    return path?.length ? [path] : [];
  });
  return (path) => ignored.some((prefix) => isWithin(path, prefix));
}

/** Before it plans to destroy, core makes an ordinary plan only to refresh the state. */
function isPartOfDestroy({ plan }: PlanHistory, next: PlanHistory | undefined, instances: Instances): boolean {
  if (next?.plan.facts.action !== "delete" || next.plan.launch === plan.launch) return false;
  const hasReadAgain = next.refresh.some((entry) => isMethod(entry, "ReadResource"));
  // `terraform test` cleans up without a refresh, right after a run block that may only have planned.
  const testRunOf = (entry: CallEntry): unknown => instances.evidenceOf(entry.session).testRunOf(entry)?.step;
  const isSameRun = testRunOf(next.plan) === testRunOf(plan);
  return !hasReadAgain && isSameRun && instances.planWalkOf(next.plan) === instances.planWalkOf(plan);
}

/** Core follows a replacement with a plan for the new object. Without one, `ignore_changes` has undone it. */
function wasReplacementUndone({ plan }: PlanHistory, instances: Instances): boolean {
  const hasEnded = instances.launchOf(plan).endedAt !== null;
  return hasEnded && usesLegacySdk(plan, instances) && instances.lastCreationPlanLike(plan) < plan.id;
}

/** Undefined if core does nothing, creates an object for the first time, or deletes one. */
export function changeActionOf(
  history: PlanHistory,
  next: PlanHistory | undefined,
  instances: Instances,
): ChangeAction | undefined {
  const { plan, refresh } = history;
  const { action } = plan.facts;
  const settled = settledActionOf(plan, instances);
  if (action === "delete" || settled === "NoOp" || isPartOfDestroy(history, next, instances)) return undefined;

  if (action === "create") {
    const lastRefresh = refresh.at(-1);
    if (!lastRefresh) return undefined;
    if (!lastRefresh.facts.to) return "create again";
    return settled === undefined || isReplacement(settled) ? "replace tainted" : undefined;
  }
  if (action === "replace") {
    if (settled === "Update") return "update";
    return settled === undefined && wasReplacementUndone(history, instances) ? undefined : "replace";
  }
  if (isReplacement(settled) || followingCall(history, "replacement plan")) return "replace as asked";
  return action === "update" ? "update" : undefined;
}
