/** Reads the state and plan files of a core command. They are parsed later, since core may be waiting. */

import { statSync } from "node:fs";
import { resolve } from "node:path";
import { withoutVariables } from "../model/command-line.js";
import type { Snapshot } from "../model/records.js";
import type { SessionDetails } from "../store/writer.js";
import { tryOrLog } from "../system/debug.js";
import { isFile, readBytes } from "../system/files.js";
import type { CoreProgram } from "../terraform/core-version.js";
import { type VariableArguments, variableArguments } from "../terraform/variable-arguments.js";
import type { Workspace } from "../terraform/workspace.js";

export interface CoreFile {
  readonly path: string;
  readonly data: Buffer;
}

/** A core command that the recorder can see. */
export interface ObservedCommand {
  /** How core was started, if its binary is known. */
  readonly program: CoreProgram | undefined;
  readonly workspace: Workspace;
  readonly variables: VariableArguments;
  readonly filesAtStart: readonly CoreFile[];
  /** The path of the file to which core writes its log. */
  readonly coreLog?: string;
  /** Given the files that the command has left, it adds the state if none of them holds that in clear. */
  readonly withPulledState?: (files: readonly CoreFile[]) => Promise<readonly CoreFile[]>;
}

/** A file system may round a file's time down by this much. */
const FILE_TIME_PRECISION_MS = 1000;

/** The saved plan that a command applies. */
function appliedPlanPath({ command, directory }: Workspace): string | undefined {
  const [given] = command.operands;
  return command.subcommand === "apply" && given ? resolve(directory, given) : undefined;
}

/** The plan that a command has saved. One that failed may have left an older file in place, which does not count. */
function savedPlanPath({ command, directory }: Workspace, startedAt: number): string | undefined {
  const given = command.options.get("out");
  if (command.subcommand !== "plan" || !given) return undefined;
  const path = resolve(directory, given);
  const isNew = isFile(path) && statSync(path).mtimeMs >= startedAt - FILE_TIME_PRECISION_MS;
  return isNew ? path : undefined;
}

/** The files that a command starts from, or that it has left. */
export function readCoreFiles(workspace: Workspace, moment: Snapshot["moment"], startedAt: number): CoreFile[] {
  const { state } = workspace;
  const paths =
    moment === "start"
      ? [state?.read, appliedPlanPath(workspace)]
      : [state?.written, savedPlanPath(workspace, startedAt)];
  return paths.flatMap((path) => {
    if (!path || !isFile(path)) return [];
    // Core reports a file that it cannot read, and reading commands say when a session has no state.
    const data = tryOrLog(`read ${path}`, () => readBytes(path));
    return data ? [{ path, data }] : [];
  });
}

/** What a session starts with. Call this before core has had time to change its state. */
export function observeCommand(
  command: readonly string[],
  program: CoreProgram | undefined,
  workspace: Workspace,
  startedAt: number,
): Omit<SessionDetails, "run"> & { readonly observed: ObservedCommand } {
  return {
    command: withoutVariables(command),
    directory: workspace.directory,
    workspace: workspace.name,
    startedAt,
    observed: {
      program,
      workspace,
      variables: variableArguments(command, program?.env ?? process.env),
      filesAtStart: readCoreFiles(workspace, "start", startedAt),
    },
  };
}
