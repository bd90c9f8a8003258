/** The recorder that a standing shim starts. It ends when core does. Arguments: its directory, the recording, core's pid. */
import { realpathSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { attemptAnything } from "../errors.js";
import { holdSignals } from "../host/command.js";
import { Janitor } from "../host/janitor.js";
import { readCoreFiles } from "../record/core-files.js";
import { Recorder } from "../record/recorder.js";
import { CoreSession } from "../record/session.js";
import { STANDING_SESSION } from "../shim/wrap-record.js";
import { WriteQueue } from "../store/write-queue.js";
import { findProgram } from "../system/files.js";
import { commandLineOf, isAlive } from "../system/processes.js";
import { now } from "../system/timers.js";
import { isCoreProgram, workspaceOf } from "../terraform/workspace.js";

const CORE_POLL_MS = 10;

function tellUser(message: string): void {
  // Our own streams lead nowhere: holding core's would hang it.
  attemptAnything(() => writeFileSync("/dev/tty", `tfwire: ${message}\n`));
}

const [directory = "", recording = "", pid = ""] = process.argv.slice(2);
const corePid = Number(pid);
const startedAt = performance.timeOrigin;
holdSignals();

const command = commandLineOf(corePid);
const [program = ""] = command;
const core = isCoreProgram(program)
  ? (attemptAnything(() => realpathSync(`/proc/${corePid}/exe`)) ?? findProgram(program, process.env))
  : undefined;
// We inherit core's directory as it is after `-chdir`.
const workspace = workspaceOf(
  command.filter((word) => !/^--?chdir=/.test(word)),
  process.cwd(),
  process.env,
);
const queue = new WriteQueue(recording, (failure) => tellUser(`not everything is being recorded: ${failure.message}`));
const session = new CoreSession(queue, {
  run: null,
  command,
  core,
  workspace,
  files: readCoreFiles(workspace, "start", startedAt),
  startedAt,
});
const recorder = new Recorder(directory);
recorder.open(STANDING_SESSION, session.writer);
const janitor = new Janitor(directory);
janitor.waitFor(corePid);

while (isAlive(corePid)) await sleep(CORE_POLL_MS);
const endedAt = now();
await Promise.all([session.end({ exitCode: null, signal: null }, endedAt), recorder.finish(session.writer)]);
recorder.close();
await sleep(1);
await queue.close();
await janitor.close();
