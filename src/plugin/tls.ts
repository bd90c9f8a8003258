/** go-plugin's mutual TLS, in which each side trusts just one certificate. */

import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import type { NetConnectOpts, Socket } from "node:net";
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

declare module "node:tls" {
  interface TLSSocket {
    /** Sets the name that a client sends in its handshake. Node's types lack this method. */
    setServername(name: string): void;
  }
}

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
const WITHOUT_CHAIN_CHECK = { ca: [], requestCert: true, rejectUnauthorized: false, ALPNProtocols: ["h2"] };

const clientContexts = new WeakMap<Identity, SecureContext>();
const peerCertificates = new WeakMap<TLSSocket, PeerCertificate>();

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

/** Node parses the certificate anew each time that it is asked for, while core is waiting. */
function peerCertificateOf(socket: TLSSocket): PeerCertificate {
  const certificate = peerCertificates.get(socket) ?? socket.getPeerCertificate();
  peerCertificates.set(socket, certificate);
  return certificate;
}

/** The first call for an identity takes some milliseconds, so a caller with time to spare can make it early. */
export function clientContext(identity: Identity): SecureContext {
  const context = clientContexts.get(identity) ?? createSecureContext({ ...WITHOUT_CHAIN_CHECK, ...identity });
  clientContexts.set(identity, context);
  return context;
}

/** Connects by mutual TLS, and trusts only the plugin's `certificate`. */
export async function connectSecurely(
  address: NetConnectOpts,
  { identity, certificate }: MutualTls,
): Promise<TLSSocket> {
  const socket = connect({ ...WITHOUT_CHAIN_CHECK, ...address, secureContext: clientContext(identity) });
  // The `servername` option would do the same, after 15 ms spent on compiling a pattern for IPv6 addresses.
  socket.setServername("localhost");
  // A TLS alert by itself leaves the socket open.
  socket.on("error", (error) => socket.destroy(error));
  await once(socket, "secureConnect");

  const peer = peerCertificateOf(socket);
  const refusal = checkPeer(peer, certificate) ?? checkLocalhost("localhost", peer);
  if (!refusal) return socket;
  socket.destroy();
  throw refusal;
}

/** A server that gives `accept` only the connections of the holder of `certificate`. */
export function secureServer({ identity, certificate }: MutualTls, accept: (socket: Socket) => void): Server {
  return createServer({ ...WITHOUT_CHAIN_CHECK, ...identity }, (socket) => {
    if (checkPeer(peerCertificateOf(socket), certificate)) socket.destroy();
    else accept(socket);
  });
}

/** Undefined for a connection in plaintext. */
export function describeTls(socket: Socket): TlsLeg | undefined {
  if (!("encrypted" in socket)) return undefined;
  const secure = socket as TLSSocket;
  const { nistCurve, bits } = peerCertificateOf(secure);
  return {
    version: secure.getProtocol() ?? "",
    cipher: secure.getCipher().name,
    alpn: secure.alpnProtocol || "",
    peerKey: nistCurve ?? (bits ? `RSA-${bits}` : "other"),
  };
}
