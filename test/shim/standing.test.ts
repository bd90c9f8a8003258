/** How a standing shim finds its provider. With no cookie it just runs that, so no recorder is involved. */
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { userMirrors } from "../../src/shim/implied-mirrors.js";
import { SHELL } from "../../src/system/shell.js";
import { scratch } from "../support/scratch.js";
import { SAVED_AS } from "../terraform/samples.js";

const SOURCE = ["provider.sh", "standing.sh", "shim.sh"].map((name) =>
  readFileSync(new URL(`../../src/shim/${name}`, import.meta.url)),
);
const SHIM = `tfwire_provider=h.test/a/b tfwire_platform=os_arch tfwire_binary=\n${SOURCE.join("\n")}`;

const entry = (address: string, version: string) =>
  `provider "${address}" {\n  version     = "${version}"\n  constraints = "9.9.9"\n}\n`;
const LOCK = entry("h.test/a/bb", "1.0.0") + entry("h.test/a/b", "2.0.0") + entry("h.test/a/c", "3.0.0");

describe.each(["/bin/sh", SHELL[0]])("under %s", (shell) => {
  function runShim(lockFile, { data = ".terraform", platform = "os_arch", env = {}, body = undefined } = {}) {
    const made = scratch({ shim: SHIM, ...(lockFile && { ".terraform.lock.hcl": lockFile }) });
    for (const version of ["1.0.0", "2.0.0", "3.0.0"]) {
      made.script(
        `${data}/providers/h.test/a/b/${version}/${platform}/terraform-provider-b_v${version}`,
        body ?? `echo ${version}`,
      );
    }
    const { status, stdout } = spawnSync(shell, ["shim"], { cwd: made.root, env, encoding: "utf8" });
    return [status, stdout.trim()];
  }

  // Core reads no UTF-16.
  const ways = Object.entries(SAVED_AS).filter(([name]) => name !== "UTF-16");
  test.each(ways)("it runs the version of a lock file saved with %s", (_name, save) => {
    expect(runShim(save(LOCK))).toEqual([0, "2.0.0"]);
    expect(runShim(save(entry("h.test/a/b", "3.0.0")))).toEqual([0, "3.0.0"]);
  });

  test("it skips an entry that is commented out, and follows TF_DATA_DIR and core's platform", () => {
    const old = entry("h.test/a/b", "1.0.0");
    const lockFile = `${LOCK}/*\n${old}*/\n${old.replace(/^/gm, "# ")}`;
    expect(runShim(lockFile, { data: "my data", platform: "x_y", env: { TF_DATA_DIR: "my data" } })).toEqual([
      0,
      "2.0.0",
    ]);
  });

  test.each([
    ["tfwire", { TF_TEMP_LOG_PATH: "/run/core.log", TFWIRE_CORE_LOG: "/run/core.log" }, ""],
    [
      "the user, under run",
      { TF_TEMP_LOG_PATH: "/my.log", TFWIRE_CORE_LOG: "/run/core.log" },
      "TF_TEMP_LOG_PATH=/my.log",
    ],
    ["the user", { TF_TEMP_LOG_PATH: "/my.log" }, "TF_TEMP_LOG_PATH=/my.log"],
  ])("a provider inherits the path of core's log only if it is the user's: set by %s", (_who, env, inherited) => {
    const body = "command -p env | command -p sed -n /_LOG/p";
    expect(runShim(LOCK, { env, body })).toEqual([0, inherited]);
  });

  test.each([undefined, entry("h.test/a/c", "3.0.0"), entry("h.test/a/b", "4.0.0")])(
    "it runs no other build if the lock file is %j",
    (lockFile) => {
      expect(runShim(lockFile)).toEqual([1, expect.stringContaining("tfwire unwrap")]);
    },
  );
});

test("the mirrors that core finds by itself on macOS", () => {
  expect(userMirrors({ HOME: "/h" }, "darwin")).toEqual([
    "/h/.terraform.d/plugins",
    "/h/Library/Application Support/io.terraform/plugins",
    "/Library/Application Support/io.terraform/plugins",
  ]);
});
