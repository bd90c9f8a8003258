/** The fields of a certificate (RFC 5280) that Go checks. Node shows only some of them, and takes longer to do so. */
import { type DerValue, readOid, readSequence, readUnsigned, readValues } from "./der.js";

export const EXTENSIONS = {
  subjectKeyIdentifier: "2.5.29.14",
  keyUsage: "2.5.29.15",
  subjectAltName: "2.5.29.17",
  basicConstraints: "2.5.29.19",
  nameConstraints: "2.5.29.30",
  crlDistributionPoints: "2.5.29.31",
  certificatePolicies: "2.5.29.32",
  policyMappings: "2.5.29.33",
  authorityKeyIdentifier: "2.5.29.35",
  policyConstraints: "2.5.29.36",
  extendedKeyUsage: "2.5.29.37",
  inhibitAnyPolicy: "2.5.29.54",
  authorityInfoAccess: "1.3.6.1.5.5.7.1.1",
} as const;

export interface Extension {
  readonly oid: string;
  readonly isCritical: boolean;
  readonly value: Buffer | undefined;
}

/** Algorithms, curves and usages are object identifiers. */
export interface CertificateFields {
  readonly der: Buffer;
  readonly hasNegativeSerial: boolean;
  readonly signatureAlgorithm: string;
  /** The two names are DER, since Go compares them byte for byte. */
  readonly issuer: Buffer;
  readonly subject: Buffer;
  readonly validFrom: Date;
  readonly validTo: Date;
  readonly keyAlgorithm: string;
  /** Empty unless the key names its curve. */
  readonly keyCurve: string;
  readonly extensions: readonly Extension[];
  /** The DNS names among the subject alternative names. Undefined if the extension is absent. */
  readonly dnsNames: readonly string[] | undefined;
  readonly extendedUsages: readonly string[];
  /** Whether its basic constraints and its key usage let it sign other certificates. */
  readonly canSign: boolean;
  /** How many intermediate certificates may come below it. */
  readonly maxIntermediates: number;
}

const TAGS = { boolean: 0x01, integer: 0x02, oid: 0x06, utcTime: 0x17, dnsName: 0x82, version: 0xa0, extensions: 0xa3 };
const COMMON_NAME = "2.5.4.3";
const SIGN_BIT = 0x80;
/** `keyCertSign`, in the first byte of the key usage. */
const CERTIFICATE_SIGNING_BIT = 0x04;
const NO_BYTES = Buffer.alloc(0);

function isTrue(value: DerValue | undefined): boolean {
  return value?.tag === TAGS.boolean && value.content[0] !== 0;
}

/** Reads YYYYMMDDHHMMSSZ, or the same with a year of two digits. Any other form gives an invalid date. */
function readTime(value: DerValue | undefined): Date {
  const text = value?.content.toString("latin1") ?? "";
  const century = text < "50" ? "20" : "19";
  const full = value?.tag === TAGS.utcTime ? century + text : text;
  const day = `${full.slice(0, 4)}-${full.slice(4, 6)}-${full.slice(6, 8)}`;
  return new Date(`${day}T${full.slice(8, 10)}:${full.slice(10, 12)}:${full.slice(12)}`);
}

function readExtension({ content }: DerValue): Extension {
  const members = readValues(content);
  return { oid: readOid(members[0]), isCritical: isTrue(members[1]), value: members.at(-1)?.content };
}

function readDnsNames(subjectAltName: Buffer): string[] {
  const names = readSequence(subjectAltName).filter(({ tag }) => tag === TAGS.dnsName);
  return names.map(({ content }) => content.toString("latin1"));
}

function allowsSigning(keyUsage: Buffer | undefined): boolean {
  // The first byte of a bit string only counts its unused bits.
  const bits = readValues(keyUsage)[0]?.content[1] ?? 0;
  return bits === 0 || (bits & CERTIFICATE_SIGNING_BIT) !== 0;
}

export function readCertificate(der: Buffer): CertificateFields {
  const body = readValues(readSequence(der)[0]?.content);
  // A certificate of version 1 has no version field, and no extensions.
  const hasVersion = body[0]?.tag === TAGS.version;
  const [serial, algorithm, issuer, validity, subject, keyInfo, ...optional] = body.slice(hasVersion ? 1 : 0);
  const [validFrom, validTo] = readValues(validity?.content);
  const [keyAlgorithm, keyParameters] = readSequence(keyInfo?.content);
  const extensions = readSequence(optional.find(({ tag }) => tag === TAGS.extensions)?.content).map(readExtension);
  const extensionValue = (oid: string): Buffer | undefined => extensions.find((each) => each.oid === oid)?.value;

  const subjectAltName = extensionValue(EXTENSIONS.subjectAltName);
  const constraints = readSequence(extensionValue(EXTENSIONS.basicConstraints));
  const pathLength = constraints.find(({ tag }) => tag === TAGS.integer);
  return {
    der,
    hasNegativeSerial: (serial?.content[0] ?? 0) >= SIGN_BIT,
    signatureAlgorithm: readOid(readValues(algorithm?.content)[0]),
    issuer: issuer?.content ?? NO_BYTES,
    subject: subject?.content ?? NO_BYTES,
    validFrom: readTime(validFrom),
    validTo: readTime(validTo),
    keyAlgorithm: readOid(keyAlgorithm),
    keyCurve: keyParameters?.tag === TAGS.oid ? readOid(keyParameters) : "",
    extensions,
    dnsNames: subjectAltName && readDnsNames(subjectAltName),
    extendedUsages: readSequence(extensionValue(EXTENSIONS.extendedKeyUsage)).map(readOid),
    canSign: (!hasVersion || isTrue(constraints[0])) && allowsSigning(extensionValue(EXTENSIONS.keyUsage)),
    maxIntermediates: pathLength ? readUnsigned(pathLength.content) : Number.POSITIVE_INFINITY,
  };
}

export function commonNameOf({ subject }: CertificateFields): string | undefined {
  const attributes = readValues(subject).flatMap(({ content }) => readValues(content));
  const pairs = attributes.map(({ content }) => readValues(content));
  return pairs.findLast(([type]) => readOid(type) === COMMON_NAME)?.[1]?.content.toString();
}
