/** Joins the shell files of this folder into one provider's shim. Each of them describes its settings. */
import type { Curve } from "../plugin/certificate.js";
import { tryOrLog } from "../system/debug.js";
import { readHead } from "../system/files.js";
import { entryPoint } from "../system/package-file.js";
import { SHEBANG, shellQuote, shellSource } from "../system/shell.js";
import { type InstalledProvider, PLATFORM } from "../terraform/installed.js";
import { STANDING_SESSION_KEY, type WrapRecord } from "./wrap-record.js";

/** The settings of a shim that reports to a recorder which is running already. */
export interface RunSettings {
  readonly dir: string;
  readonly session: string;
  readonly config: string;
  readonly user_config: string;
  readonly project: string;
}

const NO_RECORDER = "no recorder is running";

/** Go puts its build id within this much of the start of a program. */
const GO_BUILD_ID_BYTES = 32 * 1024;

/**
 * Core's key is P-521, which some TLS libraries refuse, and recording must not hide that refusal. Go's library takes
 * any curve, so a Go program gets P-256, which saves 10 ms at each launch.
 */
function curveFor(binary: string): Curve {
  const head = tryOrLog(`read ${binary}`, () => readHead(binary, GO_BUILD_ID_BYTES));
  const isGoProgram = head?.includes("Go\0\0") || head?.includes("Go build ID");
  return isGoProgram ? "P-256" : "P-521";
}

function script(
  { address, binary, version }: InstalledProvider,
  settings: Readonly<Record<string, string>>,
  sources: readonly string[],
): string {
  const provider = { provider: address, binary, version: version ?? "", curve: curveFor(binary) };
  const all = Object.entries({ ...provider, platform: PLATFORM, reason: NO_RECORDER, ...settings });
  const assignments = all.map(([name, value]) => `tfwire_${name}=${shellQuote(value)}`);
  return [SHEBANG, "# Written by tfwire.", ...assignments, "", ...sources.map(shellSource)].join("\n");
}

export function runShimScript(provider: InstalledProvider, settings: RunSettings): string {
  return script(provider, { ...settings }, ["shim/provider.sh", "shim/shim.sh"]);
}

/** `key` becomes part of the name of each recorder's directory. */
export function standingShimScript(record: WrapRecord, key: string): string {
  const { followsLockFile, binary, recording } = record;
  const run: RunSettings = { dir: "", session: STANDING_SESSION_KEY, config: "", user_config: "", project: "" };
  const recorder = { node: process.execPath, main: entryPoint("wrap-main.js"), recording, key };
  const settings = { ...run, ...recorder, binary: followsLockFile ? "" : binary };
  return script(record, settings, ["shim/provider.sh", "shim/standing.sh", "shim/shim.sh"]);
}
