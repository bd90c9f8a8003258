import { EventEmitter, once } from "node:events";
import { existsSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { type LaunchOptions, launchPlugin } from "../../src/plugin/launch.js";
import { MAGIC_COOKIE, MAX_HANDSHAKE_BYTES } from "../../src/protocol/handshake.js";
import { scratch } from "../support/scratch.js";

const SERVE = 'echo "1|6|unix|$PLUGIN_UNIX_SOCKET_DIR|grpc|"; exec sleep 600';

/** Launches a shell script as a plugin. */
function launch(body: string, options?: LaunchOptions) {
  const plugin = launchPlugin(scratch().script("plugin", body), options);
  onTestFinished(async () => {
    await plugin.stop();
  });
  return plugin;
}

test("the handshake is parsed, and stop kills the plugin and removes the socket directory made for it", async () => {
  const plugin = launch(SERVE);
  const { line, handshake, timedOut } = await plugin.started;
  expect(handshake).toMatchObject({ protocol: 6, network: "unix" });
  expect([line, timedOut]).toEqual([`1|6|unix|${handshake.address}|grpc|`, false]);
  expect(existsSync(handshake.address)).toBe(true);

  expect(await plugin.stop()).toEqual({ exitCode: null, signal: "SIGKILL" });
  expect(existsSync(handshake.address)).toBe(false);
});

test("a socket directory that the caller gives is used, and is left in place", async () => {
  const { root } = scratch();
  const plugin = launch(SERVE, { socketDirectory: root });
  expect((await plugin.started).handshake.address).toBe(root);
  await plugin.stop();
  expect(existsSync(root)).toBe(true);
});

test("the plugin gets go-plugin's variables, unless the caller unsets them", async () => {
  const body = 'echo "$TF_PLUGIN_MAGIC_COOKIE $PLUGIN_PROTOCOL_VERSIONS $PLUGIN_CLIENT_CERT"';
  const withCertificate = launch(body, { identity: { cert: "PEM", key: "" } });
  expect((await withCertificate.started).line).toBe(`${MAGIC_COOKIE.TF_PLUGIN_MAGIC_COOKIE} 5,6 PEM`);
  const withoutCookie = launch(body, { env: { TF_PLUGIN_MAGIC_COOKIE: undefined, PLUGIN_CLIENT_CERT: "inherited" } });
  expect((await withoutCookie.started).line).toBe(" 5,6 ");
});

test("a silent plugin is killed when the time limit passes", async () => {
  const plugin = launch("exec sleep 600", { handshakeTimeoutMs: 20 });
  expect(await plugin.started).toMatchObject({
    line: null,
    timedOut: true,
    handshake: { field: "line", problem: "it printed nothing in 0.02 s" },
  });
  expect((await plugin.exited).signal).toBe("SIGKILL");
});

test("the default time limit is core's 60 s, and a line without its newline does not count", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  try {
    const output = new EventEmitter();
    const plugin = launch("printf '1|6|unix|/s|grpc|'; exec sleep 600", { onOutput: () => output.emit("data") });
    await once(output, "data");
    await vi.advanceTimersByTimeAsync(59_999);
    expect(await Promise.race([plugin.started, "waiting"])).toBe("waiting");
    await vi.advanceTimersByTimeAsync(1);
    expect(await plugin.started).toMatchObject({
      timedOut: true,
      handshake: { problem: "it printed no newline after its first line" },
    });
  } finally {
    vi.useRealTimers();
  }
});

test("a plugin that exits early leaves its status, its plain stderr and all of its output", async () => {
  let printed = "";
  const plugin = launch(`echo '{"@level":"info"}' >&2; echo 'panic: no' >&2; exit 2`, {
    onOutput: (_stream, data) => {
      printed += data;
    },
  });
  expect(await plugin.started).toMatchObject({
    line: null,
    timedOut: false,
    handshake: { problem: "nothing was printed" },
  });
  expect(await plugin.exited).toEqual({ exitCode: 2, signal: null });
  expect([plugin.stderr, printed]).toEqual(["panic: no\n", '{"@level":"info"}\npanic: no\n']);
});

test("an endless first line is cut where core gives up on it", async () => {
  const plugin = launch("printf '%070000d' 0; exec sleep 600");
  expect((await plugin.started).line).toBe("0".repeat(MAX_HANDSHAKE_BYTES));
});

test("a binary that cannot be run is reported, and leaves no exit hook", async () => {
  const { path } = scratch({ file: "" });
  const listeners = process.listenerCount("SIGHUP");
  await expect(launchPlugin(path("missing")).started).rejects.toThrow(/cannot run .*missing: no such file/);
  expect(() => launchPlugin(path("file/below"))).toThrow(/cannot run .*: a part of the path is not a directory/);
  expect(process.listenerCount("SIGHUP")).toBe(listeners);
});
