/**
 * The pauses in which core was probably waiting for the user. A recording does not hold the prompts themselves. So a
 * pause counts if the command could ask something at that point, and neither core nor a provider showed any activity.
 */
import { parseCoreCommand } from "../model/command-line.js";
import { type CoreLog, factsOfKind } from "../model/core-log.js";
import type { Call, Session } from "../model/records.js";
import { isSwitchedOff, sessionVerdict } from "../model/verdict.js";

export interface Interval {
  readonly startedAt: number;
  readonly endedAt: number | null;
}

/** What is known about the course of one session. */
export interface Activity {
  readonly session: Session;
  /** When the session ended or, if that is not known, the last time that anything happened in it. */
  readonly end: number;
  /** Without go-plugin's own. */
  readonly calls: readonly Call[];
  /** For each launch, the time from its start to its handshake. */
  readonly startUps: readonly Interval[];
  readonly log: CoreLog | undefined;
}

export interface PromptTimes {
  /** The pause before the plan, where core asks for variables. Core also loads the configuration and the state there. */
  readonly variablesMs: number;
  /** The pause after the plan, where core asks for approval. Core also prints the plan there. */
  readonly approvalMs: number;
}

/** A person needs this long to read a question and answer it. A shorter pause is counted as core's work. */
const MIN_PROMPT_MS = 1000;

const ASK_FOR_VARIABLES = new Set(["plan", "apply", "destroy", "refresh", "import"]);
const ASK_FOR_APPROVAL = new Set(["apply", "destroy"]);

/** Which questions a command line leaves core free to ask. */
function possiblePrompts(command: readonly string[]): { variables: boolean; approval: boolean } {
  const { subcommand, options, operands } = parseCoreCommand(command);
  const isOn = (name: string): boolean => options.has(name) && !isSwitchedOff(options.get(name));
  const appliesSavedPlan = subcommand === "apply" && operands.length > 0;
  const canAsk = !appliesSavedPlan && !isOn("json") && !isSwitchedOff(options.get("input"));
  return {
    variables: canAsk && ASK_FOR_VARIABLES.has(subcommand),
    approval: canAsk && ASK_FOR_APPROVAL.has(subcommand) && !isOn("auto-approve"),
  };
}

/** The longest time between `from` and `to` in which nothing happened, or 0 if that is too short for a prompt. */
function longestPause({ calls, startUps, log, end }: Activity, from: number, to: number): number {
  const facts = (log?.facts ?? []).map(({ at }) => ({ startedAt: at, endedAt: at }));
  const events = [...calls, ...startUps, ...facts].sort((a, b) => a.startedAt - b.startedAt);
  let longestMs = 0;
  let quietSince = from;
  for (const { startedAt, endedAt } of events) {
    if (startedAt >= to) break;
    longestMs = Math.max(longestMs, startedAt - quietSince);
    quietSince = Math.max(quietSince, endedAt ?? end);
  }
  longestMs = Math.max(longestMs, to - quietSince);
  return longestMs >= MIN_PROMPT_MS ? longestMs : 0;
}

/** Core asks for variables before it starts a walk or a provider. A later pause is work, such as reading a large schema. */
function variablesPause(activity: Activity): number {
  const { session, startUps, log, end } = activity;
  const starts = [factsOfKind(log, "walk")[0]?.at, startUps[0]?.startedAt].filter((at) => at !== undefined);
  const firstWork = starts.length > 0 ? Math.min(...starts) : undefined;
  // A command that is interrupted at the prompt fails before it has done any work.
  const until = firstWork ?? (sessionVerdict(session) === "failure" ? end : undefined);
  return until === undefined ? 0 : longestPause(activity, session.startedAt, until);
}

/** Core asks for approval after the plan. If it gets none, no apply follows, and the pause ends with the session. */
function approvalPause(activity: Activity): number {
  const { calls, log, end } = activity;
  const walks = factsOfKind(log, "walk");
  if (walks.length === 0) {
    // A fixture and an old core have no log, so the calls have to show where the plan and the apply are.
    const configured = calls.find(({ method }) => method.role === "configure");
    const applied = calls.find(({ method }) => method.kind === "ApplyResourceChange");
    return configured ? longestPause(activity, configured.startedAt, applied?.startedAt ?? end) : 0;
  }
  if (!walks.some(({ walk }) => walk === "plan")) return 0;
  const applyAt = walks.find(({ walk }) => walk === "apply")?.at ?? end;
  const lastOfPlan = factsOfKind(log, "walk", "end").findLast(({ at }) => at < applyAt);
  return lastOfPlan ? longestPause(activity, lastOfPlan.at, applyAt) : 0;
}

export function promptTimesOf(activity: Activity): PromptTimes {
  const { command, gap } = activity.session;
  // In a session with a gap, a pause may be the work of a provider that was not recorded.
  if (gap) return { variablesMs: 0, approvalMs: 0 };
  const { variables, approval } = possiblePrompts(command);
  return { variablesMs: variables ? variablesPause(activity) : 0, approvalMs: approval ? approvalPause(activity) : 0 };
}
