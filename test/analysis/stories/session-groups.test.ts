import { expect, test } from "vitest";
import { GivenFiles, groupSessions } from "../../../src/analysis/stories/session-groups.js";
import { fingerprint } from "../../../src/values/equality.js";
import { valueFrom } from "../../support/calls.js";

const SESSIONS = ["/a", "/b", "/c", "/a", "/d"].map((directory, index) => ({
  id: index + 1,
  command: ["terraform", "apply"],
  directory,
  workspace: "default",
}));

const file = (kind: string, digest: string, ...sessions: (number | null)[]) =>
  sessions.map((session) => ({ kind, digest, session }));

test.each([
  ["by directory", [], [], "1,4 2 3 5"],
  ["across a shared plan file", file("plan", "p", 4, 5), [], "1,4,5 2 3"],
  ["across a chain of plan files", [...file("plan", "p", 2, 3), ...file("plan", "q", 5, 3)], [], "1,4 2,3,5"],
  ["apart in spite of a shared state file", file("state", "s", 1, 2), [], "1,4 2 3 5"],
  [
    "apart in spite of given plan files",
    [...file("plan", "p", 1, null), ...file("plan", "q", 2, null)],
    [],
    "1,4 2 3 5",
  ],
  ["across the given files that they match", [], [3, 4], "1,3,4 2 5"],
])("sessions are grouped %s", (_name, snapshots, matchingGivenFiles, expected) => {
  const groups = groupSessions(SESSIONS, snapshots, new Set(matchingGivenFiles));
  expect(groups.map((group) => group.map(({ id }) => id)).join(" ")).toBe(expected);
});

const INSTANCE = { typeName: "a_thing", attributes: valueFrom({ id: "1" }) };
const STATE = fingerprint(INSTANCE.attributes);
const GIVEN = new GivenFiles([{ instances: () => [INSTANCE] }]);

test.each([
  ["starts from the object", "a_thing", { from: STATE }, true],
  ["leaves the object", "a_thing", { to: STATE }, true],
  ["plans the object", "a_thing", { planned: STATE }, true],
  ["moves the object to another type", "a_other", { from: STATE, sourceType: "a_thing" }, true],
  ["has the same values in another type", "a_other", { from: STATE }, false],
  ["has other values", "a_thing", { from: "other" }, false],
])("whether a given file matches a call that %s", (_name, typeName, facts, expected) => {
  expect(GIVEN.match([{ typeName, facts }], [])).toBe(expected);
});

test("a given file matches a session that starts with the object in its state, even with no call about it", () => {
  expect(GIVEN.match([], [{ moment: "start", instances: () => [INSTANCE] }])).toBe(true);
});
