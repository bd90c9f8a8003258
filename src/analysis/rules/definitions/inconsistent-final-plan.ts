import type { Observation } from "../../../model/findings.js";
import { messagesOf, requestOf } from "../../../protocol/messages.js";
import { subjectBlock } from "../../../protocol/slots.js";
import { same } from "../../../values/equality.js";
import { formatPath, isWithin } from "../../../values/path.js";
import { isNull, list, NULL, number, object, string } from "../../../values/value.js";
import { actionOf } from "../action.js";
import { checkCompatible } from "../compatibility.js";
import { isDeferredOnlyInApply } from "../late-deferral.js";
import { type Mismatch, problemOf, type Wording } from "../mismatch.js";
import { type DetailedProblem, defineRule, type PlanAndReplan } from "../rule.js";

const DETAILS = {
  planned_action: "the action of the approved plan, if the action changed",
  replanned_action: "the action of the re-plan, if the action changed",
  changed_config: "the paths at which the configuration changed between the two plans",
  upstream: "the `resource`, `path` and `call` of an inconsistent result that changed the configuration, if one did",
};

type FinalPlanProblem = DetailedProblem<keyof typeof DETAILS>;

const WORDING: Wording = {
  expectedLabel: "planned",
  actualLabel: "re-planned",
  when: "between the plan and the re-plan during apply",
};

export const inconsistentFinalPlan = defineRule({
  name: "inconsistent-final-plan",
  revision: 2,
  severity: "error",
  title: "Provider produced inconsistent final plan",
  imitates: ["objchange.AssertObjectCompatible", "terraform.NodeApplyableResourceInstance.checkPlannedChange"],
  documentation:
    "The plan made during apply contradicts the approved plan. If the configuration changed too, the blame is `input`. It is a note if `ignore_changes` hides the change in a resource of the legacy SDK.",
  details: DETAILS,
  checks: {
    replan(plans, report) {
      // Terraform stops at that, before it compares the two. The rule unexpected-deferral reports it.
      if (isDeferredOnlyInApply(plans)) return;
      const problems = comparePlans(plans);
      if (problems.length === 0) return;
      if (isHiddenByIgnoreChanges(plans)) {
        for (const problem of problems) report(asIgnored(problem));
        return;
      }
      const configChanges = compareConfigs(plans);
      if (configChanges.length === 0) {
        problems.forEach(report);
        return;
      }
      const upstream = findUpstream(plans, configChanges);
      for (const problem of problems) {
        const ofInput = blameConfig(problem, configChanges);
        report(upstream ? withUpstream(ofInput, upstream) : ofInput);
      }
    },
  },
});

function comparePlans({ plan, replan }: PlanAndReplan): FinalPlanProblem[] {
  const planned = messagesOf(plan, "PlanResourceChange").response.planned_state;
  const replanned = messagesOf(replan, "PlanResourceChange").response.planned_state;
  if (planned.kind === "undecodable" || replanned.kind === "undecodable") return [];
  const mismatches = checkCompatible(planned, replanned, subjectBlock(replan.context));
  const problems = mismatches.map((mismatch) => problemOf(mismatch, WORDING));

  const plannedAction = actionOf(plan);
  const replannedAction = actionOf(replan);
  // Once its unknown values are known, an update may turn out to change nothing.
  const becameNoOp = plannedAction === "update" && replannedAction === "no-op";
  if (plannedAction === replannedAction || becameNoOp) return problems;
  const changedAction: FinalPlanProblem = {
    message: `The action was planned as ${plannedAction}, and re-planned as ${replannedAction}.`,
    path: [],
    details: { planned_action: string(plannedAction), replanned_action: string(replannedAction) },
  };
  return [changedAction, ...problems];
}

/**
 * For the legacy SDK, core puts the prior value of each attribute in `ignore_changes` back into the plan before it
 * compares. No call says which attributes those are, but if core went on, they cover all that changed.
 */
function isHiddenByIgnoreChanges({ replan, wentOn }: PlanAndReplan): boolean {
  const { request, response } = messagesOf(replan, "PlanResourceChange");
  return response.legacy_type_system && !isNull(request.prior_state) && wentOn();
}

function asIgnored(problem: FinalPlanProblem): FinalPlanProblem {
  const reason = "Core went on, as it does if ignore_changes covers the change and the resource uses the legacy SDK.";
  return { ...problem, severity: "note", title: null, refusedBy: undefined, message: `${problem.message} ${reason}` };
}

/** Where the re-plan's configuration contradicts the plan's. An unknown that became known is no contradiction. */
function compareConfigs({ plan, replan }: PlanAndReplan): Mismatch[] {
  return checkCompatible(requestOf(plan).config, requestOf(replan).config, subjectBlock(replan.context));
}

function blameConfig(problem: FinalPlanProblem, configChanges: readonly Mismatch[]): FinalPlanProblem {
  const paths = configChanges.map(({ path }) => formatPath(path));
  const isAtSamePath = configChanges.some(({ path }) => isWithin(problem.path ?? [], path));
  const reason = isAtSamePath ? "So did its configuration" : `The configuration of ${paths.join(", ")} changed too`;
  return {
    ...problem,
    blame: "input",
    message: `${problem.message} ${reason}, so the provider is not at fault.`,
    details: { ...problem.details, changed_config: list(paths.map(string)) },
  };
}

/** An attribute of another resource whose applied value differed from its planned one. */
interface Upstream {
  readonly resource: string;
  readonly path: string;
  readonly call: number;
}

/** The latest inconsistent result between the two plans that explains a change in the configuration. */
function findUpstream({ foundBetween }: PlanAndReplan, configChanges: readonly Mismatch[]): Upstream | undefined {
  const cause = foundBetween().findLast(
    ({ observation }) =>
      observation.rule === "inconsistent-result" && configChanges.some((change) => explains(observation, change)),
  );
  if (!cause) return undefined;
  return { resource: cause.resource, path: formatPath(cause.observation.path ?? []), call: cause.call };
}

/** Whether the configuration changed just as a result did, either as a whole value or as part of a string. */
function explains(result: Observation, { expected: before = NULL, actual: after = NULL }: Mismatch): boolean {
  const planned = result.expected?.value ?? NULL;
  const applied = result.actual?.value ?? NULL;
  if (same(planned, before) && same(applied, after)) return true;
  if (before.kind !== "string" || after.kind !== "string") return false;
  if (!("value" in planned) || !("value" in applied) || planned.value === "") return false;
  return before.value.replaceAll(String(planned.value), () => String(applied.value)) === after.value;
}

function withUpstream(problem: FinalPlanProblem, { resource, path, call }: Upstream): FinalPlanProblem {
  const upstream = object({ resource: string(resource), path: string(path), call: number(call) });
  return {
    ...problem,
    message: `${problem.message} The value comes from ${resource}${path}, whose apply (call ${call}) did not match its plan.`,
    details: { ...problem.details, upstream },
  };
}
