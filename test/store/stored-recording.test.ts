import { expect, test } from "vitest";
import { storyName } from "../../src/model/findings.js";
import { findMethod } from "../../src/protocol/methods.js";
import { creation, read, ScriptedRecording } from "./scripted-recording.js";

const CONFIG = { name: "x", size: 1 };
const OBJECT = { ...CONFIG, id: "object-1" };
const WRONG_RESULT = { ...OBJECT, size: 9 };

/** Four sessions of four calls each. The directory of the first is analysed again after the others. */
function fourSessions() {
  const recording = new ScriptedRecording().record(
    { directory: "/a", ...creation('p["k10"]', CONFIG, WRONG_RESULT) },
    { directory: "/b", ...creation('p["k9"]', CONFIG, WRONG_RESULT) },
    { directory: "/c", ...creation('p["k10"]', CONFIG, OBJECT) },
  );
  recording.results();
  recording.record({ directory: "/a", ...creation("other", { name: "y" }, { name: "y", id: "object-2" }) }).results();
  return recording.stored;
}

const stored = fourSessions();
const idsOf = (rows) => Array.from(rows, ({ id }) => id);

test.each([
  [{ sessions: [2] }, [5, 6, 7, 8]],
  [{ sessions: [1, 3], after: 3 }, [4, 9, 10, 11, 12]],
  [{ sessions: [2], story: 6 }, [6, 7, 8]],
  [{ launch: 3 }, [3, 4]],
  [{ sessions: [] }, []],
  [{ sessions: [99] }, []],
])("the calls of %j", (scope, expected) => {
  expect(idsOf(stored.calls(scope))).toEqual(expected);
  expect(stored.callIds(scope)).toEqual(expected);
});

test("call ids can be limited, and can leave out a method unless the call has a finding", () => {
  expect(stored.callIds({ sessions: [2], limit: 2 })).toEqual([5, 6]);
  expect(stored.callIds({ sessions: [2, 3] }, [findMethod("ApplyResourceChange", 6).path])).toEqual([
    5, 6, 7, 8, 9, 10, 11,
  ]);
  expect(stored.sessionCallCount(2)).toBe(4);
});

test("calls are read across pages", () => {
  const recording = new ScriptedRecording().record({ launches: [[read(OBJECT)]] });
  for (let count = 1; count < 2000; count++)
    recording.write("INSERT INTO calls (launch, method, started_at) VALUES (1, '', 1)");
  expect(idsOf(recording.stored.calls({ sessions: [1] }))).toEqual(
    Array.from({ length: 2000 }, (_, index) => index + 1),
  );
});

test("stories of several directories are in order of name, and then of id", () => {
  expect(idsOf(stored.stories())).toEqual([14, 6, 2, 10]);
  expect(idsOf(stored.stories({ sessions: [1, 2] }))).toEqual([6, 2]);
  expect(stored.storyIds([1, 2, 3])).toEqual([6, 2, 10]);
  expect(stored.stories({ containing: 'p["k9"]' }).map(storyName)).toEqual(['scripted_thing.p["k9"]']);
});

test("findings can be read by session, by call and by count", () => {
  expect(stored.findings().map(({ call }) => call)).toEqual([4, 8]);
  expect(stored.findings({ sessions: [2, 3] })).toMatchObject([{ call: 8, rule: "inconsistent-result" }]);
  expect(stored.findingIds([1, 2]).map(({ id }) => stored.finding(id).call)).toEqual([4, 8]);
  expect(stored.findingIdsOfCall(stored.call(4))).toEqual([1]);
  expect(stored.findingCounts()).toEqual(new Map([["error", 2]]));
});

test("a call's messages are not shown until they have been searched for secrets", () => {
  const recording = new ScriptedRecording().record({ launches: [[read(OBJECT)]] });
  const responses = () => recording.stored.decode(recording.stored.call(1)).response;
  expect(responses()).toHaveLength(0);
  recording.results();
  expect(responses()).toHaveLength(1);
});

test("a finding keeps a long text whole, and its row holds only the text's hash", () => {
  const name = "é long text ".repeat(100_000);
  const recording = new ScriptedRecording().record(creation("a", CONFIG, { ...OBJECT, name }));
  recording.results();
  const [finding] = recording.stored.findings();
  expect(JSON.stringify(finding)).toContain(name);
  expect(recording.db.prepare("SELECT length(json) FROM index_findings").pluck().get()).toBeLessThan(10_000);
});
