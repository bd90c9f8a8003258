/** Replays one core command: gives it its state, serves its providers, and saves its progress. */

import { mkdirSync } from "node:fs";
import { groupBy, unique } from "../collections.js";
import { attempt, TfwireError } from "../errors.js";
import { isTestSession } from "../fixture/commands.js";
import type { Fixture } from "../fixture/read.js";
import type { CoreInvocation, OpenSession } from "../host/wrappers.js";
import { optionValues, withEnvironmentArguments } from "../model/command-line.js";
import type { Call, Exit } from "../model/records.js";
import { sessionVerdict } from "../model/verdict.js";
import { observeCommand } from "../record/core-files.js";
import { coreLogVariables, createCoreLog } from "../record/core-log-file.js";
import type { SessionStart } from "../record/session.js";
import { tryOrLog } from "../system/debug.js";
import type { Environment } from "../system/files.js";
import { now } from "../system/timers.js";
import { readModules } from "../terraform/configuration.js";
import { readLocks } from "../terraform/installed.js";
import { variableArguments } from "../terraform/variable-arguments.js";
import { type Workspace, workspaceOf } from "../terraform/workspace.js";
import { positionAfter } from "./choose-session.js";
import { CorePosition } from "./core-position.js";
import { LiveConfiguration } from "./live-configuration.js";
import { protectLockFile } from "./lock-file.js";
import { missingTypes, versionProblems } from "./outdated.js";
import type { ProgressFile } from "./progress-file.js";
import { installProvisionerScripts } from "./provisioner-scripts.js";
import { refuseRealTargets, usesState } from "./real-state.js";
import { isReal, redirectProviders } from "./redirect-providers.js";
import type { ReplayOptions, ReplayReport } from "./report.js";
import { NO_PROGRESS, type ReplayProgress, Responder } from "./responder.js";
import { ReplayServers } from "./servers.js";
import { StateSetup } from "./state-setup.js";

/** What the commands of one replay share. */
export interface ReplayContext {
  /** The fixture as if it had been recorded in a directory. */
  fixtureIn(directory: string): Fixture;
  readonly options: ReplayOptions;
  readonly progressFile: ProgressFile;
  readonly report: ReplayReport;
}

function isApply({ method }: Call): boolean {
  return method.kind === "ApplyResourceChange";
}

/** To go to the start of a session is to treat the calls of the earlier ones as used. */
function startingProgress(fixture: Fixture, setup: StateSetup | undefined): ReplayProgress {
  const restartAt = setup?.choice.restartAt;
  if (!setup || restartAt === undefined) return setup?.savedProgress ?? NO_PROGRESS;
  const earlier = new Set(setup.sessions.slice(0, restartAt).map(({ id }) => id));
  return { ...NO_PROGRESS, used: fixture.calls.flatMap(({ call }) => (earlier.has(call.session) ? [call.id] : [])) };
}

/** The sessions whose calls are tried first. */
function preferredSessions(fixture: Fixture, workspace: Workspace, setup: StateSetup | undefined): number[] {
  if (!setup)
    return workspace.command.subcommand === "test" ? fixture.sessions.filter(isTestSession).map(({ id }) => id) : [];
  const played = setup.sessions[setup.choice.played ?? -1];
  return (played ? [played] : setup.sessions).map(({ id }) => id);
}

/** Core's log slows core down, so it is asked for only if the requests themselves may not say enough. */
function needsLog({ fixture, siblingTypes }: Responder, { command }: Workspace): boolean {
  const hasSiblings = siblingTypes.size > 0;
  if (command.subcommand !== "test") return hasSiblings && ["apply", "destroy"].includes(command.subcommand);
  return hasSiblings || unique(fixture.calls.flatMap(({ call }) => call.test?.name ?? [])).length > 1;
}

function saveProgress({ progressFile }: ReplayContext, setup: StateSetup, servers: ReplayServers): void {
  const { fixture, progress } = servers.responder;
  const used = new Set(progress.used);
  const applies = groupBy(fixture.calls.map(({ call }) => call).filter(isApply), ({ session }) => session);
  const applied = setup.sessions.findLastIndex(({ id }) => applies.get(id)?.every((call) => used.has(call.id)));
  const hasStrayed = servers.unmatched.length > 0 || servers.hasChangedCalls;
  const position = positionAfter(setup.savedProgress?.position, setup.choice, applied, hasStrayed);
  progressFile.saveProgress(setup.place, { ...progress, position });
}

