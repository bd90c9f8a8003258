import { generateKeyPairSync, randomBytes, sign } from "node:crypto";
import type { asn1 as Asn1 } from "node-forge";
// Only the ASN.1 module is used. The whole library takes ten times as long to load, and cannot make EC certificates.
import asn1 from "node-forge/lib/asn1.js";

/** A private key and its self-signed certificate, as PEM and as DER. */
export interface Identity {
  readonly key: string;
  readonly cert: string;
  readonly der: Buffer;
}

const OIDS = {
  ecdsaWithSha256: "1.2.840.10045.4.3.2",
  commonName: "2.5.4.3",
  subjectAltName: "2.5.29.17",
  basicConstraints: "2.5.29.19",
  extendedKeyUsage: "2.5.29.37",
  serverAuth: "1.3.6.1.5.5.7.3.1",
  clientAuth: "1.3.6.1.5.5.7.3.2",
} as const;

/** Long enough for any debugging session. The key never leaves memory. */
const VALID_DAYS = 365;
const DAY_MS = 86_400_000;

const { Class, Type } = asn1;
const primitive = (type: Asn1.Type, bytes: string): Asn1.Asn1 => asn1.create(Class.UNIVERSAL, type, false, bytes);
const sequence = (...items: Asn1.Asn1[]): Asn1.Asn1 => asn1.create(Class.UNIVERSAL, Type.SEQUENCE, true, items);
const tagged = (tag: number, content: Asn1.Asn1[] | string): Asn1.Asn1 =>
  asn1.create(Class.CONTEXT_SPECIFIC, tag, Array.isArray(content), content);
const oid = (name: keyof typeof OIDS): Asn1.Asn1 => primitive(Type.OID, asn1.oidToDer(OIDS[name]).getBytes());
const toDer = (node: Asn1.Asn1): Buffer => Buffer.from(asn1.toDer(node).getBytes(), "latin1");
const extension = (name: keyof typeof OIDS, value: Asn1.Asn1): Asn1.Asn1 =>
  sequence(oid(name), primitive(Type.OCTETSTRING, toDer(value).toString("latin1")));
const time = (at: number): Asn1.Asn1 =>
  primitive(Type.UTCTIME, `${new Date(at).toISOString().replace(/\D/g, "").slice(2, 14)}Z`);

export function toPem(der: Buffer): string {
  return `-----BEGIN CERTIFICATE-----\n${der.toString("base64").replace(/.{1,64}/g, "$&\n")}-----END CERTIFICATE-----\n`;
}

export function fromPem(pem: string): Buffer {
  return Buffer.from(pem.replace(/-----.*?-----/g, ""), "base64");
}

export type Curve = "P-256" | "P-521";

export interface IdentityOptions {
  /** The default is P-521, as core uses, so that a provider that would refuse core's certificate refuses this one. */
  readonly curve?: Curve;
  /** The name in the subject alternative name, which is where core looks for `localhost`. */
  readonly host?: string;
}

/** A new identity for either side of mutual TLS, like the one that go-plugin's `generateCert` makes (RFC 5280). */
export function createIdentity({ curve = "P-521", host = "localhost" }: IdentityOptions = {}): Identity {
  const { privateKey, publicKey } = generateKeyPairSync("ec", { namedCurve: curve });
  const algorithm = sequence(oid("ecdsaWithSha256"));
  const name = sequence(
    asn1.create(Class.UNIVERSAL, Type.SET, true, [sequence(oid("commonName"), primitive(Type.UTF8, "localhost"))]),
  );
  const extensions = sequence(
    extension("subjectAltName", sequence(tagged(2, host))),
    extension("basicConstraints", sequence(primitive(Type.BOOLEAN, "\xff"))),
    extension("extendedKeyUsage", sequence(oid("serverAuth"), oid("clientAuth"))),
  );
  const version3 = tagged(0, [primitive(Type.INTEGER, "\x02")]);
  const serialNumber = primitive(Type.INTEGER, `\x01${randomBytes(15).toString("latin1")}`);
  const validity = sequence(time(Date.now() - DAY_MS), time(Date.now() + VALID_DAYS * DAY_MS));
  const keyInfo = asn1.fromDer(publicKey.export({ type: "spki", format: "der" }).toString("latin1"));
  // The certificate is self-signed, so its issuer and its subject have the same name.
  const body = sequence(version3, serialNumber, algorithm, name, validity, name, keyInfo, tagged(3, [extensions]));
  const signature = primitive(Type.BITSTRING, `\0${sign("sha256", toDer(body), privateKey).toString("latin1")}`);
  const der = toDer(sequence(body, algorithm, signature));
  return { key: privateKey.export({ type: "pkcs8", format: "pem" }).toString(), cert: toPem(der), der };
}
