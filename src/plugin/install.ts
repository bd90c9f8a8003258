/** Finds the provider binary that a user names, and installs it first if it is named by address and version. */
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { attempt, reasonOf, TfwireError } from "../errors.js";
import { type Environment, findProgram, isExecutable, isFile } from "../system/files.js";
import { removeDirectory } from "../system/private-directory.js";
import { cacheDirectory } from "../system/user-directories.js";
import { overrideItems, readCliConfig } from "../terraform/cli-config.js";
import { mergedConfig } from "../terraform/cli-config-merge.js";
import { hclString } from "../terraform/hcl.js";
import { installedProviders } from "../terraform/installed.js";
import { type Flavour, fullAddress, providerType } from "../terraform/provider-address.js";
import { defaultFlavour, workspaceOf } from "../terraform/workspace.js";

/** One build of a provider. */
export interface Build {
  readonly binary: string;
  /** Set if it was named by address. */
  readonly address?: string;
}

/** A published version of a provider, and the CLI that installs it. */
interface Release {
  readonly address: string;
  readonly version: string;
  readonly flavour: Flavour;
}

const ADDRESS_AT_VERSION = /^([^@]+)@v?(\d+\.\d+\.\d[\w.+-]*)$/;

/** The user's environment, without the variables that are meant for their own project. */
function initEnvironment(): Environment {
  return {
    ...process.env,
    TF_DATA_DIR: undefined,
    TF_WORKSPACE: undefined,
    TF_CLI_ARGS: undefined,
    TF_CLI_ARGS_init: undefined,
    TF_REATTACH_PROVIDERS: undefined,
  };
}

/** The binary that `init` installed in a directory of the cache, if it did. */
function installedBinary(directory: string, flavour: Flavour): string | undefined {
  const [provider] = installedProviders(workspaceOf([flavour], directory, initEnvironment()));
  return provider?.binary;
}

/** A Terraform configuration that requires exactly this release. */
function configurationFor({ address, version }: Release): string {
  const requirement = `{ source = ${hclString(address)}, version = ${hclString(`= ${version}`)} }`;
  return `terraform {\n  required_providers {\n    ${providerType(address)} = ${requirement}\n  }\n}\n`;
}

/**
 * The value of `TF_CLI_CONFIG_FILE` for `init`. The user's `dev_overrides` could keep it from installing this very
 * provider, so if there are any, a copy of the configuration without them is written to `copyPath`.
 */
function cliConfigForInit(flavour: Flavour, copyPath: string): string | undefined {
  const files = readCliConfig(flavour, process.env, process.cwd());
  if (files.some((file) => overrideItems(file).length > 0)) {
    writeFileSync(copyPath, mergedConfig(files, new Map()), { mode: 0o600 });
    return copyPath;
  }
  // `init` runs in another directory, so a relative path would not work.
  const usersPath = process.env.TF_CLI_CONFIG_FILE;
  return usersPath ? resolve(usersPath) : usersPath;
}

function runInit(core: string, release: Release, directory: string): void {
  const { address, version, flavour } = release;
  writeFileSync(join(directory, "main.tf"), configurationFor(release));
  const configCopy = join(directory, "cli.tfrc");
  const env = { ...initEnvironment(), TF_CLI_CONFIG_FILE: cliConfigForInit(flavour, configCopy) };
  const result = spawnSync(core, ["init", "-input=false", "-no-color"], { cwd: directory, env, encoding: "utf8" });
  // The copy may hold credentials, which must not stay in the cache.
  removeDirectory(configCopy);

  if (!installedBinary(directory, flavour)) {
    const reason = result.error ? reasonOf(result.error) : result.stderr.trim();
    throw new TfwireError(`${flavour} could not install ${address} ${version}:\n${reason}`);
  }
}

/** Installs beside `destination` and then renames, so that no other process sees a half-finished installation. */
function installInto(destination: string, core: string, release: Release): void {
  mkdirSync(cacheDirectory(), { recursive: true, mode: 0o700 });
  const temporary = mkdtempSync(`${destination}.`);
  try {
    runInit(core, release, temporary);
    const isDamaged = existsSync(destination) && !installedBinary(destination, release.flavour);
    if (isDamaged) removeDirectory(destination);
    // Another process may have installed the same release in the meantime.
    attempt(["ENOTEMPTY", "EEXIST"], () => renameSync(temporary, destination));
  } finally {
    removeDirectory(temporary);
  }
}

/** Has the user's own CLI install a provider, so that their mirrors, credentials and signature checks apply. */
function install(name: string, version: string, onInstall?: (what: string) => void): Build {
  const flavour = defaultFlavour(name);
  const address = fullAddress(name, flavour);
  const directory = join(cacheDirectory(), `${address.replace(/[/:]/g, "_")}_${version}`);

  if (!installedBinary(directory, flavour)) {
    const core = findProgram(flavour, process.env);
    if (!core) {
      throw new TfwireError(
        `installing ${name}@${version} needs terraform or tofu on PATH`,
        "Or give the path of the provider's executable.",
      );
    }
    onInstall?.(`${address} ${version} with ${flavour}`);
    installInto(directory, core, { address, version, flavour });
  }
  return { address, binary: realpathSync(installedBinary(directory, flavour) ?? directory) };
}

/**
 * The executable that a path, a name on PATH, or `ADDRESS@VERSION` stands for.
 * `onInstall` is called before an installation starts, with a description of it.
 */
export function resolveBuild(spec: string, onInstall?: (what: string) => void): Build {
  const [, name, version] = ADDRESS_AT_VERSION.exec(spec) ?? [];
  if (name && version && !existsSync(spec)) return install(name, version, onInstall);

  const binary = isFile(spec) ? resolve(spec) : findProgram(spec, process.env);
  if (!binary) {
    throw new TfwireError(
      `there is no provider at ${spec}`,
      "Give the path of an executable, or an address and a version such as hashicorp/random@3.6.1.",
    );
  }
  if (!isExecutable(binary)) throw new TfwireError(`${spec} is not executable`, `Try: chmod +x ${spec}`);
  return { binary };
}
