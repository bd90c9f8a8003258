import { expect, test } from "vitest";
import { TestRuns } from "../../../src/analysis/addresses/test-runs.js";
import { formatTest } from "../../../src/model/tests.js";

const fact = (kind: string, at: number, run?: string) => ({ kind, at, file: "f", run });
const namesAt = (runs: TestRuns, ...times: number[]) =>
  times.map((time) => runs.at(time)).map((each) => each && formatTest(each));

test("a run block lasts until the next, or until the clean-up", () => {
  const runs = new TestRuns({ facts: [fact("test", 10, "a"), fact("test", 20, "b"), fact("test", 30)], until: 40 });
  expect(namesAt(runs, 5, 15, 25, 35, 45)).toEqual([null, "f, run a", "f, run b", "f", null]);
  expect([15, 35].map((time) => runs.mayOverlapAt(time))).toEqual([false, false]);
});

test("while run blocks overlap, only their file is known", () => {
  const start = (at: number, run: string) => [fact("run begin", at, run), fact("test", at, run)];
  const facts = [...start(10, "a"), ...start(20, "b"), fact("run end", 30, "b"), fact("run end", 40, "a")];
  const runs = new TestRuns({ facts, until: 50 });
  expect(namesAt(runs, 15, 25, 35, 45)).toEqual(["f, run a", "f", "f, run a", "f"]);
  expect([15, 25, 35].map((time) => runs.mayOverlapAt(time))).toEqual([true, true, true]);
});

test("a core that logs the ends of run blocks can overlap its walks in the clean-up, even if the runs did not", () => {
  const facts = [
    fact("run begin", 10, "a"),
    fact("run end", 20, "a"),
    fact("run begin", 20, "b"),
    fact("run end", 30, "b"),
  ];
  const runs = new TestRuns({ facts, until: 50 });
  expect([15, 25, 35].map((time) => runs.mayOverlapAt(time))).toEqual([false, false, true]);
});
