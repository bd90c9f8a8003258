import { statSync } from "node:fs";
import { resolve } from "node:path";
import { attemptAnything } from "../errors.js";
import type { Snapshot } from "../model/records.js";
import { readBytes } from "../system/files.js";
import type { Workspace } from "../terraform/workspace.js";

export interface CoreFile {
  readonly path: string;
  readonly data: Buffer;
}

/** File times can be this much coarser than the clock. */
const CLOCK_SLACK_MS = 1000;

/** The state and plan files that a command starts from, or that it has left. Reading is quick; parsing can wait. */
export function readCoreFiles(
  { command, directory, state }: Workspace,
  moment: Snapshot["moment"],
  startedAt: number,
): CoreFile[] {
  const given =
    moment === "start"
      ? command.subcommand === "apply" && command.operands[0]
      : command.subcommand === "plan" && command.options.get("out");
  const plan = given ? resolve(directory, given) : undefined;
  // A plan that failed leaves an older file in place.
  const isStale =
    moment === "end" &&
    plan !== undefined &&
    (attemptAnything(() => statSync(plan).mtimeMs) ?? 0) < startedAt - CLOCK_SLACK_MS;
  return [moment === "start" ? state?.read : state?.written, isStale ? undefined : plan].flatMap((path) => {
    const data = path && attemptAnything(() => readBytes(path));
    return path && data ? [{ path, data }] : [];
  });
}
