/** The recorder of a standing shim. It is started by the first shim of a core command, and ends after core does. */
import { realpathSync, writeFileSync } from "node:fs";
import { reasonOf } from "../errors.js";
import { CleanUpProcess } from "../host/clean-up.js";
import { ignoreSignals } from "../host/signals.js";
import { ShimServer } from "../shim/server.js";
import { STANDING_SESSION_KEY } from "../shim/wrap-record.js";
import { debug, tryOrLog } from "../system/debug.js";
import { findProgram } from "../system/files.js";
import { commandLineOf, UNKNOWN_EXIT, waitUntilGone } from "../system/processes.js";
import { isCoreProgram, workspaceOf } from "../terraform/workspace.js";
import { observeCommand } from "./core-files.js";
import { Recorder } from "./recorder.js";

/** This process has no stdout or stderr, because holding core's would hang it. There may be a terminal. */
function tell(message: string): void {
  debug(message);
  tryOrLog("write to the terminal", () => writeFileSync("/dev/tty", `tfwire: ${message}\n`));
}

function findCore(pid: number, program: string): string | undefined {
  if (!isCoreProgram(program)) return undefined;
  return tryOrLog("find core's binary", () => realpathSync(`/proc/${pid}/exe`)) ?? findProgram(program, process.env);
}

/** `directory` is the private one that the shim has made. */
export async function recordStandingShims(directory: string, recording: string, corePid: number): Promise<void> {
  // Ctrl-C reaches this process too, and core needs its providers in order to stop cleanly.
  ignoreSignals();
  const command = commandLineOf(corePid);
  // This process inherits core's working directory, to which `-chdir` has already been applied.
  const withoutChdir = command.filter((word) => !/^--?chdir=/.test(word));
  const workspace = workspaceOf(withoutChdir, process.cwd(), process.env);
  const core = findCore(corePid, command[0] ?? "");
  const program = core === undefined ? undefined : { core, cwd: process.cwd(), env: process.env };

  const recorder = await Recorder.start({
    recording,
    tell,
    onWriteFailure: (failure) => tell(`not everything is being recorded: ${failure.message}`),
  });
  const session = recorder.openSession({
    run: null,
    ...observeCommand(command, program, workspace, performance.timeOrigin),
  });
  try {
    const shims = recorder.closeAtEnd(new ShimServer(directory));
    session.closeAtEnd(shims.openSession(STANDING_SESSION_KEY, () => session.hooks));
  } catch (error) {
    session.hooks.emit("trafficMissed", `This command is not recorded: ${reasonOf(error)}.`);
  }
  const cleanUp = new CleanUpProcess(directory);
  cleanUp.start(corePid);

  await waitUntilGone(corePid);
  // Only core's parent can learn its exit status.
  await session.end(UNKNOWN_EXIT);
  await recorder.close();
  await cleanUp.close();
}
