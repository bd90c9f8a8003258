/** The verdicts here are those of the real CLIs. test/e2e/tls.test.ts compares some of them with a direct run. */
import { once } from "node:events";
import { createServer as createPlainServer } from "node:net";
import { createServer } from "node:tls";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createIdentity } from "../../src/plugin/certificate.js";
import { Channel } from "../../src/plugin/channel.js";
import { servePlugin } from "../../src/plugin/server.js";
import { ANY_LOOPBACK_PORT, connectTo, listen } from "../../src/plugin/sockets.js";
import { CURRENT_BUILD, CURRENT_DEMANDS, demandsOf, legacyDemands } from "../../src/plugin/tls-demands.js";
import { TlsRefusal } from "../../src/plugin/tls-refusal.js";
import { scriptedHandler } from "../support/scripted.js";
import { TLS_QUIRKS } from "../support/tls-quirks.js";

const identity = createIdentity({ curve: "P-521" });
const CORES = {
  "1.15": CURRENT_DEMANDS,
  "1.5": demandsOf({ goMinor: 23, grpcMinor: 53, godebug: "tlsrsakex=1,x509negativeserial=1" }),
  "0.12": legacyDemands(),
};

async function serve(quirk: string, accept = (socket) => void socket.resume()) {
  const { options, printed } = TLS_QUIRKS[quirk]();
  const server = createServer({ ca: identity.cert, requestCert: true, ALPNProtocols: ["h2"], ...options }, (socket) =>
    accept(socket.on("error", () => {})),
  );
  onTestFinished(() => void server.close());
  return { server, endpoint: await listen(server, ANY_LOOPBACK_PORT), tls: { identity, certificate: printed } };
}

/** "accepted", or the error. */
async function verdict({ endpoint, tls }, coreDemands = () => CURRENT_DEMANDS) {
  try {
    (await connectTo(endpoint, tls, coreDemands)).destroy();
    return "accepted";
  } catch (error) {
    return error;
  }
}

test.each([
  "tls-1.2",
  "p384-only",
  "rsa-key",
  "ed25519-key",
  "any-eku",
  "signing-usage",
  "unknown-extension",
  "long-lived",
  "upper-case-name",
  "sha1-self-signed",
  "printed-leaf",
  "chain",
  "chain-unordered",
])("%s is accepted on one connection, without asking which core is running", async (quirk) => {
  const provider = await serve(quirk);
  const connected = vi.fn();
  provider.server.on("connection", connected);
  const coreDemands = vi.fn();
  expect(await verdict(provider, coreDemands)).toBe("accepted");
  expect(connected).toHaveBeenCalledOnce();
  expect(coreDemands).not.toHaveBeenCalled();
});

test.each([
  ["no-alpn", "does not select h2", ["1.5", "0.12"]],
  ["other-alpn", "refuses h2", []],
  ["tls-1.1", "nothing newer than TLSv1.1", ["0.12"]],
  ["cbc-only", "does accept TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA384", []],
  ["cbc-sha1", "does accept TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA", ["1.5", "0.12"]],
  ["rsa-exchange", "does accept TLS_RSA_WITH_AES_128_GCM_SHA256", ["1.5", "0.12"]],
  ["ccm-only", "does accept TLS_AES_128_CCM_SHA256", []],
  ["x448-only", "none of core's curves", []],
  ["sha1-handshake", "none of core's signature algorithms", ["1.5", "0.12"]],
  ["ed448-key", "key of the type 1.3.101.113", []],
  ["secp256k1-key", "the curve 1.3.132.0.10", []],
  ["unnamed-curve", "a curve that it does not name", []],
  ["client-eku", "its certificate is not for servers", []],
  ["critical-extension", "critical extension 1.2.3.4", []],
  ["critical-key-id", "2.5.29.14 as critical", ["0.12"]],
  ["repeated-extension", "1.2.3.4 twice", ["0.12"]],
  ["negative-serial", "negative serial number", ["1.5", "0.12"]],
  ["expired", "its certificate is valid only from", []],
  ["not-yet-valid", "its certificate is valid only from", []],
  ["common-name", "no SAN for localhost (it has no DNS name)", ["0.12"]],
  ["other-name", 'it has "example.test"', []],
  ["wildcard-name", 'it has "*"', ["0.12"]],
  ["dotted-name", 'it has "localhost."', ["0.12"]],
  ["chain-secp256k1", "signed its own has a key on the curve 1.3.132.0.10", []],
  ["chain-gap", "not the one in its handshake line", []],
  ["chain-other-name", 'it has "example.test"', []],
  ["chain-client-eku", "signed its own is not for servers", []],
  ["chain-expired", "signed its own is valid only from", []],
  ["chain-not-ca", "may not sign", []],
  ["chain-key-usage", "may not sign", []],
  ["chain-too-long", "fewer intermediates", []],
  ["chain-sha1", "signed with SHA-1", ["0.12"]],
  ["chain-sha224", "signed with SHA-224", []],
])("%s is refused with %j, except by the cores %j", async (quirk, problem, accepting) => {
  const provider = await serve(quirk);
  const refusal = { message: expect.stringContaining(problem), hint: expect.stringMatching(/\.$/) };
  for (const [core, demands] of Object.entries(CORES)) {
    const result = await verdict(provider, () => demands);
    if (accepting.includes(core)) expect(result, core).toBe("accepted");
    else expect(result, core).toMatchObject(refusal);
  }
});

