/** Combines the findings of the live calls with a judgement of each recorded fault. */
import { adviceFor } from "../analysis/advice.js";
import { isChange } from "../analysis/digest.js";
import type { DetailNamesByRule, Finding } from "../model/findings.js";
import { capitalise } from "../render/units.js";
import { string, type Value } from "../values/value.js";
import { judgeChange } from "./judge-change.js";
import { judgeError } from "./judge-error.js";
import { fixed, type Judgement, type Run } from "./judgement.js";
import type { UnsentCalls } from "./live-calls.js";
import { findRefusals } from "./refusals.js";

/** A fault in the fixture, and what `verify` found out about it. */
export interface JudgedFault extends Judgement {
  readonly fault: Finding;
}

export interface Outcome {
  /** `failed` if a finding is an error. Otherwise `inconclusive` if something that matters could not be checked. */
  readonly verdict: "passed" | "failed" | "inconclusive";
  /** Their call ids are those of the fixture. A recorded fault that is gone has the rule `fixed`. */
  readonly findings: readonly Finding[];
  /** Every recorded fault. */
  readonly faults: readonly JudgedFault[];
  /** The calls that were not sent, counted by reason. */
  readonly unsent: readonly UnsentCalls[];
}

function fixedNote({ fault, reason }: JudgedFault): Finding {
  const finding: Finding = {
    ...fault,
    rule: "fixed",
    severity: "note",
    title: undefined,
    cause: undefined,
    message: `Fixed, ${reason}. The recorded fault: ${fault.message}`,
    details: { fixed_rule: string(fault.rule) } satisfies Record<DetailNamesByRule["fixed"], Value>,
  };
  return { ...finding, advice: adviceFor({ ...finding, advice: undefined }) };
}

/** An error that is still there has a live finding. A needless change has none, so the recorded one is repeated. */
function findingsFor(judged: JudgedFault): Finding[] {
  const { fault, status, reason } = judged;
  if (status === "fixed") return [fixedNote(judged)];
  if (status === "unchecked" || !isChange(fault)) return [];
  return [{ ...fault, severity: "error", message: `${capitalise(reason)}. The recorded fault: ${fault.message}` }];
}

function judge(fault: Finding, refusal: Finding | undefined, run: Run): Judgement {
  if (isChange(fault)) return judgeChange(fault, run);
  const judgement = judgeError(fault, run);
  if (!refusal || judgement.status === "present") return judgement;
  return fixed(`the configuration is now refused (${refusal.message})`);
}

function verdictOf(findings: readonly Finding[], faults: readonly JudgedFault[], run: Run): Outcome["verdict"] {
  if (findings.some(({ severity }) => severity === "error")) return "failed";
  const hasUnchecked = faults.some(({ status }) => status === "unchecked");
  const wasCutShort = findings.some(({ rule }) => rule === "not-checked");
  const hasCheckedNothing = run.calls.sent.size === 0 && faults.length === 0;
  return hasUnchecked || wasCutShort || hasCheckedNothing ? "inconclusive" : "passed";
}

/** `mask` hides the secrets in a recorded finding. The live findings in `run` are masked already. */
export function outcomeOf(run: Run, mask: (recorded: Finding) => Finding = (recorded) => recorded): Outcome {
  const refusals = findRefusals(run);
  const faults = run.faults.all
    .map((fault): JudgedFault => ({ fault: mask(fault), ...judge(fault, refusals.get(fault)?.[0], run) }))
    // A call may have had no answer only because core was stopped, so an answer now is no fix.
    .filter(({ fault, status }) => fault.rule !== "unfinished-call" || status !== "fixed");
  const accepted = new Set([...refusals.values()].flat());
  const findings = [...run.findings.filter((each) => !accepted.has(each)), ...faults.flatMap(findingsFor)];
  const refusedCalls = new Set([...accepted].flatMap(({ calls }) => calls));
  return { verdict: verdictOf(findings, faults, run), findings, faults, unsent: run.calls.unsent(refusedCalls) };
}
