import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { ProgressFile } from "../../src/replay/progress-file.js";
import { refuseRealTargets, whyStateIsReal } from "../../src/replay/real-state.js";
import { removeStaleOverrides, ScratchState } from "../../src/replay/scratch-state.js";
import { listDirectory } from "../../src/system/files.js";
import { configurationFiles } from "../../src/terraform/configuration.js";
import { workspaceOf } from "../../src/terraform/workspace.js";
import { scratch } from "../support/scratch.js";

const state = (serial: number, resources: object[]) => JSON.stringify({ lineage: "l", serial, resources });

/** A command in a new directory, where a replay has written serial 1 of the lineage `l`. */
function command(files: Record<string, string>, ...args: string[]) {
  const { root, path } = scratch(files);
  const progressFile = new ProgressFile(path("replay.json"), "key");
  progressFile.addReplayedState({ lineage: "l", serial: "1", isEmpty: false });
  return [workspaceOf(["terraform", ...args], root, {}), progressFile] as const;
}

test.each([
  [{ "terraform.tfstate": state(5, []) }, undefined],
  [{ "terraform.tfstate": state(1, [{}]) }, undefined],
  [{ "terraform.tfstate": state(2, [{}]) }, "did not write"],
  [{ "terraform.tfstate": "not JSON" }, "did not write"],
  [{ "terraform.tfstate.d/other/terraform.tfstate": state(2, [{}]) }, "did not write"],
  [{ "main.tf": 'terraform {\n  backend "s3" {}\n}\n' }, "the s3 backend"],
  [{ ".terraform/terraform.tfstate": '{"backend": {"type": "gcs"}}' }, "the gcs backend"],
])("the state of %j is real: %s", async (files, reason) => {
  expect(await whyStateIsReal(...command(files, "apply"))).toEqual(reason && expect.stringContaining(reason));
});

test("an option that names real state or a remote run is refused", () => {
  const refusal =
    (...args: string[]) =>
    () =>
      refuseRealTargets(...command({ real: state(2, [{}]) }, ...args));
  expect(refusal("apply", "-state-out=real")).toThrow("-state-out=real names state");
  expect(refusal("test", "-cloud-run=app/module")).toThrow("-cloud-run");
  expect(refusal("apply", "-state=new")).not.toThrow();
});

test("the override is the last that core applies, and one that a killed replay has left is removed", () => {
  const { root, path } = scratch({ "main.tf": "", "zz_override.tf": "", "~_override.tf.json": "{}" });
  const before = listDirectory(root);
  const remove = new ScratchState(path(".tfwire"), root).addOverride(scratch().path("target"));
  expect(configurationFiles(root).at(-1)).toMatch(/_tfwire_replay_override\.tf$/);
  symlinkSync(path("gone"), path("1_tfwire_replay_override.tf"));
  removeStaleOverrides(root);
  expect(listDirectory(root)).toHaveLength(before.length + 1);
  remove();
  expect(listDirectory(root)).toEqual(before);
});
