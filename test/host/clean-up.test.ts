import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { CleanUpProcess } from "../../src/host/clean-up.js";
import { scratch } from "../support/scratch.js";

test("closing kills a provider that is left, skips a pid file that is still empty, and removes the directory", async () => {
  const provider = spawn("sleep", ["600"]);
  onTestFinished(() => provider.kill());
  const exited = once(provider, "exit");
  const { root } = scratch({ "1.provider": `${provider.pid}\n`, "2.provider": "" });
  const cleanUp = new CleanUpProcess(root);
  cleanUp.start(process.pid);
  await cleanUp.close();
  expect(await exited).toEqual([null, "SIGKILL"]);
  expect(existsSync(root)).toBe(false);
});

test("closing removes the directory although a shim's last report creates a file in it meanwhile", async () => {
  // The many files make the removal last long enough for the report to fall into it.
  const others = Array.from({ length: 2000 }, (_, index) => [`other-${index}`, ""]);
  const { root } = scratch({ control: "", ...Object.fromEntries(others) });
  const script = "echo started; while [ -e control ]; do :; done; echo done 1<>control";
  const shim = spawn("/bin/sh", ["-c", script], { cwd: root, stdio: ["ignore", "pipe", "ignore"] });
  onTestFinished(() => shim.kill());
  const exited = once(shim, "exit");
  await once(shim.stdout, "data");
  await new CleanUpProcess(root).close();
  await exited;
  expect(existsSync(root)).toBe(false);
});
