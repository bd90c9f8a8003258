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
  /** The other side's certificate, as DER. */
  readonly certificate: Buffer;
}

export class UntrustedPeer extends Error {}

/**
 * With these options TLS accepts any peer, and `checkPeer` checks it afterwards. If Node were given a certificate to
 * trust, it would first parse all of its own root certificates, and core would wait 25 ms for that.
 */
const UNCHECKED = { ca: [], requestCert: true, rejectUnauthorized: false, ALPNProtocols: ["h2"] };

const clientContexts = new WeakMap<Identity, SecureContext>();

function isSignedBy(certificate: Buffer, issuer: Buffer): boolean {
  const leaf = new X509Certificate(certificate);
  const root = new X509Certificate(issuer);
  return root.ca && leaf.checkIssued(root) && leaf.verify(root.publicKey);
}

export function isInDate(validFrom: string, validTo: string): boolean {
  return Date.parse(validFrom) <= Date.now() && Date.now() <= Date.parse(validTo);
}

/** What is wrong with the peer's certificate, given the trusted one as DER. TLS has proved that the peer has its key. */
function checkPeer(peer: Partial<PeerCertificate> | null, trusted: Buffer): UntrustedPeer | undefined {
  if (!peer?.raw || !(peer.raw.equals(trusted) || isSignedBy(peer.raw, trusted))) {
    return new UntrustedPeer("the certificate that it serves is not the one in its handshake line");
  }
  if (isInDate(peer.valid_from ?? "", peer.valid_to ?? "")) return undefined;
  return new UntrustedPeer(`its certificate is valid only from ${peer.valid_from} to ${peer.valid_to}`);
}

/** Checks the host name as Go does. Node's own check would also accept the certificate's common name. */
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
  secure.on("error", (error) => secure.destroy(error));
  await once(secure, "secureConnect");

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

/** Undefined for a connection in plaintext. */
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
