import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { ProgressFile } from "../../src/replay/progress-file.js";
import { fixtureOf } from "../fixture/scripted-fixture.js";
import { scratch } from "../support/scratch.js";

const FIXTURE = fixtureOf([[]]);

test("progress is kept for each fixture, through a new ignore rule, until it is reset", () => {
  const path = scratch().path(".tfwire/replay.json");
  const progress = { used: [3], secrets: { key: "text" } };
  new ProgressFile(FIXTURE, { reset: false, path }).save(progress);
  const progressOf = (fixture, reset = false) => new ProgressFile(fixture, { reset, path }).progress;
  expect(progressOf(fixtureOf([[]], { ignore: [{ path: ".a" }] }))).toEqual(progress);
  expect(progressOf(fixtureOf([[], []]))).toBeUndefined();
  expect(progressOf(FIXTURE, true)).toBeUndefined();
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

test.each(["{", '{"progress": 1}'])("the damaged file %j is refused, unless it is reset", (text) => {
  const path = scratch().write("replay.json", text);
  expect(() => new ProgressFile(FIXTURE, { reset: false, path })).toThrow("is damaged");
  expect(new ProgressFile(FIXTURE, { reset: true, path }).progress).toBeUndefined();
});
