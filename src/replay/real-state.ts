/** Tells whether a command would use real state. Replayed answers describe no real objects, and must not end up there. */
import { join, resolve } from "node:path";
import { TfwireError } from "../errors.js";
import { listDirectory } from "../system/files.js";
import type { Workspace } from "../terraform/workspace.js";
import { declaredRemoteBackend } from "./declared-backend.js";
import type { ProgressFile } from "./progress-file.js";
import { readStateSummary } from "./state-summary.js";

/** These subcommands do not use the configuration's state. `test` keeps a state of its own in memory. */
const STATELESS_SUBCOMMANDS = new Set(["", "validate", "fmt", "version", "get", "test", "login", "logout"]);

/** With these options, the user chooses a state file, so replay cannot put another in its place. */
const STATE_FILE_OPTIONS = ["state", "state-out"];

export function usesState({ command }: Workspace): boolean {
  return !STATELESS_SUBCOMMANDS.has(command.subcommand);
}

function isRealState(path: string, progressFile: ProgressFile): boolean {
  const summary = readStateSummary(path);
  return summary !== undefined && !summary.isEmpty && !progressFile.isReplayedState(summary);
}

/** The files of all workspaces count, since a command such as `workspace delete` can reach any of them. */
function localStateFiles({ state }: Workspace): string[] {
  if (!state) return [];
  const named = listDirectory(state.workspacesDirectory).map((name) => join(state.workspacesDirectory, name));
  return [state.read, state.ofDefaultWorkspace, ...named.map((directory) => join(directory, "terraform.tfstate"))];
}

/** Why the state of this directory is real, in words that can start a sentence. Undefined if it has no real state. */
export async function whyStateIsReal(workspace: Workspace, progressFile: ProgressFile): Promise<string | undefined> {
  const { backend, directory, command } = workspace;
  const remote = backend === "local" ? await declaredRemoteBackend(directory) : backend;
  if (remote) return `the configuration uses the ${remote} backend`;
  if (command.options.has("from-module")) return "the module that `init` will copy may have a backend";
  const hasRealFile = localStateFiles(workspace).some((path) => isRealState(path, progressFile));
  return hasRealFile ? "the directory has state that replay did not write" : undefined;
}

/** Throws if an option of the command leads past any state that replay could supply. */
export function refuseRealTargets({ command, directory }: Workspace, progressFile: ProgressFile): void {
  if (command.options.has("cloud-run")) {
    throw new TfwireError("-cloud-run runs the tests elsewhere, with real providers", "Leave that option out.");
  }
  for (const option of STATE_FILE_OPTIONS) {
    const path = command.options.get(option);
    if (!path || !isRealState(resolve(directory, path), progressFile)) continue;
    throw new TfwireError(
      `-${option}=${path} names state that replay did not write`,
      "Leave that option out, and replay supplies the state that was recorded.",
    );
  }
}
