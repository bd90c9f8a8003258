/** The user's CLI configuration as `run` passes it on. */
import type { Environment } from "../system/files.js";
import {
  type ConfigFile,
  devOverrides,
  overrideDirectory,
  parseConfigFile,
  readCliConfig,
} from "../terraform/cli-config.js";
import { removeOverride } from "../terraform/cli-config-edit.js";
import type { Workspace } from "../terraform/workspace.js";
import { readWrapRecord, type WrapRecord } from "./wrap-record.js";

export interface UserConfig {
  readonly files: readonly ConfigFile[];
  /** The user's `dev_overrides`: the directory as it is written, by address. */
  readonly overrides: ReadonlyMap<string, string>;
  /** Whether anything was left out of the two. */
  readonly hadStandingShims: boolean;
}

/** The file as it would be after `unwrap`, which also takes out a block that `wrap` had to add. */
function withoutEdit(file: ConfigFile, { config, directory }: WrapRecord): ConfigFile {
  if (config?.path !== file.path) return file;
  const source = removeOverride(file.source, directory, config.edit, config.methods);
  return source === undefined ? file : parseConfigFile(file.path, source);
}

/**
 * Leaves out the standing shims that follow the lock file. `run` records those providers itself, and so keeps core's
 * checks on and lets `init` install them.
 */
export function readUserConfig({ flavour, directory }: Workspace, env: Environment, cwd: string): UserConfig {
  let files = readCliConfig(flavour, env, cwd);
  const overrides = devOverrides(files, flavour);
  let hadStandingShims = false;
  for (const [address, written] of overrides) {
    const record = readWrapRecord(overrideDirectory(written, env, directory), address);
    if (!record?.followsLockFile) continue;
    overrides.delete(address);
    files = files.map((file) => withoutEdit(file, record));
    hadStandingShims = true;
  }
  return { files, overrides, hadStandingShims };
}
