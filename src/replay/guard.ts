/** Refuses to replay where the fixture's answers, which describe no real objects, would end up in real state. */
import { TfwireError } from "../errors.js";
import type { Workspace } from "../terraform/workspace.js";
import { declaredBackend } from "./declared-backend.js";
import type { ProgressFile } from "./progress-file.js";
import { readStateSummary } from "./state-summary.js";

const HINT = "Replay in a fresh copy of the configuration with local state, or add --force.";

/** These subcommands do not use the configuration's state. `test` keeps a state of its own in memory. */
const STATELESS_SUBCOMMANDS = new Set(["", "validate", "fmt", "version", "get", "test", "login", "logout"]);

function usesState({ command }: Workspace): boolean {
  if (command.subcommand === "init") return command.options.get("backend") !== "false";
  return !STATELESS_SUBCOMMANDS.has(command.subcommand);
}

/** Throws if the command would use a remote backend, or local state with resources that replay did not write. */
export function checkSafeToReplay(workspace: Workspace, progressFile: ProgressFile): void {
  if (!usesState(workspace)) return;
  const { directory, backend: initialisedBackend, state } = workspace;
  const backends = [initialisedBackend, declaredBackend(directory)];
  const remote = backends.find((name) => name !== undefined && name !== "local");
  if (remote) {
    throw new TfwireError(
      `${directory} uses the ${remote} backend, so replayed answers would be written to real state`,
      HINT,
    );
  }
  if (!state) return;
  for (const path of [state.read, state.written]) {
    const summary = readStateSummary(path);
    if (summary && !summary.isEmpty && !progressFile.isReplayedState(summary)) {
      throw new TfwireError(`${path} holds state that replay did not write`, HINT);
    }
  }
}
