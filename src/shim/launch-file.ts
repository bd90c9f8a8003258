import { readFileSync } from "node:fs";
import type { Curve } from "../plugin/certificate.js";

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
}

/** Standing shims outlive the tfwire that wrote them, so these fields keep their order. A new one goes at the end. */
export function readLaunchFile(path: string): LaunchFile {
  const fields = readFileSync(path, "utf8").split("\0");
  const [session = "", provider = "", binary = "", version, corePid, providerPid, curve, certificate] = fields;
  return {
    session,
    provider,
    binary,
    version: version || null,
    corePid: Number(corePid),
    providerPid: Number(providerPid),
    curve: curve === "P-256" ? "P-256" : "P-521",
    coreCertificate: certificate || undefined,
  };
}
