/**
 * Terraform 0.12 and 0.13 find the recorder through variables, which a `local-exec` command would inherit and pass on
 * to any core that it starts. These versions run that provisioner as a plugin, and prefer a file to the built-in one.
 * So they get a script that puts the user's values back, and then runs the built-in provisioner.
 */
import { homedir } from "node:os";
import type { CoreInvocation } from "../host/wrappers.js";
import { listDirectory } from "../system/files.js";
import { SHEBANG, shellQuote } from "../system/shell.js";
import type { DataFiles } from "../terraform/data-directory.js";
import { legacyPluginDirectories, PLATFORM } from "../terraform/installed.js";
import type { Workspace } from "../terraform/workspace.js";

const PLUGIN_NAME = "terraform-provisioner-local-exec";
const CHANGED_VARIABLES = ["TF_DATA_DIR", "TF_REATTACH_PROVIDERS"];

/** The script, or no file if the user has a plugin of that name, which it must not replace. */
export function localExecScript({ core, env }: CoreInvocation, workspace: Workspace): DataFiles {
  const plugins = legacyPluginDirectories(workspace, core, env.HOME || homedir()).flatMap(listDirectory);
  if (plugins.some((name) => name.startsWith(PLUGIN_NAME))) return {};
  const restores = CHANGED_VARIABLES.map((name) => {
    const value = env[name];
    return value === undefined ? `unset ${name}` : `export ${name}=${shellQuote(value)}`;
  });
  const start = `exec ${shellQuote(core)} internal-plugin provisioner local-exec`;
  return { [`plugins/${PLATFORM}/${PLUGIN_NAME}`]: [SHEBANG, ...restores, start, ""].join("\n") };
}
