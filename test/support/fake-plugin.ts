/** The scripted provider as a process of its own, with one quirk, named by its argument. */
import { randomBytes } from "node:crypto";
import { writeSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { encode } from "@msgpack/msgpack";
import { createIdentity } from "../../src/plugin/certificate.js";
import { servePlugin } from "../../src/plugin/server.js";
import { ANY_LOOPBACK_PORT, listen } from "../../src/plugin/sockets.js";
import { formatHandshake, MAGIC_COOKIE } from "../../src/protocol/handshake.js";
import { attribute, raw, SCHEMA, schemaOf, scriptedHandler, THING } from "./scripted.js";
import { TLS_QUIRKS } from "./tls-quirks.js";

const quirk = process.argv[2];
const has = (name: string) => quirk === name;

if (process.env.TF_PLUGIN_MAGIC_COOKIE !== (has("cookie") ? "chocolate" : MAGIC_COOKIE.TF_PLUGIN_MAGIC_COOKIE)) {
  console.error("This binary is a plugin.");
  process.exit(1);
}
if (!has("sigint")) process.on("SIGINT", () => {});

const flood = (descriptor: number) => (_request, healthy) => {
  const megabyte = Buffer.from(`${"x".repeat(1023)}\n`.repeat(1024));
  for (let sent = 0; sent < 64 * megabyte.length; ) {
    try {
      sent += writeSync(descriptor, megabyte);
    } catch {
      // A full pipe: core is still reading.
    }
  }
  return healthy;
};
const withThing = (thing: object) => () => ({ ...SCHEMA, resource_schemas: { scripted_thing: thing } });
const nonsense = raw(encode({ id: 1 }));

const BEHAVIOURS = {
  schema: { GetProviderSchema: withThing(schemaOf([attribute("name", "string", "required", "computed")])) },
  rebuilt: {
    GetProviderSchema: withThing({
      block: { ...THING.block, attributes: [...THING.block.attributes, attribute("added", "bool", "optional")] },
    }),
    UpgradeResourceState: (_, healthy) => ({ upgraded_state: { ...healthy.upgraded_state, added: null } }),
  },
  encoding: {
    UpgradeResourceState: () => ({ upgraded_state: nonsense }),
    PlanResourceChange: () => ({ planned_state: nonsense }),
  },
  "flood-stdout": { PlanResourceChange: flood(1) },
  "flood-stderr": { PlanResourceChange: flood(2) },
  environment: {
    ReadDataSource: ({ config }) => ({
      state: { ...config, value: `${process.env[config.name]} in ${process.cwd()}` },
    }),
  },
  "exits-on-stop": {
    StopProvider: () => {
      setTimeout(() => process.exit(0), 10);
      return {};
    },
  },
  "imports-two": {
    GetProviderSchema: withThing(schemaOf([attribute("id", "string", "computed")])),
    PlanResourceChange: ({ proposed_new_state: proposed }) => ({ planned_state: proposed && { id: "a" } }),
    ApplyResourceChange: ({ planned_state: planned }) => ({ new_state: planned }),
    UpgradeResourceState: () => ({ upgraded_state: { id: "a" } }),
    ImportResourceState: ({ type_name }) => ({
      imported_resources: ["a", "b"].map((id) => ({ type_name, state: { id } })),
    }),
  },
  deaf: { ApplyResourceChange: () => new Promise(() => {}) },
};
const handler = scriptedHandler({
  Shutdown: () => {
    if (!has("shutdown")) setTimeout(() => process.exit(0), 10);
    return {};
  },
  ...BEHAVIOURS[quirk],
});
const inner = await servePlugin(ANY_LOOPBACK_PORT, () => handler);

function pass(outer: Socket) {
  const server = connect(Number(inner.endpoint.address.split(":")[1]), "127.0.0.1");
  for (const socket of [outer, server]) socket.setNoDelay().on("error", () => {});
  outer.pipe(server).pipe(outer);
}

const ca = process.env.PLUGIN_CLIENT_CERT;
const identity = ca ? createIdentity({ curve: "P-256", host: has("san") ? "example.test" : "localhost" }) : undefined;
const tlsQuirk = ca ? TLS_QUIRKS[quirk]?.() : undefined;
const tls = {
  ...(has("other-certificate") ? createIdentity() : identity),
  ca,
  requestCert: !has("any-client"),
  ALPNProtocols: has("alpn") ? ["http/1.1"] : ["h2"],
  sigalgs: has("p521") ? "ecdsa_secp256r1_sha256" : undefined,
  ...tlsQuirk?.options,
};
const server = identity && !has("plaintext") ? createTlsServer(tls, pass) : createServer(pass);
// A killed provider leaves its socket behind, so a later one with the same pid needs another name.
const socketName = `fake-${process.pid}-${randomBytes(3).toString("hex")}`;
const socket = {
  network: "unix",
  address: join(process.env.PLUGIN_UNIX_SOCKET_DIR ?? tmpdir(), socketName),
} as const;
const endpoint = await listen(server, has("tcp") ? ANY_LOOPBACK_PORT : socket);
process.on("exit", () => server.close());

const LINES = {
  stray: (line: string) => `Starting up...\n${line}`,
  version: (line: string) => line.replace(/^1/, "2"),
  protocol: (line: string) => line.replace("|6|", "|6.4|"),
  network: (line: string) => line.replace("|unix|", "|pipe|"),
  transport: (line: string) => line.replace("|grpc|", "|http|"),
  padding: (line: string) => `${line}==`,
  pem: (line: string) =>
    line.replace(
      /[^|]*$/,
      Buffer.from(identity?.cert ?? "")
        .toString("base64")
        .replace(/=/g, ""),
    ),
  "long-path": (line: string) => line.replace(endpoint.address, `${endpoint.address}${"x".repeat(100)}`),
  "not-listening": (line: string) => line.replace(endpoint.address, `${endpoint.address}x`),
};
const protocol = process.env.PLUGIN_PROTOCOL_VERSIONS?.includes("6") === false ? 5 : 6;
const line = formatHandshake({ ...endpoint, protocol, certificate: tlsQuirk?.printed ?? identity?.der });
console.log(LINES[quirk]?.(line) ?? line);
