/**
 * The program that core launches in place of a provisioner during a replay. It makes go-plugin's handshake, and then
 * passes bytes between core and the replay server. Its one argument is the path of that server's socket.
 */
import { rmSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { onExit } from "signal-exit";
import { createIdentity, fromPem } from "../plugin/certificate.js";
import { listen } from "../plugin/sockets.js";
import { secureServer } from "../plugin/tls.js";
import { formatHandshake } from "../protocol/handshake.js";
import { logFailure } from "../system/debug.js";

const replaySocket = process.argv[2] ?? "";
const ownSocket = `${replaySocket}.${process.pid}`;

/** Core makes one connection, so the program exits when either side closes it. */
function forward(core: Socket): void {
  const replayServer = connect(replaySocket);
  for (const socket of [core, replayServer]) {
    socket.on("error", logFailure("forward a provisioner's calls"));
    socket.on("close", () => process.exit(0));
  }
  core.pipe(replayServer);
  replayServer.pipe(core);
}

// Ctrl-C reaches the whole process group. A plugin ignores it, and leaves it to core to stop the work.
process.on("SIGINT", () => {});
onExit(() => rmSync(ownSocket, { force: true }));

// Core sends its certificate unless it wants a plaintext connection.
const coreCertificate = process.env.PLUGIN_CLIENT_CERT;
const tls = coreCertificate ? { identity: createIdentity(), certificate: fromPem(coreCertificate) } : undefined;
const server = tls ? secureServer(tls, forward) : createServer(forward);
const endpoint = await listen(server, { network: "unix", address: ownSocket });
console.log(formatHandshake({ ...endpoint, protocol: 5, certificate: tls?.identity.der }));
