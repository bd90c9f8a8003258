/** Makes one provider's copy of shim.sh, which describes the settings. */
import { readFileSync } from "node:fs";
import type { Curve } from "../plugin/certificate.js";
import { tryOrLog } from "../system/debug.js";
import { readHead } from "../system/files.js";
import { packageFile } from "../system/package-file.js";
import { shebang, shellQuote } from "../system/shell.js";
import type { InstalledProvider } from "../terraform/installed.js";

/** A shim either reports to a recorder that is running in `dir`, or starts one for each core command. */
export type RecorderSettings =
  | { readonly dir: string }
  | {
      readonly dir: "";
      readonly node: string;
      readonly main: string;
      readonly recording: string;
      readonly key: string;
    };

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

export function shimScript(
  { address, binary, version }: InstalledProvider,
  session: string,
  recorder: RecorderSettings,
): string {
  const settings = { provider: address, binary, version: version ?? "", session, curve: curveFor(binary), ...recorder };
  const assignments = Object.entries(settings).map(([name, value]) => `tfwire_${name}=${shellQuote(value)}`);
  const script = readFileSync(packageFile("dist/src/shim/shim.sh"), "utf8");
  const afterShebang = script.slice(script.indexOf("\n"));
  return [shebang(), "# Written by tfwire.", ...assignments, afterShebang].join("\n");
}
