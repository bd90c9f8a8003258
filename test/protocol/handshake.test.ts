import { X509Certificate } from "node:crypto";
import { expect, test } from "vitest";
import { createIdentity } from "../../src/plugin/certificate.js";
import { formatHandshake, isFault, parseHandshake, splitHostPort } from "../../src/protocol/handshake.js";
import { fc, mutationsOf } from "../support/arbitraries.js";

const PEM = createIdentity().cert;
const DER = new X509Certificate(PEM).raw;
const unpadded = (data) => Buffer.from(data).toString("base64").replaceAll("=", "");
const withCertificate = (field: string) => `1|6|unix|/s|grpc|${field}`;

test.each([
  { protocol: 5, network: "unix", address: "/tmp/plugin1", certificate: DER },
  { protocol: 6, network: "tcp", address: "127.0.0.1:1234" },
])("a handshake for $network is read back as it was written", (handshake) => {
  const line = formatHandshake(handshake);
  expect(line).not.toContain("=");
  expect(parseHandshake(`${line}\r\n`, "certificate" in handshake)).toEqual(handshake);
});

test("a short certificate field and a multiplexing field are ignored", () => {
  expect(parseHandshake("1|5|unix|/s|grpc|extra|true", false)).toEqual({ protocol: 5, network: "unix", address: "/s" });
});

test.each([
  ["line", "nothing was printed", " "],
  ["line", "not a handshake", "Starting up"],
  ["go-plugin version", '"2"', "2|6|unix|/s|grpc|"],
  ["protocol version", "protocol 4 plugin", "1|4|unix|/s"],
  ["protocol version", '"6.4"', "1|6.4|unix|/s|grpc|"],
  ["network", '"pipe"', "1|6|pipe|/s|grpc|"],
  ["address", '""', "1|6|unix||grpc|"],
  ["address", '"localhost"', "1|6|tcp|localhost|grpc|"],
  ["transport", '"netrpc"', "1|6|unix|/s"],
  ["certificate", "there is none", withCertificate("")],
  ["certificate", "padding", withCertificate(`${unpadded(DER)}=`)],
  ["certificate", "not standard base64", withCertificate(`${unpadded(DER)}-`)],
  ["certificate", "not a DER", withCertificate(unpadded(PEM))],
  ["certificate", "not a DER", withCertificate(unpadded(DER.subarray(0, 100)))],
])("the %s is at fault: %s", (field, problem, line) => {
  expect(parseHandshake(line, true)).toMatchObject({ field, problem: expect.stringContaining(problem) });
});

test("a certificate is a fault if core asked for plaintext", () => {
  expect(parseHandshake(withCertificate(unpadded(DER)), false).problem).toContain("core asked for no TLS");
});

test("a damaged certificate is accepted whole or is a fault, and never an exception", () => {
  fc.assert(
    fc.property(mutationsOf(DER, Buffer.from(PEM)), (data) => {
      const result = parseHandshake(withCertificate(unpadded(data)), true);
      if (isFault(result)) expect(result.problem).toBe("it is not a DER certificate");
      else expect(result.certificate).toEqual(data);
    }),
  );
});

test.each([
  ["[::1]:80", { host: "::1", port: 80 }],
  [":0", { host: "127.0.0.1", port: 0 }],
  ["a:65535", { host: "a", port: 65535 }],
  ["a:65536", undefined],
  ["::1:80", undefined],
])("%s is split into %j", (address, expected) => {
  expect(splitHostPort(address)).toEqual(expected);
});
