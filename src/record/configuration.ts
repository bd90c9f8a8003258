import type { Configuration } from "../model/configuration.js";
import type { SessionWriter } from "../store/writer.js";
import { runInChild } from "../system/child-task.js";
import type { Workspace } from "../terraform/workspace.js";

/** The end of a session waits for the parser, which needs well under a second for most configurations. */
const TIMEOUT_MS = 10_000;
/** V8 would otherwise optimise the parser's WebAssembly on other threads, which costs more time than it saves. */
const NODE_OPTIONS = ["--liftoff-only"];

/** Stores the resource blocks of a session's configuration. If they cannot be read, the session does without. */
export async function saveConfiguration(workspace: Workspace, session: SessionWriter): Promise<void> {
  const options = { execArgv: NODE_OPTIONS, timeoutMs: TIMEOUT_MS };
  const configuration = await runInChild<Configuration>("configuration-main.js", workspace, options);
  if (configuration) session.configuration(configuration);
}
