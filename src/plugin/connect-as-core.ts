/**
 * Connects to a provider if core would, and fails if core would not. A provider that suits a current core suits the
 * older ones too. So that is tried first, and only after a failure does it matter which core is running.
 */
import type { NetConnectOpts } from "node:net";
import type { TLSSocket } from "node:tls";
import { errorCode } from "../errors.js";
import { ALPN_ADVICE, checkConnection, type MutualTls, negotiate } from "./tls.js";
import { CURRENT_DEMANDS, type TlsDemands } from "./tls-demands.js";
import { diagnoseNegotiation } from "./tls-diagnosis.js";
import { TlsRefusal } from "./tls-refusal.js";

/** Looks up what the core in question demands. */
export type CoreDemands = () => TlsDemands;

function isUnreachable(error: unknown): boolean {
  return error instanceof Error && "syscall" in error && error.syscall === "connect";
}

/** The error to report for a failed TLS handshake. */
async function explain(error: unknown, address: NetConnectOpts, tls: MutualTls, demands: TlsDemands): Promise<unknown> {
  if (errorCode(error)?.includes("NO_APPLICATION_PROTOCOL")) {
    return new TlsRefusal("ALPN", "it refuses h2, the only protocol that core offers by ALPN", ALPN_ADVICE);
  }
  return (await diagnoseNegotiation(address, tls, demands.offer)) ?? error;
}

async function negotiateAsCore(address: NetConnectOpts, tls: MutualTls, coreDemands: CoreDemands): Promise<TLSSocket> {
  try {
    return await negotiate(address, tls.identity, CURRENT_DEMANDS.offer);
  } catch (error) {
    if (isUnreachable(error)) throw error;
    const demands = coreDemands();
    const offersTheSame = JSON.stringify(demands.offer) === JSON.stringify(CURRENT_DEMANDS.offer);
    if (offersTheSame) throw await explain(error, address, tls, demands);
    return negotiate(address, tls.identity, demands.offer).catch(async (secondError: unknown) => {
      throw await explain(secondError, address, tls, demands);
    });
  }
}

/** Rejects with a `TlsRefusal` if the cause is known. Without `coreDemands`, it judges as a current core does. */
export async function connectAsCore(
  address: NetConnectOpts,
  tls: MutualTls,
  coreDemands: CoreDemands = () => CURRENT_DEMANDS,
): Promise<TLSSocket> {
  const socket = await negotiateAsCore(address, tls, coreDemands);
  try {
    const suitsCurrentCore = checkConnection(socket, tls.certificate, CURRENT_DEMANDS) === undefined;
    const refusal = suitsCurrentCore ? undefined : checkConnection(socket, tls.certificate, coreDemands());
    if (refusal) throw refusal;
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
