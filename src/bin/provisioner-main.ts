/** Stands in for a provisioner, which core must launch itself. It does the handshake, and passes bytes to the replay server at its argument. */

import { rmSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { createIdentity, fromPem } from "../plugin/certificate.js";
import { listen } from "../plugin/sockets.js";
import { secureServer } from "../plugin/tls.js";
import { formatHandshake } from "../protocol/handshake.js";

const [target = ""] = process.argv.slice(2);
const address = `${target}.${process.pid}`;
const ca = process.env.PLUGIN_CLIENT_CERT;
const identity = ca ? createIdentity() : undefined;

function pass(core: Socket): void {
  const server = connect(target);
  for (const socket of [core, server]) socket.on("error", () => {}).on("close", () => process.exit(0));
  core.pipe(server).pipe(core);
}

process.on("SIGINT", () => {}).on("exit", () => rmSync(address, { force: true }));
const server = identity && ca ? secureServer({ identity, certificate: fromPem(ca) }, pass) : createServer(pass);
console.log(
  formatHandshake({ ...(await listen(server, { network: "unix", address })), protocol: 5, certificate: identity?.der }),
);
