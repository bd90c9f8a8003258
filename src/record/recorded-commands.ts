import type { Workspace } from "../terraform/workspace.js";

/** `init` must install the real providers, and the others never start one. */
const UNRECORDED_SUBCOMMANDS = new Set([
  "",
  "init",
  "get",
  "fmt",
  "version",
  "login",
  "logout",
  "output",
  "workspace",
  "env",
  "force-unlock",
  "modules",
  "metadata",
  "internal-plugin",
]);

/** Whether a core command gets a session under `run`. */
export function isRecordedCommand({ command: { subcommand, options, operands } }: Workspace): boolean {
  if (["help", "h", "version", "v"].some((name) => options.has(name))) return false;
  return subcommand === "providers" ? operands[0] === "schema" : !UNRECORDED_SUBCOMMANDS.has(subcommand);
}
