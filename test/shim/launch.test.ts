import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { connect, createServer } from "node:http2";
import { expect, onTestFinished, test } from "vitest";
import { createIdentity } from "../../src/plugin/certificate.js";
import { ANY_LOOPBACK_PORT, connectTo, listen } from "../../src/plugin/sockets.js";
import { formatHandshake } from "../../src/protocol/handshake.js";
import { Backlog } from "../../src/proxy/backlog.js";
import { Hooks } from "../../src/proxy/hooks.js";
import { ShimmedLaunch } from "../../src/shim/launch.js";
import { ignore, LAUNCH, soon, watcher } from "../support/proxying.js";
import { scratch } from "../support/scratch.js";

function idleProcess() {
  const child = spawn("sleep", ["600"], { stdio: "ignore" });
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

test("a provider that tfwire kills after core has died is not blamed, even if core's connection is still open", async () => {
  // The server answers for the provider's process, so its connections end when that process does.
  const provider = idleProcess();
  const providerExit = once(provider, "exit");
  const server = createServer().on("stream", (stream) => stream.on("error", ignore));
  server.on("connection", (socket) => providerExit.then(() => socket.destroy()));
  onTestFinished(() => void server.close());
  const endpoint = await listen(server, ANY_LOOPBACK_PORT);

  const { seen, addon } = watcher();
  const hooks = new Hooks(new Backlog(), ignore);
  hooks.add("watcher", () => addon);
  const files = scratch({ "1.stdout": `${formatHandshake({ ...endpoint, protocol: 6 })}\n`, "1.stderr": "" });
  const file = { ...LAUNCH, session: "s1", corePid: spawnSync("true").pid, providerPid: provider.pid };
  const launch = new ShimmedLaunch(idleProcess().pid, files.path("1"), file, hooks, createIdentity());
  await soon(() => expect(existsSync(files.path("1.handshake"))).toBe(true));

  const core = await connectTo({ network: "unix", address: files.path("1.sock") });
  const client = connect("http://localhost", { createConnection: () => core }).on("error", ignore);
  client.request({ ":method": "POST", ":path": "/tfplugin6.Provider/ApplyResourceChange" }).on("error", ignore);
  await once(server, "stream");
  await launch.close();

  expect(seen.calls).toMatchObject([{ status: "DROPPED", statusMessage: "core closed the connection" }]);
  expect(await providerExit).toEqual([null, "SIGKILL"]);
});
