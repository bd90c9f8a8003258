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
