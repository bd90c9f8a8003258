/** Ways in which a provider's TLS can be unusual. Each gives a server's options, and the certificate that it prints. */
import { generateKeyPairSync } from "node:crypto";
import {
  ANY_USAGE,
  authority,
  CLIENT_AUTH,
  certificate,
  ecKeys,
  LOCALHOST,
  names,
  ONLY_FOR_CERTIFICATES,
  ONLY_FOR_SIGNATURES,
  octets,
  usages,
} from "./certificates.js";

function serving(options = {}, { key, cert, der } = certificate()) {
  return { options: { key, cert, ...options }, printed: der };
}
const withFields = (fields: object) => serving({}, certificate(fields));
const withExtension = (extension: Buffer) => withFields({ extensions: [LOCALHOST, extension] });
const tls12 = (options: object, own = certificate()) => serving({ maxVersion: "TLSv1.2", ...options }, own);
const rsaCertificate = () => certificate({ keys: generateKeyPairSync("rsa", { modulusLength: 2048 }) });

/** Prints a root, and serves a certificate below an intermediate. */
function chain({ root = {}, middle = {}, own = {}, sendsMiddle = true } = {}) {
  const top = certificate({ name: "root", extensions: [authority()], ...root });
  const issuer = certificate({ name: "middle", extensions: [authority()], issuer: top, ...middle });
  const { key, cert } = certificate({ issuer, ...own });
  return { options: { key, cert: sendsMiddle ? cert + issuer.cert : cert }, printed: top.der };
}

export const TLS_QUIRKS = {
  "no-alpn": () => serving({ ALPNProtocols: undefined }),
  "other-alpn": () => serving({ ALPNProtocols: ["http/1.1"] }),

  "tls-1.2": () => tls12({}),
  "tls-1.1": () => serving({ minVersion: "TLSv1", maxVersion: "TLSv1.1", ciphers: "DEFAULT:@SECLEVEL=0" }),
  "cbc-only": () => tls12({ ciphers: "ECDHE-ECDSA-AES256-SHA384" }),
  "cbc-sha1": () => tls12({ ciphers: "ECDHE-ECDSA-AES128-SHA" }),
  "rsa-exchange": () => tls12({ ciphers: "AES128-GCM-SHA256" }, rsaCertificate()),
  "ccm-only": () => serving({ minVersion: "TLSv1.3", ciphers: "TLS_AES_128_CCM_SHA256" }),
  "x448-only": () => serving({ ecdhCurve: "X448" }),
  "p384-only": () => serving({ ecdhCurve: "P-384" }),
  "sha1-handshake": () =>
    tls12({ sigalgs: "RSA+SHA1:ecdsa_secp521r1_sha512", ciphers: "DEFAULT:@SECLEVEL=0" }, rsaCertificate()),

  "rsa-key": () => serving({}, rsaCertificate()),
  "ed25519-key": () => withFields({ keys: generateKeyPairSync("ed25519") }),
  "ed448-key": () => withFields({ keys: generateKeyPairSync("ed448") }),
  "secp256k1-key": () => tls12({ ecdhCurve: "secp256k1:P-256:P-521" }, certificate({ keys: ecKeys("secp256k1") })),
  "unnamed-curve": () => withFields({ keys: ecKeys("P-256", { paramEncoding: "explicit" }) }),

  "client-eku": () => withExtension(usages(CLIENT_AUTH)),
  "any-eku": () => withExtension(usages(ANY_USAGE)),
  "signing-usage": () => withExtension(ONLY_FOR_CERTIFICATES),
  "unknown-extension": () => withExtension(octets("1.2.3.4", false)),
  "critical-extension": () => withExtension(octets("1.2.3.4", true)),
  "critical-key-id": () => withExtension(octets("2.5.29.14", true)),
  "repeated-extension": () =>
    withFields({ extensions: [LOCALHOST, octets("1.2.3.4", false), octets("1.2.3.4", false)] }),
  "negative-serial": () => withFields({ serial: "\x81\x01" }),
  expired: () => withFields({ days: [-2, -1] }),
  "not-yet-valid": () => withFields({ days: [1, 2] }),
  "long-lived": () => withFields({ days: [-15_000, 15_000] }),
  "upper-case-name": () => withFields({ extensions: [names("example.test", "LOCALHOST")] }),
  "common-name": () => withFields({ extensions: [] }),
  "other-name": () => withFields({ extensions: [names("example.test")] }),
  "wildcard-name": () => withFields({ extensions: [names("*")] }),
  "dotted-name": () => withFields({ extensions: [names("localhost.")] }),
  "sha1-self-signed": () => withFields({ hash: "sha1" }),
  "printed-leaf": () => withFields({ issuer: certificate({ name: "root", extensions: [authority()] }) }),

  chain: () => chain(),
  "chain-unordered": () => {
    const root = certificate({ name: "root", extensions: [authority()] });
    const upper = certificate({ name: "upper", extensions: [authority()], issuer: root });
    const lower = certificate({ name: "lower", extensions: [authority()], issuer: upper });
    const { key, cert } = certificate({ issuer: lower });
    return { options: { key, cert: cert + root.cert + upper.cert + lower.cert }, printed: root.der };
  },
  "chain-secp256k1": () => chain({ middle: { keys: ecKeys("secp256k1") } }),
  "chain-gap": () => chain({ sendsMiddle: false }),
  "chain-other-name": () => chain({ own: { extensions: [names("example.test")] } }),
  "chain-client-eku": () => chain({ middle: { extensions: [authority(), usages(CLIENT_AUTH)] } }),
  "chain-expired": () => chain({ middle: { days: [-2, -1] } }),
  "chain-not-ca": () => chain({ middle: { extensions: [] } }),
  "chain-key-usage": () => chain({ root: { extensions: [authority(), ONLY_FOR_SIGNATURES] } }),
  "chain-too-long": () => chain({ root: { extensions: [authority(0)] } }),
  "chain-sha1": () => {
    const { options, printed } = chain({ own: { hash: "sha1" } });
    return { options: { ...options, ciphers: "DEFAULT:@SECLEVEL=0" }, printed };
  },
  "chain-sha224": () => chain({ own: { hash: "sha224" } }),
};
