import fc from "fast-check";
import asn1 from "node-forge/lib/asn1.js";
import { expect, test } from "vitest";
import { readCertificate } from "../../src/plugin/certificate-fields.js";
import { readOid, readValues } from "../../src/plugin/der.js";
import { certificate } from "../support/certificates.js";

const SEEDED = { seed: 1 };

test("values of any length are read as node-forge writes them", () => {
  const encode = (text: string) => asn1.toDer(asn1.create(0, asn1.Type.OCTETSTRING, false, text)).getBytes();
  const property = fc.property(fc.array(fc.nat(1000)), (lengths) => {
    const data = Buffer.from(lengths.map((length) => encode("x".repeat(length))).join(""), "latin1");
    expect(readValues(data).map(({ content }) => content.length)).toEqual(lengths);
  });
  fc.assert(property, SEEDED);
});

test.each([
  ["551d11", "2.5.29.17"],
  ["2a864886f70d010101", "1.2.840.113549.1.1.1"],
  ["883703", "2.999.3"],
])("the object identifier %s is %s", (hex, dotted) => {
  expect(readOid({ tag: 6, content: Buffer.from(hex, "hex") })).toBe(dotted);
});

test("reading a damaged certificate does not throw", () => {
  const { der } = certificate();
  const property = fc.property(fc.nat(300), fc.nat(255), (offset, byte) => {
    const damaged = Buffer.from(der).fill(byte, offset % der.length, (offset % der.length) + 1);
    expect(() => readCertificate(damaged)).not.toThrow();
  });
  fc.assert(property, { ...SEEDED, numRuns: 1000 });
});
