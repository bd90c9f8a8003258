/** Judges a recorded perpetual diff, replacement or other change that is or may be needless. */
import { actionOf, forcingPaths } from "../analysis/rules/action.js";
import { chainOf } from "../model/cause.js";
import type { Finding } from "../model/findings.js";
import { type Call, type DecodedCall, hasSucceeded } from "../model/records.js";
import { requestOf, responseOf } from "../protocol/messages.js";
import {
  differsAt,
  doubtAboutFix,
  fixed,
  type Judgement,
  overlaps,
  present,
  type Run,
  unchecked,
} from "./judgement.js";
import { isWrite } from "./recorded-calls.js";
import { isNeedlessChange } from "./recorded-faults.js";
import { ACTION_NAMES } from "./regressions.js";

const NO_APPLY = "only an apply, a read and a plan show whether it comes back, and the fixture has no apply before it";

/** Whether a change comes from the state that the plan started with. Any other may come back after each apply. */
function happensOnce(fault: Finding, plan: Call, { recorded, faults }: Run): boolean {
  if (fault.rule === "perpetual-diff") return false;
  if (faults.needsRecordedObject(fault)) return true;
  if (chainOf(fault.cause).some(({ kind }) => kind === "import" || kind === "move")) return true;
  const wasApplied = recorded.before(plan).some(({ call }) => isWrite(call));
  return isNeedlessChange(fault) && !wasApplied && fault.call === plan.id;
}

/** Whether a live plan changes the value that the recorded one changed. */
function hasChange({ path = [] }: Finding, plan: DecodedCall): boolean {
  const action = actionOf(plan);
  if (path.length === 0) return action !== "no-op";
  return action !== "create" && differsAt(path, requestOf(plan).prior_state, responseOf(plan).planned_state);
}

function stillPlanned(fault: Finding, plan: DecodedCall): Judgement {
  const reason = `the build still plans ${ACTION_NAMES[actionOf(plan)]}`;
  if (isNeedlessChange(fault)) return present(reason);
  return unchecked(`${reason}, but the fixture does not show whether that is needless: record an apply and a plan`);
}

/** The change is gone if the plan is empty, or if a replacement has become an update in place. */
function judgeOneOff(fault: Finding, plan: DecodedCall): Judgement {
  const action = actionOf(plan);
  const { path = [] } = fault;
  const isReplacement = fault.rule === "replacement";
  const isSame = isReplacement ? forcingPaths(plan).some((each) => overlaps(each, path)) : hasChange(fault, plan);
  if (isSame) return stillPlanned(fault, plan);
  if (action === "no-op") return fixed("the plan is now empty");
  if (action === "update" && isReplacement) return fixed("the plan is now an update in place");
  return unchecked(`the build plans ${ACTION_NAMES[action]} for another reason`);
}

function judgePerpetual(fault: Finding, plan: DecodedCall): Judgement {
  const action = actionOf(plan);
  if (action === "no-op") return fixed("the plan after an apply and a read is now empty");
  if (hasChange(fault, plan)) return stillPlanned(fault, plan);
  return unchecked(`the build plans ${ACTION_NAMES[action]} for another reason`);
}

/** The calls that showed a change that happens once, with the one that its cause names. */
function callsOfOneOff(fault: Finding, plan: Call, { recorded, faults }: Run): Call[] {
  const causes = chainOf(fault.cause).filter(({ kind }) => kind === "import" || kind === "move");
  const ids = [...fault.calls, ...causes.map(({ call }) => call)];
  const earlier = recorded.before(plan).map(({ call }) => call);
  // The object that an earlier version wrote is used as it was recorded.
  const isRecordedWrite = (call: Call): boolean => isWrite(call) && faults.needsRecordedObject(fault);
  return [...earlier.filter((call) => ids.includes(call.id) && !isRecordedWrite(call)), plan];
}

/** The last apply before a plan, the last read after that, and the plan. Or why the fixture does not have them. */
function callsOfPerpetual(plan: Call, { recorded, calls }: Run): Call[] | string {
  const earlier = recorded.before(plan).map(({ call }) => call);
  // The build needs no second apply if its plan after the first one was empty.
  const write = earlier.findLast((call) => isWrite(call) && calls.skipped.get(call.id)?.reason !== "needless");
  if (!write) return NO_APPLY;
  const read = earlier.findLast(({ id, step }) => step === "read" && id > write.id);
  return read ? [write, read, plan] : "the fixture has no read between the apply and the plan";
}

export function judgeChange(fault: Finding, run: Run): Judgement {
  const plan = run.faults.lastCallOf(fault)?.call;
  if (!plan) return unchecked("the fixture does not have its plan");
  const isOneOff = happensOnce(fault, plan, run);
  const needed = isOneOff ? callsOfOneOff(fault, plan, run) : callsOfPerpetual(plan, run);
  if (typeof needed === "string") return unchecked(needed);
  const whyUnanswered = run.calls.whyUnanswered(needed);
  const live = run.calls.answerTo(plan);
  if (whyUnanswered) return unchecked(whyUnanswered);
  if (!live || !hasSucceeded(live.call)) return unchecked("the plan now fails");

  const judgement = isOneOff ? judgeOneOff(fault, live) : judgePerpetual(fault, live);
  if (judgement.status !== "fixed") return judgement;
  const hasError = run.findings.some(({ severity, calls }) => severity === "error" && calls.includes(plan.id));
  const doubt = hasError ? "the plan now fails" : doubtAboutFix(fault, plan, run);
  return doubt ? unchecked(doubt) : judgement;
}
