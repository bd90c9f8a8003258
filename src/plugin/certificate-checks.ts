/** What core asks of a provider's certificates. These follow `ParseCertificate` and `Verify` in Go's crypto/x509. */
import { X509Certificate } from "node:crypto";
import { type CertificateFields, commonNameOf, EXTENSIONS, readCertificate } from "./certificate-fields.js";
import type { TlsDemands } from "./tls-demands.js";
import { TlsRefusal } from "./tls-refusal.js";

const KEYS = { rsa: "1.2.840.113549.1.1.1", ecdsa: "1.2.840.10045.2.1", ed25519: "1.3.101.112" };
/** P-224, P-256, P-384 and P-521. */
const READABLE_CURVES = ["1.3.132.0.33", "1.2.840.10045.3.1.7", "1.3.132.0.34", "1.3.132.0.35"];
/** `serverAuth` and `anyExtendedKeyUsage`. */
const SERVER_USAGES = ["1.3.6.1.5.5.7.3.1", "2.5.29.37.0"];
const KNOWN_EXTENSIONS: readonly string[] = Object.values(EXTENSIONS);
const NEVER_CRITICAL_EXTENSIONS: readonly string[] = [
  EXTENSIONS.subjectKeyIdentifier,
  EXTENSIONS.authorityKeyIdentifier,
  EXTENSIONS.authorityInfoAccess,
];
/** The signature algorithms whose hash Go refuses, with RSA and with ECDSA. */
const REFUSED_HASHES: Readonly<Record<string, string>> = {
  "1.2.840.113549.1.1.4": "MD5",
  "1.2.840.113549.1.1.5": "SHA-1",
  "1.2.840.10045.4.1": "SHA-1",
  "1.2.840.113549.1.1.14": "SHA-224",
  "1.2.840.10045.4.3.1": "SHA-224",
};
const KEY_ADVICE = "Use an RSA key, an Ed25519 key, or an ECDSA key that names its curve as P-256, P-384 or P-521.";

/** How a message refers to the certificate that the provider serves, and to those above it. */
const OWN = "its certificate";
const ISSUER = "a certificate that signed its own";

function refusal(problem: string, advice: string): TlsRefusal {
  return new TlsRefusal("certificate", problem, advice);
}

/** The faults for which Go cannot read a certificate, or use its key. */
function checkForm(certificate: CertificateFields, label: string, demands: TlsDemands): TlsRefusal | undefined {
  const { hasNegativeSerial, extensions } = certificate;
  if (hasNegativeSerial && !demands.acceptsNegativeSerial) {
    return refusal(`${label} has a negative serial number`, "Clear the top bit of a random serial number.");
  }
  const repeated = extensions.find(({ oid }, index) => extensions.findIndex((each) => each.oid === oid) < index);
  if (repeated && !demands.acceptsRepeatedExtension) {
    return refusal(`${label} has the extension ${repeated.oid} twice`, "Add each extension once.");
  }
  const critical = extensions.find(({ oid, isCritical }) => isCritical && NEVER_CRITICAL_EXTENSIONS.includes(oid));
  if (critical && !demands.acceptsCriticalIdentifier) {
    return refusal(`${label} marks the extension ${critical.oid} as critical`, "Do not mark it as critical.");
  }
  return checkKey(certificate, label);
}

export function checkDates({ validFrom, validTo }: CertificateFields, label: string = OWN): TlsRefusal | undefined {
  // A date in a rare form is invalid here. It fails neither comparison, since Go may be able to read it.
  const isOutOfDate = Date.now() < validFrom.getTime() || Date.now() > validTo.getTime();
  if (!isOutOfDate) return undefined;
  return refusal(
    `${label} is valid only from ${validFrom.toUTCString()} to ${validTo.toUTCString()}`,
    "Start its validity a little in the past, and make a new one at each start.",
  );
}

/** What Go asks of each certificate in a chain. */
function checkUse(certificate: CertificateFields, label: string): TlsRefusal | undefined {
  const { extensions, extendedUsages } = certificate;
  const unknown = extensions.find(({ oid, isCritical }) => isCritical && !KNOWN_EXTENSIONS.includes(oid));
  if (unknown) {
    return refusal(
      `${label} has the critical extension ${unknown.oid}, which core does not know`,
      "Remove the extension, or do not mark it as critical.",
    );
  }
  if (extendedUsages.length > 0 && !extendedUsages.some((usage) => SERVER_USAGES.includes(usage))) {
    return refusal(
      `${label} is not for servers: its extended key usage lacks serverAuth`,
      "Add serverAuth to the extended key usage, or leave that extension out.",
    );
  }
  return checkDates(certificate, label);
}

