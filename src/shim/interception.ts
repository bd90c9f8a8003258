/** Decides how to get between one core command and each of its providers, and writes the files for that. */

import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import type { CoreInvocation } from "../host/wrappers.js";
import { type Environment, isExecutable } from "../system/files.js";
import { shellQuote } from "../system/shell.js";
import { devOverrides, mergedConfig, overrideDirectory, readCliConfig } from "../terraform/cli-config.js";
import {
  type InstalledProvider,
  installedProviders,
  isProviderFileName,
  legacyProviders,
  versionInName,
} from "../terraform/installed.js";
import { hideSelections } from "../terraform/legacy-data.js";
import { type Flavour, fullAddress, isProviderNamed, onBothRegistries } from "../terraform/provider-address.js";
import { parseReattach, type Reattachment } from "../terraform/reattach.js";
import type { Workspace } from "../terraform/workspace.js";
import { shimScript } from "./shim.js";
import { overriddenBuild, SESSION_VARIABLE, shimName } from "./wrap-record.js";

/** Which providers to record, and which builds to use in place of the installed ones. */
export interface Selection {
  /** Addresses, or their last parts. Empty means all. */
  readonly only: readonly string[];
  /** Absolute paths of binaries, by address as the user wrote it. */
  readonly builds: ReadonlyMap<string, string>;
}

export interface Interception {
  /** Variables to set for core. */
  readonly env: Environment;
  readonly shimmed: readonly InstalledProvider[];
  /** Providers that are already running, and those of them to record. */
  readonly running: readonly (Reattachment & { readonly isRecorded: boolean })[];
  /** Providers of a core too old for `dev_overrides`. */
  readonly legacy: readonly InstalledProvider[];
}

/** `init` must see the real world, and the others never start a provider. */
const UNRECORDED = new Set([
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
]);

export function isRecordedCommand({ command }: Workspace): boolean {
  const { subcommand, options, operands } = command;
  const isQuestion = ["help", "h", "version", "v"].some((name) => options.has(name));
  return !isQuestion && !UNRECORDED.has(subcommand) && (subcommand !== "providers" || operands[0] === "schema");
}

function chosenBuilds(
  builds: Selection["builds"],
  known: readonly InstalledProvider[],
  flavour: Flavour,
): InstalledProvider[] {
  return [...builds].flatMap(([name, binary]) => {
    const matches = known.map(({ address }) => address).filter((address) => isProviderNamed(address, name));
    const addresses =
      matches.length > 0
        ? matches
        : name.split("/").length < 3
          ? onBothRegistries(fullAddress(name, flavour))
          : [fullAddress(name, flavour)];
    return addresses.map((address) => ({ address, binary, version: versionInName(binary) }));
  });
}

/** `directory` is the recorder's, and `token` names the session to it. */
export function intercept(
  { core, cwd, env }: CoreInvocation,
  workspace: Workspace,
  { only, builds }: Selection,
  directory: string,
  token: string,
): Interception {
  const { flavour } = workspace;
  const isWanted = (address: string): boolean =>
    only.length === 0 || only.some((name) => isProviderNamed(address, name));
  const running = (env.TF_REATTACH_PROVIDERS ? parseReattach(env.TF_REATTACH_PROVIDERS) : []).map((entry) => ({
    ...entry,
    isRecorded: isWanted(fullAddress(entry.provider, flavour)),
  }));
  // What is not executable is left to core, which has its own words for that.
  const select = (known: readonly InstalledProvider[]): InstalledProvider[] => {
    const chosen = chosenBuilds(builds, known, flavour);
    return [
      ...new Map(
        [...known.filter(({ address }) => isWanted(address)), ...chosen].map((each) => [each.address, each]),
      ).values(),
    ].filter(
      ({ address, binary }) =>
        isExecutable(binary) && !running.some(({ provider }) => fullAddress(provider, flavour) === address),
    );
  };

  const session = { [SESSION_VARIABLE]: join(directory, token) };
  const legacy = legacyProviders(workspace, core, env.HOME || homedir());
  if (legacy.length > 0) {
    const chosen = select(legacy);
    const hidden = hideSelections(
      workspace,
      chosen.map(({ address }) => address),
      join(directory, `${token}.data`),
    );
    return { env: { ...session, ...hidden }, shimmed: [], running, legacy: chosen };
  }

  const config = readCliConfig(flavour, env, cwd);
  const overrides = devOverrides(config, flavour);
  const shimmed = select([
    ...installedProviders(workspace).filter(({ address }) => !overrides.has(address)),
    ...[...overrides].flatMap(([address, place]) =>
      overriddenBuild(address, overrideDirectory(place, env, workspace.directory)),
    ),
  ]);
  if (shimmed.length === 0) return { env: session, shimmed, running, legacy };

  for (const [index, { address, binary, version }] of shimmed.entries()) {
    // A directory each: two providers may have the same type.
    const place = join(directory, `${token}.${index}`);
    mkdirSync(place);
    const script = shimScript({
      provider: address,
      binary,
      version,
      session: token,
      findRecorder: `tfwire_dir=${shellQuote(directory)}`,
    });
    // Core names the file in a crash report, so the shim has the real one's name if it can.
    const name = isProviderFileName(basename(binary), address) ? basename(binary) : shimName(address);
    writeFileSync(join(place, name), script, { mode: 0o700 });
    overrides.set(address, place);
  }
  const file = join(directory, `${token}.tfrc`);
  writeFileSync(file, mergedConfig(config, overrides), { mode: 0o600 });
  return { env: { ...session, TF_CLI_CONFIG_FILE: file }, shimmed, running, legacy };
}
