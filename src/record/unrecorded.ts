/** `tfwire run` when it has no private directory, as on a full `/tmp`. The command runs as it would without tfwire. */
import { startCommand } from "../host/command.js";
import { findCore } from "../host/supervise.js";
import { withoutVariables } from "../model/command-line.js";
import { logFailure } from "../system/debug.js";
import { now } from "../system/timers.js";
import { workspaceOf } from "../terraform/workspace.js";
import { isRecordedCommand } from "./recorded-commands.js";
import { NOTHING_RECORDED, type RunOptions, type RunResult } from "./run-options.js";

/** `gap` says why. It is stored with an empty session, so that no reader takes an earlier run for this one. */
export async function runUnrecorded(options: RunOptions, runId: string, gap: string): Promise<RunResult> {
  const { command, recording, stdio, onStart, warn } = options;
  const [program = "", ...args] = command;
  const core = findCore(program);
  const workspace = workspaceOf(core ? [core, ...args] : [], process.cwd(), process.env);
  const losesCalls = !core || isRecordedCommand(workspace);
  if (losesCalls) warn(gap);

  const startedAt = now();
  const { child, exited } = startCommand(command, process.env, stdio);
  onStart?.(child);
  const exit = await exited;
  if (!losesCalls) return { ...NOTHING_RECORDED, hasRunCore: true, exit };

  const saveGap = async (): Promise<RunResult> => {
    const { Recorder } = await import("./run-recorder.js");
    const recorder = await Recorder.start({ recording, tell: warn });
    // Only core's arguments are known well enough to hide the secrets in them.
    const shown = core ? withoutVariables(command) : [program];
    const { directory, name } = workspace;
    const session = recorder.openSession({ run: runId, command: shown, directory, workspace: name, startedAt });
    session.writer.markGap(gap);
    await session.end(exit);
    return { ...NOTHING_RECORDED, ...(await recorder.close()), hasGap: true, exit };
  };
  return (await saveGap().catch(logFailure("store the gap"))) ?? { ...NOTHING_RECORDED, hasGap: true, exit };
}
