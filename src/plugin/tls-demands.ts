/** What core's TLS client offers and accepts. That follows from the versions of Go and grpc-go that it was built with. */
import type { SecureVersion } from "node:tls";
import type { Environment } from "../system/files.js";
import type { GoBuild } from "./go-build.js";

/** What a client offers in the TLS handshake. Each list has OpenSSL's names, joined by colons. */
export interface TlsOffer {
  readonly minVersion: SecureVersion;
  readonly ciphers: string;
  readonly ecdhCurve: string;
  readonly sigalgs: string;
}

export interface TlsDemands {
  readonly offer: TlsOffer;
  readonly requiresAlpn: boolean;
  /** Whether a common name stands in for an absent SAN, and `*` and `localhost.` match `localhost`. */
  readonly acceptsLooseNames: boolean;
  readonly acceptsNegativeSerial: boolean;
  readonly acceptsRepeatedExtension: boolean;
  /** Whether a key identifier, or the authority's address, may be marked as critical. */
  readonly acceptsCriticalIdentifier: boolean;
  readonly acceptsSha1Certificate: boolean;
}

/** The suites of TLS 1.3, and those of TLS 1.2 that HTTP/2 allows. */
const HTTP2_SUITES = [
  "TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256:TLS_AES_128_GCM_SHA256",
  "ECDHE-ECDSA-AES128-GCM-SHA256:ECDHE-ECDSA-AES256-GCM-SHA384:ECDHE-ECDSA-CHACHA20-POLY1305",
  "ECDHE-RSA-AES128-GCM-SHA256:ECDHE-RSA-AES256-GCM-SHA384:ECDHE-RSA-CHACHA20-POLY1305",
].join(":");
const CBC_SUITES = "ECDHE-ECDSA-AES128-SHA:ECDHE-ECDSA-AES256-SHA:ECDHE-RSA-AES128-SHA:ECDHE-RSA-AES256-SHA";
const RSA_EXCHANGE_SUITES = "AES128-GCM-SHA256:AES256-GCM-SHA384:AES128-SHA:AES256-SHA";
/** At the end of the suites, this lets OpenSSL use SHA-1 signatures, which TLS before 1.2 always needs. */
export const ALLOW_WEAK_ALGORITHMS = "@SECLEVEL=0";

const CURVES = "X25519:P-256:P-384:P-521";
/** It comes last, so that its large key is made only for a provider that accepts nothing else. */
const POST_QUANTUM_CURVE = "X25519MLKEM768";
const [OPENSSL_MAJOR = 0, OPENSSL_MINOR = 0] = process.versions.openssl.split(".").map(Number);
const NODE_HAS_POST_QUANTUM_CURVE = OPENSSL_MAJOR > 3 || (OPENSSL_MAJOR === 3 && OPENSSL_MINOR >= 5);

const SIGNATURES = [
  "ecdsa_secp256r1_sha256:ecdsa_secp384r1_sha384:ecdsa_secp521r1_sha512:ed25519",
  "rsa_pss_rsae_sha256:rsa_pss_rsae_sha384:rsa_pss_rsae_sha512",
  "rsa_pkcs1_sha256:rsa_pkcs1_sha384:rsa_pkcs1_sha512",
].join(":");
export const SHA1_SIGNATURES = "ECDSA+SHA1:RSA+SHA1";

function joinNames(...names: (string | false)[]): string {
  return names.filter(Boolean).join(":");
}

/** Whether a GODEBUG setting is 1. The environment overrides the binary's defaults, and the last mention counts. */
function isSet(name: string, { godebug }: GoBuild, env: Environment): boolean {
  const settings = `${godebug},${env.GODEBUG ?? ""}`.split(",");
  return settings.findLast((setting) => setting.startsWith(`${name}=`)) === `${name}=1`;
}

function offerOf(build: GoBuild, env: Environment): TlsOffer {
  const { goMinor, grpcMinor } = build;
  // Since 1.60, grpc-go's `NewTLS` replaces Go's default suites and versions with those that HTTP/2 allows.
  const hasGoDefaults = grpcMinor < 60;
  const hasRsaExchange = hasGoDefaults && (goMinor < 22 || isSet("tlsrsakex", build, env));
  const hasSha1 = goMinor < 25 || isSet("tlssha1", build, env);
  return {
    minVersion: hasGoDefaults && goMinor < 18 ? "TLSv1" : "TLSv1.2",
    ciphers: joinNames(
      HTTP2_SUITES,
      hasGoDefaults && CBC_SUITES,
      hasRsaExchange && RSA_EXCHANGE_SUITES,
      hasSha1 && ALLOW_WEAK_ALGORITHMS,
    ),
    ecdhCurve: joinNames(CURVES, NODE_HAS_POST_QUANTUM_CURVE && goMinor >= 24 && POST_QUANTUM_CURVE),
    sigalgs: joinNames(SIGNATURES, hasSha1 && SHA1_SIGNATURES),
  };
}

/** grpc-go has had this check since 1.65, and has it on by default since 1.67. */
function requiresAlpn({ grpcMinor }: GoBuild, env: Environment): boolean {
  const setting = env.GRPC_ENFORCE_ALPN_ENABLED?.toLowerCase();
  if (grpcMinor >= 67) return setting !== "false";
  return grpcMinor >= 65 && setting === "true";
}

/** `env` is core's environment. */
export function demandsOf(build: GoBuild, env: Environment = {}): TlsDemands {
  const { goMinor } = build;
  return {
    offer: offerOf(build, env),
    requiresAlpn: requiresAlpn(build, env),
    acceptsLooseNames: goMinor < 15,
    acceptsNegativeSerial: goMinor < 23 || isSet("x509negativeserial", build, env),
    acceptsRepeatedExtension: goMinor < 19,
    acceptsCriticalIdentifier: goMinor < 23,
    acceptsSha1Certificate: goMinor < 18 || (goMinor < 24 && isSet("x509sha1", build, env)),
  };
}

/** As Terraform 1.15 is built. OpenTofu 1.11 demands the same. */
export const CURRENT_BUILD: GoBuild = { goMinor: 26, grpcMinor: 80, godebug: "" };
export const CURRENT_DEMANDS: TlsDemands = demandsOf(CURRENT_BUILD);

/** The demands of Terraform 0.12 and 0.13, which accept the most. */
export function legacyDemands(): TlsDemands {
  return demandsOf({ goMinor: 13, grpcMinor: 27, godebug: "" });
}
