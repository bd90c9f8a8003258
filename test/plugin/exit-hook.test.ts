/** Each test runs a small program that launches a plugin, and then ends in its own way. */
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { expect, test, vi } from "vitest";
import { isAlive } from "../../src/system/processes.js";
import { scratch } from "../support/scratch.js";

const LAUNCH_BUNDLE = buildSync({
  entryPoints: [fileURLToPath(new URL("../../src/plugin/launch.ts", import.meta.url))],
  bundle: true,
  format: "esm",
  platform: "node",
  write: false,
}).outputFiles[0].text;

function runProgram(beforeLaunch: string, afterLaunch: string) {
  const { script, write } = scratch({ "launch.mjs": LAUNCH_BUNDLE });
  const binary = script("plugin", 'echo "1|6|unix|$PLUGIN_UNIX_SOCKET_DIR|grpc|"; exec sleep 600');
  const program = write(
    "program.mjs",
    `import { launchPlugin } from "./launch.mjs";
    ${beforeLaunch}
    const plugin = launchPlugin(${JSON.stringify(binary)});
    const { handshake } = await plugin.started;
    console.log(JSON.stringify({ pid: plugin.pid, directory: handshake.address }));
    ${afterLaunch}`,
  );
  const env = { PATH: process.env.PATH };
  const { status, signal, stdout } = spawnSync(process.execPath, [program], { env, encoding: "utf8" });
  return { ending: signal ?? status, ...JSON.parse(stdout) };
}

test.each([
  ["exits", "", "process.exit(3)", 3],
  ["throws", "", 'throw new Error("no")', 1],
  ["is killed by a signal", "", 'process.kill(process.pid, "SIGTERM")', "SIGTERM"],
  [
    "handles the signal itself, once",
    'process.once("SIGINT", () => setImmediate(() => process.exit(7)));',
    'process.kill(process.pid, "SIGINT")',
    7,
  ],
])("a plugin and its socket directory are gone when the program %s", async (_name, before, after, expected) => {
  const { ending, pid, directory } = runProgram(before, after);
  expect(ending).toBe(expected);
  expect(existsSync(directory)).toBe(false);
  await vi.waitFor(() => expect(isAlive(pid)).toBe(false), { timeout: 60_000 });
});
