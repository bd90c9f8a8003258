import { once } from "node:events";
import { type AddressInfo, connect, type Server, type Socket } from "node:net";
import { connect as connectTls, type PeerCertificate, type TLSSocket } from "node:tls";
import type { TlsLeg } from "../model/records.js";
import { type Endpoint, splitHostPort } from "../protocol/handshake.js";
import { type Identity, toPem } from "./certificate.js";

export const ANY_LOOPBACK_PORT: Endpoint = { network: "tcp", address: "127.0.0.1:0" };

function netOptions({ network, address }: Endpoint): { path: string } | { host: string; port: number } {
  return (network === "tcp" && splitHostPort(address)) || { path: address };
}

/** Returns where the server listens, which for port 0 is not what was asked. */
export async function listen(server: Server, endpoint: Endpoint): Promise<Endpoint> {
  await once(server.listen(netOptions(endpoint)), "listening");
  return endpoint.network === "unix"
    ? endpoint
    : { network: "tcp", address: `127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** Go ignores a certificate's common name, which Node would fall back on. */
export function checkLocalhost(_host: string, { subjectaltname }: PeerCertificate): Error | undefined {
  return subjectaltname?.split(", ").includes("DNS:localhost")
    ? undefined
    : new Error("its certificate has no subject alternative name DNS:localhost");
}

/** Connects as core does: in plaintext or, given the plugin's certificate, by mutual TLS that trusts only that. */
export async function connectTo(
  endpoint: Endpoint,
  tls?: { identity: Identity; certificate: Buffer },
): Promise<Socket> {
  const socket = tls
    ? connectTls({
        ...netOptions(endpoint),
        key: tls.identity.key,
        cert: tls.identity.cert,
        ca: toPem(tls.certificate),
        servername: "localhost",
        ALPNProtocols: ["h2"],
        checkServerIdentity: checkLocalhost,
      })
    : connect(netOptions(endpoint));
  await once(socket, tls ? "secureConnect" : "connect");
  // Whoever uses the socket learns of a failure when it closes. A TLS alert by itself leaves it open.
  return socket.setNoDelay().on("error", (error) => socket.destroy(error));
}

export function describeTls(socket: Socket): TlsLeg | undefined {
  if (!("encrypted" in socket)) return undefined;
  const secure = socket as TLSSocket;
  const { nistCurve, bits } = secure.getPeerCertificate();
  return {
    version: secure.getProtocol() ?? "",
    cipher: secure.getCipher().name,
    alpn: secure.alpnProtocol || "",
    peerKey: nistCurve ?? (bits ? `RSA-${bits}` : "other"),
  };
}
