/** What `export` says about a fixture: what it took, what it left out, and how to replay it. */

import { basename, relative } from "node:path";
import { unique } from "../collections.js";
import { unitDirectory } from "../fixture/directories.js";
import type { Extract } from "../fixture/extract.js";
import { formatIgnoreRule, type IgnoreRule } from "../fixture/ignore-rules.js";
import { commonDirectory } from "../fixture/write.js";
import { parseCoreCommand } from "../model/command-line.js";
import { contentChanges, describeInjections } from "../model/injection.js";
import type { Recording } from "../model/recording.js";
import type { Session } from "../model/records.js";
import { appliesSavedPlan } from "../model/saved-plans.js";
import { sessionVerdict } from "../model/verdict.js";
import { count, firstFew, formatExit, formatSessions } from "../render/units.js";
import { needsStartState } from "../store/start-state.js";
import { shellQuote } from "../system/shell.js";
import { remark } from "./output.js";

/** A suite of acceptance tests has hundreds of sessions. */
const MAX_LISTED = 10;
/** What a recording has in place of the value of a variable. */
const HIDDEN_VALUE = "=…";

function listed(lines: readonly string[]): string {
  return firstFew(lines, MAX_LISTED)
    .map((line) => `\n  ${line}`)
    .join("");
}

/** A command as it can be pasted into a shell. */
export function commandText(command: readonly string[]): string {
  return command.map(shellQuote).join(" ");
}

function commandOf({ command: [program = "", ...args] }: Session): string[] {
  return [basename(program), ...args];
}

/** One line for each session. */
export function sessionList(sessions: readonly Session[], exported?: Extract): string {
  const describe = (session: Session): string => {
    const objectCount = exported?.startState(session.id)?.objects.length ?? 0;
    const start = objectCount > 0 ? `, from a state of ${count(objectCount, "object")}` : "";
    return `${session.id}: ${commandOf(session).join(" ")} (${formatExit(session)}${start})`;
  };
  return listed(sessions.map(describe));
}

/** Undefined if no session that was left out has an error. */
export function leftOutNote(recording: Recording, { sessions }: Extract): string | undefined {
  const others = recording.sessions().filter(({ id }) => !sessions.some((session) => session.id === id));
  const findings = recording.findings({ sessions: others.map(({ id }) => id) });
  const withErrors = new Set(findings.flatMap(({ severity, session }) => (severity === "error" ? [session] : [])));
  const failed = others.filter((session) => withErrors.has(session.id) || sessionVerdict(session) === "failure");
  if (failed.length === 0) return undefined;
  const which = `${formatSessions(failed.map(({ id }) => id))} ${failed.length > 1 ? "have errors and were" : "has an error and was"}`;
  return `${which} left out. Choose with --session, or give --session all:${sessionList(failed)}`;
}

/** The sessions that cannot be replayed from the fixture alone, each with the reason. */
export function replayWarnings(recording: Recording, exported: Extract): string[] {
  const { sessions } = exported;
  const hasEarlier = (session: Session): boolean =>
    sessions.some(({ id, directory }) => id < session.id && directory === session.directory);
  return sessions
    .filter((session) => !hasEarlier(session))
    .flatMap((session) => {
      if (appliesSavedPlan(session))
        return `warning: session ${session.id} applies a plan that was made elsewhere, so its replay needs that file`;
      if (!needsStartState(session) || exported.startState(session.id)) return [];
      const advice = recording.kind === "fixture" ? "" : ". Record it with `tfwire run`, and without --no-pull-state";
      return `warning: the state that session ${session.id} started from was not recorded, so it replays only after the commands that made that state${advice}`;
    });
}

/** Terragrunt runs core in a cache of its own, so its user has to run Terragrunt again. */
function commandsOf(session: Session, root: string): string[][] {
  const [program = "", ...args] = commandOf(session);
  const own = args.filter((argument) => !argument.startsWith("-chdir="));
  const unit = unitDirectory(session.directory);
  const directory = relative(root, unit) || parseCoreCommand(session.command).chdir;
  if (unit !== session.directory)
    return [["terragrunt", "run", ...(directory ? [`--working-dir=${directory}`] : []), "--", ...own]];
  const start = directory ? [program, `-chdir=${directory}`] : [program];
  return [
    [...start, "init"],
    [...start, ...own],
  ];
}

/** `file` is the fixture's path. */
export function replayInstructions({ sessions }: Extract, file: string): string | undefined {
  // A Go test writes its own configurations, and runs its provider in its own process.
  if (sessions.some(({ test }) => test)) return undefined;
  const root = commonDirectory(sessions.map(({ directory }) => unitDirectory(directory)));
  const commands = sessions.flatMap((session) => commandsOf(session, root));
  const lineOf = (command: readonly string[]): string => commandText(["tfwire", "replay", file, "--", ...command]);
  const inits = commands.filter((command) => command.at(-1) === "init");
  const lines = [...unique(inits.map(lineOf)), ...commands.filter((command) => !inits.includes(command)).map(lineOf)];
  const variables = lines.some((line) => line.includes(HIDDEN_VALUE))
    ? ", with the variables' values in place of …"
    : "";
  return `to replay it, run this in a copy of the configuration${variables}:${listed(lines)}`;
}

export function warnOfUnusedRules(rules: readonly IgnoreRule[]): void {
  for (const rule of rules)
    remark(`warning: the ignore rule ${formatIgnoreRule(rule)} matches no value in the fixture`);
}

/** Undefined if every exported call passed untouched. */
export function injectionWarning({ calls }: Extract): string | undefined {
  const touched = calls.filter(({ injections }) => injections);
  if (touched.length === 0) return undefined;
  const lines = touched.map(({ id, injections = [] }) => `call ${id}: ${describeInjections(injections)}`);
  const hasChanges = touched.some(({ injections }) => contentChanges(injections).length > 0);
  const sentences = hasChanges
    ? `changed ${count(touched.length, "call")}. The export has what core saw, which is not what the provider did`
    : `delayed ${count(touched.length, "call")}, whose time is therefore not the provider's`;
  return `warning: tfwire ${sentences}:${listed(lines)}`;
}
