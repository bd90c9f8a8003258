/**
 * Core walks its graph once each to validate, to plan and to apply (`walkValidate`, `walkPlan` and `walkApply`), and
 * launches its providers again for every walk. `PlanResourceChange` is a plan in the plan walk and a re-plan in the
 * apply walk, but nothing on the wire says which walk a launch serves. Core's log does. Without it, this file infers
 * the walk from the launch's calls.
 */
import { groupBy } from "../../collections.js";
import { parseCoreCommand } from "../../model/command-line.js";
import type { Walk } from "../../model/core-log.js";
import type { Session } from "../../model/records.js";
import type { Method } from "../../protocol/methods.js";
import { type CallEntry, isMethod } from "../sources.js";

/** The calls of one launch. */
type LaunchCalls = readonly CallEntry[];

/** One pass of validate, plan and apply. A session has one, except that `terraform test` has one for each run. */
export interface Operation {
  readonly session: Session;
  readonly planWalk: LaunchCalls[];
  readonly applyWalk: LaunchCalls[];
}

const COMMANDS_THAT_NEVER_APPLY = new Set(["plan", "refresh", "import", "validate", "query", "console"]);

function hasCall(launch: LaunchCalls, ...kinds: Method["kind"][]): boolean {
  return launch.some(({ method }) => kinds.includes(method.kind));
}

function plansOrApplies(launch: LaunchCalls): boolean {
  return hasCall(launch, "ConfigureProvider", "PlanResourceChange", "ApplyResourceChange", "ReadResource");
}

function validates(launch: LaunchCalls): boolean {
  return launch.some(({ method }) => method.role === "validate" && method.subject !== "provisioner");
}

function refreshes(launch: LaunchCalls): boolean {
  return hasCall(launch, "ReadResource", "ImportResourceState");
}

/** `isPlanWalkComplete` says whether the plan walk has had all the launches that are expected of it. */
function servesApplyWalk(launch: LaunchCalls, operation: Operation, isPlanWalkComplete: boolean): boolean {
  if (hasCall(launch, "ApplyResourceChange")) return true;
  if (COMMANDS_THAT_NEVER_APPLY.has(parseCoreCommand(operation.session.command).subcommand)) return false;

  const plans = launch.filter((entry) => isMethod(entry, "PlanResourceChange"));
  const plansOnlyDeletes = plans.length > 0 && plans.every(({ facts }) => facts.action === "delete");
  if (plansOnlyDeletes) return false;
  if (operation.applyWalk.length > 0) return true;
  // An apply walk that fails in a re-plan never gets as far as `ApplyResourceChange`.
  return plans.length > 0 && !refreshes(launch) && isPlanWalkComplete;
}

/** Divides a session's launches into operations and walks. Those that only validate or fetch a schema are left out. */
export function operationsOf(
  session: Session,
  entries: readonly CallEntry[],
  walkAt?: (time: number) => Walk | undefined,
): Operation[] {
  // Terraform 0.12 and 0.13 refresh in a walk of their own. There, only launches for managed resources are counted.
  const hasRefreshWalk = /^0\.1[23]\./.test(session.coreVersion ?? "");
  const launchesInOrder = [...groupBy(entries, ({ launch }) => launch)].sort(([a], [b]) => a - b);
  const operations: Operation[] = [];
  let current: Operation | undefined;
  // Each walk launches every provider configuration once, so the plan walk has as many launches as the validate walk.
  let validateLaunches = 0;
  let planLaunches = 0;

  for (const [, launch] of launchesInOrder) {
    if (!plansOrApplies(launch)) {
      if (!validates(launch)) continue;
      // A validate walk ends the operation before it.
      if (current) validateLaunches = 0;
      current = undefined;
      if (!hasRefreshWalk || hasCall(launch, "ValidateResourceConfig")) validateLaunches++;
      continue;
    }

    const firstInWalk = launch.find((entry) => plansOrApplies([entry]));
    const loggedWalk = firstInWalk && (firstInWalk.knownWalk ?? walkAt?.(firstInWalk.startedAt));
    // A plan walk after an apply means that the next run of a test has begun.
    const startsPlan = loggedWalk ? loggedWalk === "plan" : refreshes(launch);
    if (!current || (startsPlan && current.applyWalk.length > 0)) {
      current = { session, planWalk: [], applyWalk: [] };
      operations.push(current);
      planLaunches = 0;
    }
    const isPlanWalkComplete = planLaunches >= validateLaunches;
    if (loggedWalk ? loggedWalk === "apply" : servesApplyWalk(launch, current, isPlanWalkComplete)) {
      current.applyWalk.push(launch);
    } else {
      current.planWalk.push(launch);
      // The refresh walk plans too, for the instances that a larger `count` adds.
      const isPlanWalk = hasCall(launch, "PlanResourceChange") && !refreshes(launch);
      if (!hasRefreshWalk || isPlanWalk) planLaunches++;
    }
  }
  return operations;
}
