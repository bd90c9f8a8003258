import { expect, test } from "vitest";
import { removeSessions, sessionsToPrune } from "../../src/store/maintenance.js";
import { readSecrets } from "../../src/store/secret-index.js";
import { plan, ScriptedRecording, stateFile } from "./scripted-recording.js";

test.each([
  [{ keep: 1 }, [1, 3]],
  [{ keep: 9 }, []],
  [{ before: 25 }, [1]],
  [{ keep: 2, before: 99 }, [1]],
])("pruning by %j spares the live session", (rule, expected) => {
  const sessions = [1, 2, 3, 4].map((id) => ({ id, startedAt: id * 10, live: id === 2 }));
  expect(sessionsToPrune(sessions, rule).map(({ id }) => id)).toEqual(expected);
});

test("a removed session takes its stories and secrets with it, and the last one takes the given files", () => {
  const withSecret = (key: string) => ({ command: "plan", launches: [[plan(null, { secrets: { key } })]] });
  const file = stateFile({ p: { id: "object-1" } });
  const recording = new ScriptedRecording().record(withSecret("first secret"), withSecret("second secret"));
  const { stored } = recording.give(file).give(file);
  expect(recording.results().stories).toHaveLength(2);

  removeSessions(stored, [1]);
  expect(recording.results().stories).toMatchObject([{ id: 2, sessions: [2] }]);
  expect(readSecrets(stored).map(({ text }) => text)).toEqual(["second secret"]);
  expect(stored.snapshots()).toHaveLength(1);

  removeSessions(stored, [2]);
  expect(stored.snapshots()).toEqual([]);
  expect(stored.queryNumber("SELECT count(*) FROM blobs")).toBe(0);
});
