import { hash } from "node:crypto";
import { expect, test } from "vitest";
import { decodeText } from "../../src/system/files.js";
import { installedProviders, legacyProviders, PLATFORM, parseLockFile } from "../../src/terraform/installed.js";
import { workspaceOf } from "../../src/terraform/workspace.js";
import { scratch } from "../support/scratch.js";
import { SAVED_AS } from "./samples.js";

const LOCK = 'provider "registry.opentofu.org/a/b" {\n  version = "1.2.3"\n  hashes = [\n    "h1:x/y+z=",\n  ]\n}\n';

const workspaceIn = (directory: string) => workspaceOf(["terraform", "plan"], directory, {});

test.each(Object.entries(SAVED_AS))("a lock file saved with %s reads the same", (_name, save) => {
  expect([...parseLockFile(decodeText(save(LOCK)))]).toEqual([
    ["registry.opentofu.org/a/b", { version: "1.2.3", hashes: ["h1:x/y+z="] }],
  ]);
});

test("a locked provider is found under the only platform installed, and by its exact name", () => {
  const { root, write } = scratch({ ".terraform.lock.hcl": LOCK });
  const directory = ".terraform/providers/registry.opentofu.org/a/b/1.2.3/plan9_mips";
  write(`${directory}/terraform-provider-b-helper`, "");
  const binary = write(`${directory}/terraform-provider-b_v1.2.3`, "");
  write(`${directory}.lock`, "");
  expect(installedProviders(workspaceIn(root))).toEqual([
    { address: "registry.opentofu.org/a/b", binary, version: "1.2.3", hashes: ["h1:x/y+z="] },
  ]);
  expect(installedProviders(workspaceIn(root), "linux_arm64")).toEqual([]);
});

test("Terraform 0.13's providers are found from its selections", () => {
  const { root, write } = scratch({
    ".terraform/plugins/selections.json": '{"h/a/b": {"version": "2.0.0", "hash": "h1:a"}}',
  });
  const binary = write(`.terraform/plugins/h/a/b/2.0.0/${PLATFORM}/terraform-provider-b`, "");
  expect(legacyProviders(workspaceIn(root), "/none/terraform", root)).toEqual([
    { address: "h/a/b", binary, version: "2.0.0", hashes: ["h1:a"] },
  ]);
});

test("Terraform 0.12's providers are found by their hashes", () => {
  const { root, write } = scratch({ "terraform-provider-b_v1.0.0": "another build" });
  write(`.terraform/plugins/${PLATFORM}/lock.json`, JSON.stringify({ b: hash("sha256", "this build") }));
  const binary = write(".terraform.d/plugins/terraform-provider-b_v2.1.0-rc.1_x4", "this build");
  expect(legacyProviders(workspaceIn(root), "/none/terraform", root)).toEqual([
    { address: "registry.terraform.io/-/b", binary, version: "2.1.0-rc.1", hashes: [] },
  ]);
});
