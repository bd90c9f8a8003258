import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { fixtureKey, ProgressFile } from "../../src/replay/progress-file.js";
import { create, fixtureOf } from "../fixture/scripted-fixture.js";
import { scratch } from "../support/scratch.js";

const PROGRESS = { used: [3], secrets: { key: "text" } };

test("a fixture keeps its key through a new ignore rule, and not through a new recording", () => {
  const keyOf = (id: string, rest = {}) => fixtureKey(fixtureOf([[create({}, { id })]], rest));
  expect(keyOf("a", { ignore: [{ path: ".a" }] })).toBe(keyOf("a"));
  expect(keyOf("b")).not.toBe(keyOf("a"));
});

test("replays that share the file keep each other's progress, and a reset forgets only its own", () => {
  const path = scratch().path(".tfwire/replay.json");
  const [one, two] = ["one", "two"].map((key) => new ProgressFile(path, key));
  one.saveProgress("here", PROGRESS);
  two.saveProgress("here", PROGRESS);
  expect([one.progressIn("here"), one.progressIn("there")]).toEqual([PROGRESS, undefined]);
  one.reset();
  expect([one.usedCalls, two.usedCalls]).toEqual([[], [3]]);
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

test.each(["{", '{"progress": 1}'])("the damaged file %j is refused, until it is reset", (text) => {
  const file = new ProgressFile(scratch().write("replay.json", text), "key");
  expect(() => file.progressIn("here")).toThrow("is damaged");
  file.reset();
  expect(file.progressIn("here")).toBeUndefined();
});
