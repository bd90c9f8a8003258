/**
 * Divides a resource's calls into rounds. A round is one plan with the refresh before it and the apply after it. That
 * is one command, except where a saved plan is applied by the next, and in `terraform test`, which has many.
 */
import type { StoryStep } from "../model/findings.js";
import type { Call } from "../model/records.js";

export interface Round {
  /** The same for the rounds that several resources had together. */
  readonly key: string;
  readonly calls: Call[];
}

const APPLY_STEPS: readonly (StoryStep | null)[] = ["re-plan", "create", "update", "delete"];

export function isInApply({ step }: Call): boolean {
  return APPLY_STEPS.includes(step);
}

function keyOf({ session, test }: Call): string {
  return JSON.stringify([session, test?.step]);
}

/** `calls` are those of one story, in order. */
export function roundsOf(calls: readonly Call[]): Round[] {
  const rounds: Round[] = [];
  // Upgrades and validations come in both walks, so only the next plan or apply shows which round they are in.
  let waiting: Call[] = [];
  const flush = (key: string): void => {
    const last = rounds.at(-1);
    if (last?.key === key) last.calls.push(...waiting);
    else rounds.push({ key, calls: waiting });
    waiting = [];
  };

  for (const call of calls) {
    waiting.push(call);
    const last = rounds.at(-1);
    const isSavedPlan = last !== undefined && !last.calls.some(isInApply);
    const continuesApply = last?.calls.at(-1)?.session === call.session;
    if (isInApply(call)) flush(last && (isSavedPlan || continuesApply) ? last.key : keyOf(call));
    else if (endsPlanWalk(call)) flush(keyOf(call));
  }
  const lastCall = waiting.at(-1);
  if (lastCall) flush(keyOf(lastCall));
  return rounds;
}

/** A data source or an ephemeral resource has no plan, and is done when it has been read or opened. */
function endsPlanWalk({ step, method }: Call): boolean {
  return step === "plan" || step === "replacement plan" || step === "open" || method.kind === "ReadDataSource";
}
