/** Finds out what a running core demands of a provider's TLS. This reads core's binary, so healthy launches avoid it. */
import { existsSync, readFileSync, readlinkSync } from "node:fs";
import { tryOrLog } from "../system/debug.js";
import type { Environment } from "../system/files.js";
import { commandLineOf } from "../system/processes.js";
import { type GoBuild, readGoBuild } from "./go-build.js";
import { CURRENT_BUILD, demandsOf, type TlsDemands } from "./tls-demands.js";

/** The variables that change what Go and grpc-go accept. */
const VARIABLES = ["GODEBUG", "GRPC_ENFORCE_ALPN_ENABLED"];

const buildsByPath = new Map<string, GoBuild | undefined>();

function buildOf(pid: number): GoBuild | undefined {
  const link = `/proc/${pid}/exe`;
  // Without /proc, only the command line can name the binary.
  const [path] = existsSync(link) ? [readlinkSync(link)] : commandLineOf(pid);
  if (path === undefined) return undefined;
  if (!buildsByPath.has(path)) buildsByPath.set(path, readGoBuild(path));
  return buildsByPath.get(path);
}

function variablesOf(pid: number): Environment {
  const entries = readFileSync(`/proc/${pid}/environ`, "utf8").split("\0");
  const lookUp = (name: string): string | undefined =>
    entries.find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1);
  return Object.fromEntries(VARIABLES.map((name) => [name, lookUp(name)]));
}

/** A core whose build cannot be read counts as a current one. If its environment cannot be read, ours stands in. */
export function demandsOfCore(pid: number): TlsDemands {
  const build = tryOrLog("read how core was built", () => buildOf(pid));
  const env = tryOrLog("read core's environment", () => variablesOf(pid));
  return demandsOf(build ?? CURRENT_BUILD, env ?? process.env);
}
