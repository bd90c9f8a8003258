/** Checks the tests' provider in Python with Ruff's linter and formatter. */
import { spawnSync } from "node:child_process";
import { PYTHON_PROVIDER, pythonTool } from "./python.js";

for (const command of [["check"], ["format", "--check"]]) {
  const { status } = spawnSync(pythonTool("ruff"), [...command, "--quiet", "--no-cache", PYTHON_PROVIDER], {
    stdio: "inherit",
  });
  if (status !== 0) process.exitCode = 1;
}
