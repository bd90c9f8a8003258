import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import type { TLSSocket } from "node:tls";
import { errorCode, reasonOf } from "../errors.js";
import { connectTo } from "../plugin/sockets.js";
import { UntrustedPeer } from "../plugin/tls.js";
import { isFault, parseHandshake } from "../protocol/handshake.js";
import { within } from "../system/timers.js";

import { Examination, type Step } from "./examination.js";

/** What a client opens with: the magic words, and an empty SETTINGS frame. */
const HTTP2_PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";

export const certificateNames: Step = ({ ready }) => {
  const certificate = new X509Certificate(ready.certificate);
  if (certificate.checkHost("localhost", { subject: "never" }) === undefined) {
    return {
      problem: `its certificate has no SAN for localhost (it has ${certificate.subjectAltName ?? "none"})`,
      advice: "Add the subject alternative name DNS:localhost. Core ignores the common name.",
    };
  }
  if (Date.parse(certificate.validFrom) <= Date.now() && Date.now() <= Date.parse(certificate.validTo))
    return "SAN has localhost, and it is in date";
  return {
    problem: `its certificate is valid only from ${certificate.validFrom} to ${certificate.validTo}`,
    advice: "Start its validity a little in the past, and make a new one at each start.",
  };
};

export const listening: Step = async ({ ready }) => {
  try {
    (await connectTo(ready)).destroy();
    return "it accepts connections";
  } catch (error) {
    return {
      problem: `nothing listens at ${ready.address}: ${reasonOf(error)}`,
      advice: "Listen before printing the handshake line, and print the address that is really bound.",
    };
  }
};

/** Resolves to the socket once the server has sent something, which in TLS 1.3 is the first sign that it accepts us. */
async function secureSocket({ ready, identity, timeoutMs }: Examination): Promise<TLSSocket | Error> {
  const open = async (): Promise<TLSSocket> => {
    const socket = (await connectTo(ready, { identity, certificate: ready.certificate })) as TLSSocket;
    socket.write(HTTP2_PREFACE);
    const isAnswered = await Promise.race([
      once(socket, "data").then(() => true),
      once(socket, "close").then(() => false),
    ]);
    socket.destroy();
    if (!isAnswered && socket.alpnProtocol === "h2") throw new Error("it closed the connection");
    return socket;
  };
  return (
    (await within(
      timeoutMs,
      open().catch((error: Error) => error),
    )) ?? new Error("it did not answer")
  );
}

async function speaksPlaintext({ ready, timeoutMs }: Examination): Promise<boolean> {
  const socket = await connectTo(ready);
  socket.write(HTTP2_PREFACE);
  const [data] =
    (await within(
      Math.min(timeoutMs, 2000),
      Promise.race([once(socket, "data"), once(socket, "close")]).catch(() => []),
    )) ?? [];
  socket.destroy();
  // An HTTP/2 server opens with a SETTINGS frame.
  return Buffer.isBuffer(data) && data[3] === 4;
}

export const tls: Step = async (exam) => {
  const socket = await secureSocket(exam);
  if (!(socket instanceof Error)) return "mutual TLS works with a P-521 client certificate, as core's is";
  if (await speaksPlaintext(exam))
    return {
      problem: "it serves plaintext, though it printed a certificate",
      advice: "When PLUGIN_CLIENT_CERT is set, serve TLS with the certificate in the handshake line.",
    };
  if (/NO_APPLICATION_PROTOCOL/.test(errorCode(socket) ?? "")) return "a TLS server answers";
  if (socket instanceof UntrustedPeer)
    return { problem: socket.message, advice: "Print the certificate of the key that the server uses." };

  const other = new Examination(exam.binary, exam.directory, exam.timeoutMs, "P-256");
  const line = await within(exam.timeoutMs, other.plugin.firstLine);
  const handshake = parseHandshake(line ?? "", true);
  other.handshake = isFault(handshake) ? undefined : handshake;
  const takesOthers = other.handshake && !((await secureSocket(other)) instanceof Error);
  await other.plugin.stop();
  return takesOthers
    ? {
        problem: "it refuses a P-521 client certificate, which core's is, though it takes P-256",
        advice: "Enable ecdsa_secp521r1_sha512 in the TLS library. BoringSSL, which gRPC's C core uses, has it off.",
      }
    : {
        problem: `the TLS handshake fails: ${reasonOf(socket)}`,
        advice: "Serve TLS 1.2 or newer, ask for a client certificate, and trust the one in PLUGIN_CLIENT_CERT.",
      };
};

export const alpn: Step = async (exam) => {
  const socket = await secureSocket(exam);
  return !(socket instanceof Error) && socket.alpnProtocol === "h2"
    ? "h2"
    : { problem: "it does not select h2 by ALPN", advice: "Offer the application protocol h2 in the TLS settings." };
};