export function checkName(certificate: CertificateFields, demands: TlsDemands): TlsRefusal | undefined {
  const { dnsNames } = certificate;
  const names = dnsNames ?? (demands.acceptsLooseNames ? [commonNameOf(certificate) ?? ""] : []);
  const accepted = demands.acceptsLooseNames ? ["localhost", "localhost.", "*"] : ["localhost"];
  if (names.some((name) => accepted.includes(name.toLowerCase()))) return undefined;
  const found = dnsNames?.map((name) => JSON.stringify(name)).join(", ") || "no DNS name";
  return new TlsRefusal(
    "name",
    `${OWN} has no SAN for localhost (it has ${found})`,
    "Add the subject alternative name DNS:localhost. Core ignores the common name.",
  );
}

export function checkKey({ keyAlgorithm, keyCurve }: CertificateFields, label: string = OWN): TlsRefusal | undefined {
  if (!Object.values(KEYS).includes(keyAlgorithm)) {
    return refusal(`${label} has a key of the type ${keyAlgorithm}, which core does not support`, KEY_ADVICE);
  }
  if (keyAlgorithm !== KEYS.ecdsa || READABLE_CURVES.includes(keyCurve)) return undefined;
  const curve = keyCurve === "" ? "a curve that it does not name" : `the curve ${keyCurve}, which core does not know`;
  return refusal(`${label} has a key on ${curve}`, KEY_ADVICE);
}

function isSignedBy(certificate: CertificateFields, issuer: CertificateFields): boolean {
  if (!certificate.issuer.equals(issuer.subject)) return false;
  return new X509Certificate(certificate.der).verify(new X509Certificate(issuer.der).publicKey);
}

/** The certificates above `certificate`, up to and including `trusted`. Undefined if no signatures lead there. */
function findIssuers(
  certificate: CertificateFields,
  intermediates: readonly CertificateFields[],
  trusted: CertificateFields,
): CertificateFields[] | undefined {
  if (isSignedBy(certificate, trusted)) return [trusted];
  const issuer = intermediates.find((each) => isSignedBy(certificate, each));
  if (!issuer) return undefined;
  const others = intermediates.filter((each) => each !== issuer);
  const above = findIssuers(issuer, others, trusted);
  return above && [issuer, ...above];
}

/** `issuers` are in order, from the one that signed `own` to the one in the handshake line. */
function checkIssuers(
  own: CertificateFields,
  issuers: readonly CertificateFields[],
  demands: TlsDemands,
): TlsRefusal | undefined {
  let signed = own;
  for (const [intermediatesBelow, issuer] of issuers.entries()) {
    const hash = REFUSED_HASHES[signed.signatureAlgorithm];
    if (hash && !(hash === "SHA-1" && demands.acceptsSha1Certificate)) {
      return refusal(`${signed === own ? OWN : ISSUER} is signed with ${hash}`, "Sign it with SHA-256.");
    }
    if (!issuer.canSign) {
      return refusal(`${ISSUER} may not sign certificates`, "Make it a CA, with keyCertSign in any key usage.");
    }
    if (intermediatesBelow > issuer.maxIntermediates) {
      return refusal(`${ISSUER} allows fewer intermediates than there are`, "Raise or remove its path length limit.");
    }
    const fault = checkForm(issuer, ISSUER, demands) ?? checkUse(issuer, ISSUER);
    if (fault) return fault;
    signed = issuer;
  }
  return undefined;
}

/** The certificates that a provider presents, as DER. */
export interface PresentedCertificates {
  /** The one in its handshake line, which is all that core trusts. */
  readonly trusted: Buffer;
  /** The one that it serves. TLS has proved that it has the key. */
  readonly served: Buffer;
  /** The others that it serves. It is called only if `served` is not the trusted one. */
  intermediates(): readonly Buffer[];
}

export function checkCertificates(presented: PresentedCertificates, demands: TlsDemands): TlsRefusal | undefined {
  const { trusted, served } = presented;
  const own = readCertificate(served);
  const issuers = served.equals(trusted)
    ? []
    : findIssuers(own, presented.intermediates().map(readCertificate), readCertificate(trusted));
  if (!issuers) {
    return refusal(
      "the certificate that it serves is not the one in its handshake line",
      "Print the certificate of the key that the server uses.",
    );
  }
  return (
    checkForm(own, OWN, demands) ?? checkName(own, demands) ?? checkUse(own, OWN) ?? checkIssuers(own, issuers, demands)
  );
}
