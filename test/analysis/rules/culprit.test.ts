import { describe, expect, test } from "vitest";
import { analyse } from "../../../src/analysis/analyse.js";
import { DROPPED_BY } from "../../../src/model/records.js";
import { call, findingsOf, jsonOf, launch, plan, session, sourcesOf, THING_TYPE } from "../../support/analysis.js";
import { logText, requestLines } from "../../support/provider-log.js";
import { thing } from "../../support/scripted.js";

const create = (config = {}, startedAt = 10, droppedBy = "provider") =>
  call("ApplyResourceChange", { ...THING_TYPE, config: thing(config) }, undefined, {
    status: "DROPPED",
    statusMessage: DROPPED_BY[droppedBy],
    startedAt,
    endedAt: 50,
  });
const request = (id: string, from: number, ends = "unfinished", says = undefined) =>
  requestLines(id, from, 40.5, { ends, says, rpc: "ApplyResourceChange" });
const panicIn = (...functions: string[]) =>
  `panic: boom\n\ngoroutine 7 [running]:\n${functions.map((name) => `main.${name}(0x1)\n\tmain.go:1\n`).join("")}`;

function crashOf(calls, stderr: string) {
  const findings = findingsOf(session("apply", [launch(calls, { exitCode: 2, stderr })], { exitCode: 1 }));
  expect(findings.map(({ rule }) => rule)).toEqual(["crash"]);
  return findings[0];
}

test.each([0, 4, 9])("of ten creates that started one after another, the log proves that number %i panicked", (bad) => {
  const starts = Array.from({ length: 10 }, (_, index) => 10 + 2 * index);
  const requests = starts.map((at, index) => request(`r${index}`, at + 0.5, index === bad ? "unwound" : "unfinished"));
  const calls = starts.map((at) => create({}, at));
  const crash = crashOf(calls, logText(...requests) + panicIn("create"));
  expect(crash).toMatchObject({ culprit: bad + 1, guess: false, path: null });
  expect([crash.calls[0], crash.calls.length]).toEqual([bad + 1, 10]);
});

test("of creates that started together, the order gives a guess, and a logged name gives proof", () => {
  const calls = [create({ name: "tom" }), create({ name: "rex" })];
  const logSaying = (says) => logText(request("a", 11.5, "unwound", says), request("b", 12.5)) + panicIn("create");
  expect(crashOf(calls, logSaying("creating"))).toMatchObject({ culprit: 1, guess: true });
  expect(crashOf(calls, logSaying("creating rex"))).toMatchObject({ culprit: 2, guess: false });
});

test("a call that started after the request that panicked is no suspect, whatever the stack says", () => {
  const calls = [create(), create({ rule: [{ port: 1 }] }, 20)];
  const stderr = logText(request("a", 11.5, "unwound")) + panicIn("expandRule");
  expect(crashOf(calls, stderr)).toMatchObject({ culprit: 1, guess: false, path: null });
});

test("if two requests panicked, the stack could be that of either", () => {
  const stderr = logText(request("a", 11.5, "unwound"), request("b", 21.5, "unwound")) + panicIn("create");
  expect(crashOf([create(), create({}, 20)], stderr)).toMatchObject({ culprit: 1, guess: true });
});

test("an exit without a panic is put down to the request that logged last, as a guess", () => {
  const lateLines = requestLines("a", 30.5, 0, { ends: "unfinished", rpc: "ApplyResourceChange" });
  const stderr = `${logText(request("a", 11.5), request("b", 21.5), lateLines)}no token\n`;
  expect(crashOf([create(), create({}, 20)], stderr)).toMatchObject({
    culprit: 1,
    guess: true,
    message: expect.stringMatching(/^The provider exited with status 2: no token\./),
  });
});

test("without a log, the guess is the call with the block that the innermost function is named after", () => {
  const calls = [create({ rule: [{ port: null }] }), create({ tags: { a: "b" } }), create()];
  expect(crashOf(calls, panicIn("expandFirewallRules", "expandTags"))).toMatchObject({
    culprit: 1,
    guess: true,
    path: ".rule[0]",
  });
});

test("without a log or telling names, the guess is the odd one out, or else the newest call", () => {
  const calls = (size: number) => [create({ size: 1 }), create({ size }), create({ size: 3 })];
  expect(crashOf(calls(0), panicIn("create"))).toMatchObject({ culprit: 2, guess: true });
  expect(crashOf(calls(2), panicIn("create"))).toMatchObject({ culprit: 3, guess: true });
});

test("of only two creates, the odd one out is found by the plans of the others", () => {
  const plans = [0, 1, 2].map((size) => plan({ config: { size }, planned: { size } }));
  const calls = [...plans, create({ size: 0 }), create({ size: 1 })];
  expect(crashOf(calls, panicIn("create"))).toMatchObject({ culprit: 4, guess: true });
});

// The provider goes with the test's process, and core is killed at that moment, so either connection can close first.
describe.each([
  ["provider", "provider"],
  ["core", "core"],
  ["provider", "core"],
  ["core", "provider"],
])("when the process of an acceptance test ends, and two calls are dropped by the %s and the %s", (...sides) => {
  function findingsIfRequestIs(ends: string) {
    const calls = sides.map((side, index) => create({}, 10 + 10 * index, side));
    const stderr = logText(request("a", 11.5), request("b", 21.5, ends));
    const inProcess = launch(calls, { binary: null, handshake: null, exitCode: null, stderr });
    return findingsOf(session("apply", [inProcess], { exitCode: null, signal: "SIGKILL" }));
  }

  test("a panic in the log is one crash", () => {
    expect(findingsIfRequestIs("unwound")).toMatchObject([
      { rule: "crash", blame: "provider", culprit: 2, calls: [2, 1], guess: false, panic: null },
    ]);
  });

  test("with no panic in the log, the provider is neither blamed nor cleared", () => {
    const unfinished = {
      rule: "unfinished-call",
      blame: "unknown",
      cut_off_by: "SIGKILL",
      advice: expect.stringContaining("output of `go test`"),
    };
    expect(findingsIfRequestIs("unfinished")).toMatchObject([unfinished, unfinished]);
  });
});

test("a fixture's culprit stands, and no other call is blamed if that one was left out", () => {
  const sources = sourcesOf(
    session("apply", [launch([create(), create()], { exitCode: 2, stderr: panicIn("create") })]),
  );
  const findingsWith = (culprit) => jsonOf(analyse({ ...sources, knownCulprit: () => culprit }).findings);
  expect(findingsWith({ call: 1, guess: false })).toMatchObject([{ culprit: 1, guess: false, calls: [1, 2] }]);
  expect(findingsWith({ call: 7, guess: false })).toMatchObject([{ culprit: null, calls: [1, 2] }]);
});