test.each([
  ["no-alpn", CURRENT_BUILD, { GRPC_ENFORCE_ALPN_ENABLED: "FALSE" }, true],
  ["no-alpn", CURRENT_BUILD, { GRPC_ENFORCE_ALPN_ENABLED: "0" }, false],
  ["no-alpn", { ...CURRENT_BUILD, grpcMinor: 66 }, {}, true],
  ["no-alpn", { ...CURRENT_BUILD, grpcMinor: 66 }, { GRPC_ENFORCE_ALPN_ENABLED: "true" }, false],
  ["negative-serial", CURRENT_BUILD, { GODEBUG: "a=1,x509negativeserial=1" }, true],
  [
    "negative-serial",
    { ...CURRENT_BUILD, godebug: "x509negativeserial=1" },
    { GODEBUG: "x509negativeserial=0" },
    false,
  ],
  ["rsa-exchange", CURRENT_BUILD, { GODEBUG: "tlsrsakex=1" }, false],
])("whether %s is accepted by the build %j follows its environment %j", async (quirk, build, env, isAccepted) => {
  const result = await verdict(await serve(quirk), () => demandsOf(build, env));
  expect(result).toEqual(isAccepted ? "accepted" : expect.any(TlsRefusal));
});

test("one dropped connection is not blamed on the cipher suites", async () => {
  const provider = await serve("tls-1.2");
  const front = createPlainServer((socket) => {
    socket.destroy();
    front.removeAllListeners("connection").on("connection", (next) => provider.server.emit("connection", next));
  });
  onTestFinished(() => void front.close());
  const result = await verdict({ ...provider, endpoint: await listen(front, ANY_LOOPBACK_PORT) });
  expect(result).toBeInstanceOf(Error);
  expect(result).not.toBeInstanceOf(TlsRefusal);
});

test("a socket that nothing listens on is reported as such", async () => {
  const provider = await serve("tls-1.2");
  await once(provider.server.close(), "close");
  expect(await verdict(provider)).toMatchObject({ code: "ECONNREFUSED" });
});

describe("a channel", () => {
  async function stop(quirk: string) {
    const inner = await servePlugin(ANY_LOOPBACK_PORT, () => scriptedHandler());
    onTestFinished(() => inner.close());
    const { endpoint, tls } = await serve(quirk, async (outer) => {
      const socket = await connectTo(inner.endpoint);
      outer.pipe(socket).pipe(outer);
    });
    const channel = new Channel({ ...endpoint, protocol: 6, certificate: tls.certificate }, identity);
    onTestFinished(() => channel.close());
    return channel.send("/tfplugin6.Provider/StopProvider", [Buffer.alloc(0)]);
  }

  test.each(["any-eku", "printed-leaf", "chain", "no-alpn"])("accepts %s, as some core does", async (quirk) => {
    expect(await stop(quirk)).toMatchObject({ status: "OK" });
  });

  test("refuses a certificate that does not lead to the printed one, and says so", async () => {
    expect(await stop("chain-gap")).toMatchObject({
      status: "UNAVAILABLE",
      statusMessage: expect.stringContaining("not the one in its handshake line"),
    });
  });
});
