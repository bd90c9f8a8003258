import { expect, test } from "vitest";
import { episodesOf } from "../../src/analysis/episodes.js";
import { formatPath } from "../../src/values/path.js";
import { object } from "../../src/values/value.js";
import { apply, command, plan, read, recordingOf } from "../support/analysis.js";
import { plainOf } from "../support/calls.js";
import { UNKNOWN } from "../support/scripted.js";

const created = { config: { name: "a" }, planned: { name: "a", id: UNKNOWN } };
const stored = { name: "a", id: "1" };
const recording = recordingOf(
  command("plan", plan(created)),
  command("apply", plan(created), apply({ ...created, applied: stored })),
  command(
    "plan",
    read({ sent: stored, returned: stored }),
    plan({ prior: stored, config: { name: "b" }, planned: { name: "b", id: "1" }, requires_replace: [".name"] }),
  ),
);
const episodes = episodesOf(recording, recording.stories()[0]);
const rowAt = ({ rows }, path: string) => rows.find((row) => formatPath(row.path) === path);

test("a saved plan and its apply are one episode, and the next plan is another", () => {
  expect(episodes.map(({ action, calls }) => [action, calls.map(({ id }) => id)])).toEqual([
    ["create", [1, 2, 3]],
    ["replace", [4, 5]],
  ]);
});

test("a plan that creates an object which exists, as a tainted one does, is a replacement", () => {
  const tainted = recordingOf(
    command("apply", plan(created), apply({ ...created, applied: stored })),
    command("plan", read({ sent: stored, returned: stored }), plan(created)),
  );
  expect(episodesOf(tainted, tainted.stories()[0]).map(({ action }) => action)).toEqual(["create", "replace"]);
});

test("a row follows a computed attribute through the columns", () => {
  const row = rowAt(episodes[0], ".id");
  expect(plainOf(object(row.cells))).toEqual({ config: null, planned: UNKNOWN, "re-planned": UNKNOWN, applied: "1" });
  expect(row).toMatchObject({ turnedUnknown: true, forcesReplacement: false });
});

test("an existing object has rows only for what changes", () => {
  expect(episodes[1].rows).toMatchObject([{ path: ["name"], forcesReplacement: true, turnedUnknown: false }]);
});
