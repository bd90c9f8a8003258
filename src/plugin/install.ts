import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { attemptAnything, reasonOf, TfwireError } from "../errors.js";
import { findProgram, isExecutable, isFile } from "../system/files.js";
import { removeDirectory } from "../system/private-directory.js";
import { mergedConfig, overrideItems, readCliConfig } from "../terraform/cli-config.js";
import { hclString } from "../terraform/hcl.js";
import { installedProviders } from "../terraform/installed.js";
import { fullAddress, providerType } from "../terraform/provider-address.js";
import { usualFlavour, workspaceOf } from "../terraform/workspace.js";

export interface Build {
  readonly binary: string;
  /** Set if it was named by address. */
  readonly address?: string;
}

export function cacheDirectory(): string {
  return process.env.TFWIRE_CACHE_DIR || join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "tfwire");
}

/** Has the user's own CLI install a provider, so that their mirrors, credentials and signature checks apply. */
function install(name: string, version: string, onInstall?: (what: string) => void): Build {
  const flavour = usualFlavour(name);
  const address = fullAddress(name, flavour);
  const home = join(cacheDirectory(), `${address.replace(/[/:]/g, "_")}_${version}`);
  const env = {
    ...process.env,
    TF_DATA_DIR: undefined,
    TF_WORKSPACE: undefined,
    TF_CLI_ARGS: undefined,
    TF_CLI_ARGS_init: undefined,
    TF_REATTACH_PROVIDERS: undefined,
  };
  const installedIn = (directory: string): string | undefined =>
    installedProviders(workspaceOf([flavour], directory, env))[0]?.binary;

  if (!installedIn(home)) {
    const core = findProgram(flavour, process.env);
    if (!core)
      throw new TfwireError(
        `installing ${name}@${version} needs terraform or tofu on PATH`,
        "Or give the path of the provider's executable.",
      );
    onInstall?.(`${address} ${version} with ${flavour}`);
    mkdirSync(cacheDirectory(), { recursive: true, mode: 0o700 });
    const work = mkdtempSync(`${home}.`);
    const config = join(work, "cli.tfrc");
    try {
      writeFileSync(
        join(work, "main.tf"),
        `terraform {\n  required_providers {\n    ${providerType(address)} = { source = ${hclString(address)}, version = ${hclString(`= ${version}`)} }\n  }\n}\n`,
      );
      // Less the user's overrides, which would keep `init` from installing this very provider.
      const files = readCliConfig(flavour, process.env, process.cwd());
      const hasOverrides = files.some((file) => overrideItems(file).length > 0);
      if (hasOverrides) writeFileSync(config, mergedConfig(files, new Map()), { mode: 0o600 });
      const own = process.env.TF_CLI_CONFIG_FILE && resolve(process.env.TF_CLI_CONFIG_FILE);
      const result = spawnSync(core, ["init", "-input=false", "-no-color"], {
        cwd: work,
        env: { ...env, TF_CLI_CONFIG_FILE: hasOverrides ? config : own },
        encoding: "utf8",
      });
      if (!installedIn(work))
        throw new TfwireError(
          `${flavour} could not install ${address} ${version}:\n${result.error ? reasonOf(result.error) : result.stderr.trim()}`,
        );
      removeDirectory(config);
      if (existsSync(home) && !installedIn(home)) removeDirectory(home);
      // Another process may have got there first, with the same result.
      attemptAnything(() => renameSync(work, home));
    } finally {
      removeDirectory(work);
    }
  }
  return { address, binary: realpathSync(installedIn(home) ?? home) };
}

/** The executable that a path, a name on PATH, or `ADDRESS@VERSION` stands for. */
export function resolveBuild(spec: string, onInstall?: (what: string) => void): Build {
  const [, name, version] = /^([^@]+)@v?(\d+\.\d+\.\d+[\w.+-]*)$/.exec(spec) ?? [];
  if (name && version && !existsSync(spec)) return install(name, version, onInstall);
  const binary = isFile(spec) ? resolve(spec) : findProgram(spec, process.env);
  if (!binary)
    throw new TfwireError(
      `there is no provider at ${spec}`,
      "Give the path of an executable, or an address and a version such as hashicorp/random@3.6.1.",
    );
  if (!isExecutable(binary)) throw new TfwireError(`${spec} is not executable`, `Try: chmod +x ${spec}`);
  return { binary };
}
