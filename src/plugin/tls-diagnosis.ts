/** Finds out why a TLS handshake failed. The provider's alert does not say, so this offers more than core does. */
import type { NetConnectOpts } from "node:net";
import type { TLSSocket } from "node:tls";
import { logFailure } from "../system/debug.js";
import { checkKey } from "./certificate-checks.js";
import { readCertificate } from "./certificate-fields.js";
import { type MutualTls, negotiate } from "./tls.js";
import { ALLOW_WEAK_ALGORITHMS, SHA1_SIGNATURES, type TlsOffer } from "./tls-demands.js";
import { TlsRefusal } from "./tls-refusal.js";

/** Core is waiting, and a provider that has refused one handshake may never answer another. */
const PROBE_TIMEOUT_MS = 2000;

const TLS13_SUITES = [
  "TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256:TLS_AES_128_GCM_SHA256",
  "TLS_AES_128_CCM_SHA256:TLS_AES_128_CCM_8_SHA256",
].join(":");
/** No certificate has a key on these, so if they help, the key exchange was at fault. */
const OTHER_CURVES = "X448:ffdhe2048:ffdhe3072:ffdhe4096";
const OTHER_SIGNATURES = `ed448:rsa_pss_pss_sha256:ECDSA+SHA224:RSA+SHA224:${SHA1_SIGNATURES}`;

/** Adds to a list of names. OpenSSL refuses a list that has a name twice. */
function extend(names: string, more: string): string {
  return [...new Set(`${names}:${more}`.split(":"))].join(":");
}

function refusal(problem: string, advice: string): TlsRefusal {
  return new TlsRefusal("negotiation", problem, advice);
}

function versionRefusal(socket: TLSSocket, { minVersion }: TlsOffer): TlsRefusal | undefined {
  // A server chooses the newest version that it has, and these names sort by age.
  const version = socket.getProtocol() ?? minVersion;
  if (version >= minVersion) return undefined;
  return refusal(`it serves nothing newer than ${version}, and core needs ${minVersion}`, "Serve TLS 1.2 or 1.3.");
}

function suiteRefusal(socket: TLSSocket): TlsRefusal {
  return refusal(
    `it accepts none of core's cipher suites, but does accept ${socket.getCipher().standardName}`,
    "Enable a suite with AES-GCM or ChaCha20-Poly1305. In TLS 1.2 it must also use ECDHE.",
  );
}

function curveRefusal(socket: TLSSocket): TlsRefusal {
  const key = socket.getEphemeralKeyInfo();
  const accepted = key && "name" in key && key.name ? `, but does accept ${key.name}` : "";
  return refusal(`it accepts none of core's curves for the key exchange${accepted}`, "Enable X25519 or P-256.");
}

function signatureRefusal(): TlsRefusal {
  return refusal(
    "it signs the TLS handshake with none of core's signature algorithms",
    "Enable ECDSA or RSA-PSS signatures with SHA-256, SHA-384 or SHA-512.",
  );
}

/** Undefined if the cause is not found. A part of the offer is blamed only if widening that part alone is enough. */
export async function diagnoseNegotiation(
  address: NetConnectOpts,
  { identity, certificate }: MutualTls,
  offer: TlsOffer,
): Promise<TlsRefusal | undefined> {
  const probe = async <T>(changes: Partial<TlsOffer>, explain: (socket: TLSSocket) => T): Promise<T | undefined> => {
    const negotiating = negotiate(address, identity, { ...offer, ...changes }, PROBE_TIMEOUT_MS);
    const socket = await negotiating.catch(logFailure("connect with more than core offers"));
    try {
      return socket && explain(socket);
    } finally {
      socket?.destroy();
    }
  };

  const keyRefusal = checkKey(readCertificate(certificate));
  if (keyRefusal) return keyRefusal;
  // If the same offer works now, the failure had nothing to do with it.
  if (await probe({}, () => true)) return undefined;

  const ciphers = `${TLS13_SUITES}:ALL:!aNULL:${ALLOW_WEAK_ALGORITHMS}`;
  const ecdhCurve = extend(offer.ecdhCurve, OTHER_CURVES);
  const sigalgs = extend(offer.sigalgs, OTHER_SIGNATURES);
  // An old version needs several parts to be wider at once.
  return (
    (await probe({ minVersion: "TLSv1", ciphers, ecdhCurve, sigalgs }, (socket) => versionRefusal(socket, offer))) ??
    (await probe({ ciphers }, suiteRefusal)) ??
    (await probe({ ecdhCurve }, curveRefusal)) ??
    (await probe({ sigalgs, ciphers: extend(offer.ciphers, ALLOW_WEAK_ALGORITHMS) }, signatureRefusal))
  );
}