/** Core reports a configuration or a lock file that it cannot read, so here that only means that nothing is found. */
function checkUpToDate(
  { options, report }: ReplayContext,
  workspace: Workspace,
  servers: ReplayServers,
  hasFailed: boolean,
): void {
  if (!servers.wasContacted) return;
  const { fixture, usedLaunches } = servers.responder;
  const modules = attempt([TfwireError], () => readModules(workspace)) ?? [];
  const locks = attempt([TfwireError], () => readLocks(workspace.directory)) ?? new Map();
  for (const problem of versionProblems(usedLaunches, locks, modules)) report.versionProblems.add(problem);
  const replayed = servers.plugins.filter((plugin) => !isReal(plugin, options.real));
  for (const type of hasFailed ? missingTypes(fixture, modules, replayed) : []) report.missingTypes.add(type);
}

/** What a recording of the command starts with. `workspace` is the one with the scratch state. */
function sessionStartOf(
  invocation: CoreInvocation,
  workspace: Workspace,
  coreLog: string | undefined,
): Omit<SessionStart, "run"> {
  const { observed, ...details } = observeCommand(invocation.command, invocation, workspace, now());
  return { ...details, observed: { ...observed, coreLog } };
}

interface PreparedCommand {
  readonly invocation: CoreInvocation;
  readonly directory: string;
  readonly fixture: Fixture;
  /** Undefined for a command that uses no state. */
  readonly setup: StateSetup | undefined;
  /** The workspace before `setup` changed anything. */
  readonly given: Workspace;
}

/** Starts the servers that answer core, and returns how to run core against them. */
async function serveCommand(prepared: PreparedCommand, context: ReplayContext): Promise<OpenSession> {
  const { invocation, directory, fixture, setup, given } = prepared;
  const { options, report } = context;
  const { command, env } = setup ?? invocation;
  const workspace = setup?.workspace ?? given;
  const { subcommand } = workspace.command;
  const responder = new Responder(fixture, options.ignore, startingProgress(fixture, setup));
  responder.preferSessions(preferredSessions(fixture, workspace, setup));
  const needsPosition = needsLog(responder, workspace);
  const wantsLog = needsPosition || options.interception !== undefined;
  const log = wantsLog
    ? tryOrLog("create core's log", () => createCoreLog({ directory, key: "replay" }, env))
    : undefined;
  const servers = new ReplayServers(responder, directory, {
    reveal: options.reveal,
    intercepted: options.interception?.command(sessionStartOf(invocation, workspace, log), directory),
    position: needsPosition && log !== undefined ? new CorePosition(log) : undefined,
    configuration: new LiveConfiguration({ workspace, variables: variableArguments(command, env) }),
  });
  // The scripts come first, so that they are in the substitute data directory that 0.13 gets.
  const removeProvisionerScripts = await installProvisionerScripts(workspace, servers);
  const variables: Environment = await redirectProviders(servers, workspace, { ...invocation, env }, options.real);
  const restoreLockFile = subcommand === "init" ? protectLockFile(workspace, options.real) : undefined;
  if (subcommand === "test") report.addTestRun(optionValues(withEnvironmentArguments(command, env), "filter"));

  const end = async (exit: Exit): Promise<void> => {
    const hasSucceeded = sessionVerdict({ command: withEnvironmentArguments(command, env), ...exit }) === "success";
    removeProvisionerScripts();
    restoreLockFile?.();
    await servers.close(exit);
    report.addServers(servers);
    setup?.finish(hasSucceeded);
    if (setup && subcommand !== "init") saveProgress(context, setup, servers);
    checkUpToDate(context, workspace, servers, !hasSucceeded);
  };
  return { env: { ...env, ...variables, ...coreLogVariables(log) }, args: command.slice(1), end };
}

/** `directory` is where this command's private files go. It throws if the command must not run. */
export async function beginCommand(
  invocation: CoreInvocation,
  directory: string,
  context: ReplayContext,
): Promise<OpenSession> {
  const { options, progressFile } = context;
  const given = workspaceOf([invocation.core, ...invocation.command.slice(1)], invocation.cwd, invocation.env);
  if (!options.force) refuseRealTargets(given, progressFile);
  mkdirSync(directory);
  const fixture = context.fixtureIn(given.directory);
  const setup = usesState(given)
    ? new StateSetup(invocation, { ...options, fixture, progressFile, directory })
    : undefined;
  try {
    await setup?.prepare();
    return await serveCommand({ invocation, directory, fixture, setup, given }, context);
  } catch (error) {
    setup?.abandon();
    throw error;
  }
}
