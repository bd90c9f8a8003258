/** The files that a shim and the recorder share for one launch. Their paths are a prefix and an ending. */
import { existsSync, readFileSync, unlinkSync } from "node:fs";
import type { Curve } from "../plugin/certificate.js";
import { tryOrLog } from "../system/debug.js";

const FILE_ENDINGS = ["launch", "provider", "stdout", "stderr", "handshake", "pipe", "probe", "sock"];

/** What a shim says about the provider that it has started. */
export interface LaunchFile {
  readonly session: string;
  readonly provider: string;
  readonly binary: string;
  readonly version: string | null;
  readonly corePid: number;
  readonly providerPid: number;
  /** The curve of the recorder's certificate that the provider was given. */
  readonly curve: Curve;
  /** Core's certificate as PEM. Undefined if core asked for plaintext. */
  readonly coreCertificate: string | undefined;
  /** Whether the shim starts its provider again if the launch is declined. Those of the first release do not. */
  readonly canRestart: boolean;
}

/** Standing shims outlive the tfwire that wrote them, so these fields keep their order. A new one goes at the end. */
export function readLaunchFile(path: string): LaunchFile {
  const fields = readFileSync(path, "utf8").split("\0");
  const [session = "", provider = "", binary = "", version, corePid, providerPid, curve, certificate, restart] = fields;
  return {
    session,
    provider,
    binary,
    version: version || null,
    corePid: Number(corePid),
    providerPid: Number(providerPid),
    curve: curve === "P-256" ? "P-256" : "P-521",
    coreCertificate: certificate || undefined,
    canRestart: Boolean(restart),
  };
}

export function removeLaunchFile(pathPrefix: string, ending: string): void {
  const path = `${pathPrefix}.${ending}`;
  if (existsSync(path)) tryOrLog(`remove ${path}`, () => unlinkSync(path));
}

export function removeLaunchFiles(pathPrefix: string): void {
  for (const ending of FILE_ENDINGS) removeLaunchFile(pathPrefix, ending);
}
