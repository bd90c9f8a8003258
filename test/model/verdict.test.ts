import { expect, test } from "vitest";
import { processVerdict, sessionVerdict, succeededWithChanges } from "../../src/model/verdict.js";
import { sessionCells } from "../../src/render/sessions.js";
import { session, sourcesOf } from "../support/analysis.js";

const ended = (line: string, exitCode: number | null, signal = null) => ({
  command: ["terraform", ...line.split(" ")],
  exitCode,
  signal,
});

test.each([
  ["plan -detailed-exitcode", 2, "success"],
  ["-chdir=a plan", 2, "success"],
  ["plan -detailed-exitcode=false", 2, "failure"],
  ["plan -detailed-exitcode", 1, "failure"],
  ["apply plan", 2, "failure"],
  ["apply", 0, "success"],
  ["plan", null, "unknown"],
])("%s with the status %s: %s", (line, exitCode, verdict) => {
  expect(sessionVerdict(ended(line, exitCode))).toBe(verdict);
});

test("a signal is a failure, and so is a provider's status 2", () => {
  expect(sessionVerdict(ended("plan", null, "SIGKILL"))).toBe("failure");
  expect(processVerdict({ exitCode: 2, signal: null })).toBe("failure");
});

test("a run has succeeded with changes if a plan found some and no command failed", () => {
  expect(succeededWithChanges([ended("plan", 2), ended("plan", 0), ended("show", 0)])).toBe(true);
  expect(succeededWithChanges([ended("plan", 2), ended("apply", 1)])).toBe(false);
  expect(succeededWithChanges([ended("plan", 0)])).toBe(false);
});

test("the list of sessions shows a plan with changes in the style of a success", () => {
  const { sessions } = sourcesOf(session("plan", [], { exitCode: 2 }), session("apply", [], { exitCode: 2 }));
  const results = sessions.map((each) =>
    sessionCells(each, 0)
      .flat()
      .find(({ text }) => text === "exit 2"),
  );
  expect(results).toMatchObject([{ style: "good" }, { style: "error" }]);
});
