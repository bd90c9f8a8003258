/**
 * Core cannot reattach to a provisioner, and always launches one itself. So replay puts a script for each recorded
 * provisioner where core looks for plugins. The script runs bin/provisioner-main.ts, which connects to replay's server.
 */
import { mkdirSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { tryOrLog } from "../system/debug.js";
import { helperCommand, shellQuote } from "../system/shell.js";
import { PLATFORM } from "../terraform/installed.js";
import { isProvisioner, providerType } from "../terraform/provider-address.js";
import type { Workspace } from "../terraform/workspace.js";
import type { ReplayServers } from "./servers.js";

/** Of several plugins with one name, core takes the highest version (`Meta.provisionerFactories`). */
const SCRIPT_VERSION = "9999.0.0";

function scriptName(provisioner: string): string {
  // The name comes from the fixture, and must not be able to lead out of the directory.
  const name = providerType(provisioner).replace(/[^\w-]/g, "");
  return `terraform-provisioner-${name}_v${SCRIPT_VERSION}`;
}

/** Removes `directory` and its parents up to and including `top`, except those that have other files by now. */
function removeEmptyDirectories(directory: string, top: string): void {
  for (let path = directory; path.startsWith(top); path = dirname(path)) {
    tryOrLog(`remove ${path}`, () => rmdirSync(path));
  }
}

/** Writes the scripts for one core command. Returns a function that removes them again. */
export async function installProvisionerScripts(workspace: Workspace, servers: ReplayServers): Promise<() => void> {
  const provisioners = servers.plugins.filter(isProvisioner);
  if (provisioners.length === 0 || workspace.command.subcommand === "init") return () => {};

  const directory = join(workspace.dataDirectory, "plugins", PLATFORM);
  const firstCreatedDirectory = mkdirSync(directory, { recursive: true });
  const scripts: string[] = [];
  for (const provisioner of provisioners) {
    const { address } = await servers.endpointOf(provisioner);
    const script = join(directory, scriptName(provisioner));
    const text = `#!/bin/sh\n${helperCommand("provisioner-main.js")} ${shellQuote(address)}\n`;
    writeFileSync(script, text, { mode: 0o700 });
    scripts.push(script);
  }
  return () => {
    for (const script of scripts) rmSync(script, { force: true });
    if (firstCreatedDirectory) removeEmptyDirectories(directory, firstCreatedDirectory);
  };
}
