/** go-plugin's mutual TLS, in which each side trusts just one certificate. */

import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import type { Socket } from "node:net";
import {
  connect,
  createSecureContext,
  createServer,
  type PeerCertificate,
  type SecureContext,
  type Server,
  type TLSSocket,
} from "node:tls";
import type { TlsLeg } from "../model/records.js";
import type { Identity } from "./certificate.js";

export interface MutualTls {
  readonly identity: Identity;
  /** The other side's, as DER. */
  readonly certificate: Buffer;
}

export class UntrustedPeer extends Error {}

/**
 * These accept any peer, which `checkPeer` then judges. Given a certificate to trust, Node would first parse
 * all of its own roots, and core would wait 25 ms for that.
 */
const UNCHECKED = { ca: [], requestCert: true, rejectUnauthorized: false, ALPNProtocols: ["h2"] };

const clientContexts = new WeakMap<Identity, SecureContext>();

function isSignedBy(certificate: Buffer, issuer: Buffer): boolean {
  const [leaf, root] = [new X509Certificate(certificate), new X509Certificate(issuer)];
  return root.ca && leaf.checkIssued(root) && leaf.verify(root.publicKey);
}

/** TLS has proved that the peer holds its certificate's key. This says what is wrong with that certificate, given the trusted one as DER. */
function checkPeer(peer: Partial<PeerCertificate> | null, trusted: Buffer): UntrustedPeer | undefined {
  if (!peer?.raw || !(peer.raw.equals(trusted) || isSignedBy(peer.raw, trusted))) {
    return new UntrustedPeer("the certificate that it serves is not the one in its handshake line");
  }
  const isInDate = Date.parse(peer.valid_from ?? "") <= Date.now() && Date.now() <= Date.parse(peer.valid_to ?? "");
  return isInDate
    ? undefined
    : new UntrustedPeer(`its certificate is valid only from ${peer.valid_from} to ${peer.valid_to}`);
}

/** Go ignores a certificate's common name, which Node would fall back on. */
export function checkLocalhost(_host: string, { subjectaltname }: PeerCertificate): Error | undefined {
  return subjectaltname?.split(", ").includes("DNS:localhost")
    ? undefined
    : new UntrustedPeer("its certificate has no subject alternative name DNS:localhost");
}

export async function secureAsClient(socket: Socket, { identity, certificate }: MutualTls): Promise<TLSSocket> {
  const secureContext = clientContexts.get(identity) ?? createSecureContext({ ...UNCHECKED, ...identity });
  clientContexts.set(identity, secureContext);
  const secure = connect({ ...UNCHECKED, secureContext, socket, servername: "localhost" });
  // A TLS alert by itself leaves the socket open.
  await once(
    secure.on("error", (error) => secure.destroy(error)),
    "secureConnect",
  );

  const peer = secure.getPeerCertificate();
  const refusal = checkPeer(peer, certificate) ?? checkLocalhost("localhost", peer);
  if (!refusal) return secure;
  secure.destroy();
  throw refusal;
}

/** A server that gives `accept` only the connections of the holder of `certificate`. */
export function secureServer({ identity, certificate }: MutualTls, accept: (socket: Socket) => void): Server {
  return createServer({ ...UNCHECKED, ...identity }, (socket) => {
    if (checkPeer(socket.getPeerCertificate(), certificate)) socket.destroy();
    else accept(socket);
  });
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
