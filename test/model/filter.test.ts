import { expect, test } from "vitest";
import { parseFilter } from "../../src/model/filter.js";
import { selectSessions } from "../../src/model/selection.js";
import { decodedCall } from "../support/calls.js";
import { thing } from "../support/scripted.js";

const decoded = decodedCall(
  "ValidateResourceConfig",
  { type_name: "scripted_thing", config: thing({ name: "Two Words", tags: { team: "x" } }) },
  {},
);
const call = {
  ...decoded.call,
  address: 'module.a["x"].scripted_thing.b',
  endedAt: 1500,
  requestBytes: 3000,
  failed: true,
};

test.each([
  ["", true],
  ["method:validate", true],
  ["method=ValidateResourceTypeConfig", true],
  ["method=validate", false],
  ["method:plan,validate type:scripted_*", true],
  ["type:thing*", false],
  ['address:module.a["x"]', true],
  ["provider:script status:error", true],
  ["status!=OK", false],
  ["duration>1s duration<=1500 size>2kb launch=1", true],
  ["duration:>2s", false],
  ['"two words"', true],
  ["team", true],
  ["!team", false],
  ["-method:plan not text:absent", true],
  ["finding:error", false],
])("the filter %j gives %s", (text, expected) => {
  expect(parseFilter(text)(call, { decode: () => decoded })).toBe(expected);
});

test.each([
  ["colour:red", 'no filter field "colour"'],
  ["duration>soon", "not an amount"],
  ["type>3", "compares numbers"],
  ["method:", "lacks a value"],
])("the filter %j is refused", (text, reason) => {
  expect(() => parseFilter(text)).toThrow(reason);
});

test("sessions are chosen by id, list or range, and by default are those of the latest run", () => {
  const recording = {
    kind: "recording",
    sessions: () => [null, "a", "b", "a", "b"].map((run, index) => ({ id: index + 1, run })),
  };
  expect([undefined, "all", "4,1", "2-3,5", "4..99"].map((selector) => selectSessions(recording, selector))).toEqual([
    [3, 5],
    [1, 2, 3, 4, 5],
    [1, 4],
    [2, 3, 5],
    [4, 5],
  ]);
  expect(() => selectSessions(recording, "9")).toThrow("there is no session 9");
  expect(() => selectSessions(recording, "last")).toThrow("does not name sessions");
});
