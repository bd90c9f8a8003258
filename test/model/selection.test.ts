import { expect, test } from "vitest";
import { requireCall, requireStories, selectSessions, suggestResource } from "../../src/model/selection.js";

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

test("a call is chosen by its id, written in digits only", () => {
  const recording = { call: (id) => (id === 10 ? { id } : undefined) };
  expect(requireCall(recording, "10")).toEqual({ id: 10 });
  expect(() => requireCall(recording, "1e1")).toThrow("there is no call 1e1");
});

const ADDRESSES = ["a_b.c[0]", "a_b.c[1]", "a_b.cd", "module.m.x_y.z"];
const withStories = {
  stories: () =>
    ADDRESSES.map((address, id) => ({ id, address, typeName: id < 3 ? "a_b" : "x_y", candidates: [], sessions: [1] })),
  calls: () => [{ address: "x_y.before_move", story: 3 }],
};

test.each([
  ["a_b.c[1]", [1]],
  ["a_b.c", [0, 1]],
  ["a_b", [0, 1, 2]],
  ["module.m", [3]],
  ["x_y.before_move", [3]],
])("the name %s selects the stories %j", (name, ids) => {
  expect(requireStories(withStories, name).map(({ id }) => id)).toEqual(ids);
});

test("a name that selects no story is refused", () => {
  expect(() => requireStories(withStories, "a_b.d")).toThrow("no recorded resource is called a_b.d");
});

test.each([
  ["a_bb", "Did you mean a_b?"],
  ["module.n", "Did you mean module.m?"],
  ["a_b.cdd", "Did you mean a_b.cd?"],
  ["x_z.something", "Did you mean x_y?"],
  ["x_y.something", undefined],
])("for the name %s, the hint is %s", (name, hint) => {
  expect(suggestResource(withStories.stories(), name)).toBe(hint);
});
