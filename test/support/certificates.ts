/** Certificates with any field set as a test likes, including the ways that no library would allow. */
import { generateKeyPairSync, sign } from "node:crypto";
import asn1 from "node-forge/lib/asn1.js";
import { toPem } from "../../src/plugin/certificate.js";

function der(tag: number, ...parts: (Buffer | string)[]) {
  const content = Buffer.concat(parts.map((part) => (typeof part === "string" ? Buffer.from(part, "latin1") : part)));
  const { length } = content;
  const lengthBytes = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from([tag, ...lengthBytes]), content]);
}
const sequence = (...parts: Buffer[]) => der(0x30, ...parts);
const oid = (dotted: string) => der(0x06, asn1.oidToDer(dotted).getBytes());
const TRUE = der(0x01, "\xff");
const distinguishedName = (name: string) => sequence(der(0x31, sequence(oid("2.5.4.3"), der(0x0c, name))));

function time(daysFromNow: number) {
  const digits = new Date(Date.now() + daysFromNow * 86_400_000).toISOString().replace(/\D/g, "").slice(0, 14);
  return digits < "2050" ? der(0x17, `${digits.slice(2)}Z`) : der(0x18, `${digits}Z`);
}

const extension = (id: string, value: Buffer, isCritical = false) =>
  sequence(oid(id), ...(isCritical ? [TRUE] : []), der(0x04, value));

export const names = (...hosts: string[]) => extension("2.5.29.17", sequence(...hosts.map((host) => der(0x82, host))));
export const usages = (...ids: string[]) => extension("2.5.29.37", sequence(...ids.map(oid)));
export const authority = (maxIntermediates?: number) =>
  extension(
    "2.5.29.19",
    sequence(TRUE, ...(maxIntermediates === undefined ? [] : [der(0x02, Buffer.from([maxIntermediates]))])),
  );
export const octets = (id: string, isCritical: boolean) => extension(id, der(0x04, "abcd"), isCritical);
export const ONLY_FOR_SIGNATURES = extension("2.5.29.15", der(0x03, "\x07\x80"), true);
export const ONLY_FOR_CERTIFICATES = extension("2.5.29.15", der(0x03, "\x02\x04"), true);
export const LOCALHOST = names("localhost");
export const CLIENT_AUTH = "1.3.6.1.5.5.7.3.2";
export const ANY_USAGE = "2.5.29.37.0";

export const ecKeys = (namedCurve = "P-256", options = {}) => generateKeyPairSync("ec", { namedCurve, ...options });

const ECDSA_WITH = { sha1: "1.2.840.10045.4.1", sha224: "1.2.840.10045.4.3.1", sha256: "1.2.840.10045.4.3.2" };

/** The signature is always ECDSA. With no issuer, a certificate whose own key is of another type gets a stranger's. */
export function certificate({
  name = "localhost",
  extensions = [LOCALHOST],
  serial = "\x01",
  days = [-1, 1],
  keys = ecKeys(),
  hash = "sha256",
  issuer = undefined,
} = {}) {
  const signer = issuer?.keys ?? (keys.privateKey.asymmetricKeyType === "ec" ? keys : ecKeys());
  const algorithm = sequence(oid(ECDSA_WITH[hash]));
  const body = sequence(
    der(0xa0, der(0x02, "\x02")),
    der(0x02, serial),
    algorithm,
    distinguishedName(issuer?.name ?? name),
    sequence(...days.map(time)),
    distinguishedName(name),
    keys.publicKey.export({ type: "spki", format: "der" }),
    ...(extensions.length > 0 ? [der(0xa3, sequence(...extensions))] : []),
  );
  const bytes = sequence(body, algorithm, der(0x03, "\0", sign(hash, body, signer.privateKey)));
  return { name, keys, der: bytes, cert: toPem(bytes), key: keys.privateKey.export({ type: "pkcs8", format: "pem" }) };
}
