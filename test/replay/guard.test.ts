import { expect, test } from "vitest";
import { checkSafeToReplay } from "../../src/replay/guard.js";
import { ProgressFile } from "../../src/replay/progress-file.js";
import { workspaceOf } from "../../src/terraform/workspace.js";
import { fixtureOf } from "../fixture/scripted-fixture.js";
import { scratch } from "../support/scratch.js";

const state = (serial: number, resources: object[]) => JSON.stringify({ lineage: "l", serial, resources });

/** Checks a command in a new directory, where a replay has written serial 1 of the lineage `l`. */
function check(files: Record<string, string>, ...args: string[]) {
  const { root, path } = scratch(files);
  const progressFile = new ProgressFile(fixtureOf([]), { reset: false, path: path("replay.json") });
  progressFile.addReplayedState({ lineage: "l", serial: "1", isEmpty: false });
  return () => checkSafeToReplay(workspaceOf(["terraform", ...args], root, {}), progressFile);
}

test("state is accepted only if it is empty, or as replay left it", () => {
  const apply = (text: string) => check({ "terraform.tfstate": text }, "apply");
  expect(apply(state(5, []))).not.toThrow();
  expect(apply(state(1, [{}]))).not.toThrow();
  expect(apply(state(2, [{}]))).toThrow("holds state that replay did not write");
  expect(apply("not JSON")).toThrow("holds state that replay did not write");
});

test("a remote backend is refused for the commands that would use it", () => {
  const files = { "main.tf": 'terraform {\n  backend "s3" {}\n}\n' };
  expect(check(files, "init")).toThrow("uses the s3 backend");
  expect(check(files, "init", "-backend=false")).not.toThrow();
  expect(check(files, "test")).not.toThrow();
});
