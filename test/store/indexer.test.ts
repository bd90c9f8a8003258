import { afterAll, beforeEach, describe, expect, test, vi } from "vitest";
import { analyse } from "../../src/analysis/analyse.js";
import { readEntries } from "../../src/store/call-index.js";
import { IndexWriter } from "../../src/store/index-writer.js";
import { isAnalysed, revisionOf, updateIndex } from "../../src/store/indexer.js";
import { removeSessions } from "../../src/store/maintenance.js";
import { readSecrets } from "../../src/store/secret-index.js";
import { fc } from "../support/arbitraries.js";
import { history, playHistory } from "./random-history.js";
import { apply, creation, plan, planFile, read, ScriptedRecording, stateFile, upgrade } from "./scripted-recording.js";

const CONFIG = { name: "x", size: 1 };
const OBJECT = { ...CONFIG, id: "object-1" };
const OTHER_OBJECT = { ...CONFIG, id: "object-2" };

const createIn = (directory: string, result = OBJECT) => ({ directory, ...creation("p", CONFIG, result) });
const planIn = (directory: string, state = OBJECT) => ({
  command: "plan",
  directory,
  launches: [[upgrade(state), read(state), plan(state, CONFIG)]],
});

/**
 * Updates the index, and returns the groups of sessions that were analysed. The analysis reads each group's launches.
 */
function analysedGroups({ stored }: ScriptedRecording) {
  const launches = vi.spyOn(stored, "launches");
  updateIndex(stored);
  const groups = launches.mock.calls.map(([sessions]) => sessions);
  launches.mockRestore();
  return groups;
}

/** Runs `action` in the middle of the next update, after its first read has found the groups to analyse. */
function afterFindingGroups(action: () => void) {
  const { read } = IndexWriter.prototype;
  const spy = vi.spyOn(IndexWriter.prototype, "read").mockImplementation(function (findGroups) {
    spy.mockRestore();
    const groups = read.call(this, findGroups);
    action();
    return groups;
  });
}

// The scripted calls start at the time 1. With the real time, each one that is pending would hang.
const setClock = (now: number) => vi.spyOn(Date, "now").mockReturnValue(now);
beforeEach(() => void setClock(2));
afterAll(() => vi.restoreAllMocks());

test("at every read, the index equals a rebuilt one, and its stories are those of linking all sessions at once", () => {
  const check = (commands) => {
    const recording = new ScriptedRecording();
    playHistory(recording, commands, () => expect(recording.results()).toEqual(recording.rebuiltResults()));

    const { stored } = recording;
    const sessions = stored.sessions();
    const whole = analyse({
      sessions,
      launches: stored.launches(),
      entries: readEntries(
        stored,
        sessions.map(({ id }) => id),
      ),
      snapshots: stored.snapshots(),
      call: (id) => stored.call(id),
      decode: (id) => stored.decode(stored.call(id)),
      output: (launch) => stored.output(launch),
    });
    expect(stored.stories().sort((a, b) => a.id - b.id)).toEqual(whole.stories);
    for (const [id, placement] of whole.placements) expect(stored.call(id)).toMatchObject(placement);
  };
  fc.assert(fc.property(history, check), { numRuns: 8 });
});

describe("what is analysed again", () => {
  test("only the directory and workspace of a new session", () => {
    const recording = new ScriptedRecording().record(createIn("/a"), createIn("/b"));
    expect(analysedGroups(recording)).toEqual([[1], [2]]);
    expect(analysedGroups(recording)).toEqual([]);
    expect(analysedGroups(recording.record(planIn("/a")))).toEqual([[1, 3]]);
    expect(analysedGroups(recording.record({ ...createIn("/a"), workspace: "test" }))).toEqual([[4]]);
    expect(recording.results().stories.map(({ id, sessions }) => [id, sessions])).toEqual([
      [2, [1, 3]],
      [6, [2]],
      [13, [4]],
    ]);
  });

  test("also the directory in which its plan was saved", () => {
    const saving = { command: "plan", launches: [[plan(null, CONFIG)]], end: [planFile("saved")] };
    const recording = new ScriptedRecording().record(saving, createIn("/b"));
    updateIndex(recording.stored);
    const launches = [[plan(null, CONFIG), apply(null, CONFIG, OBJECT)]];
    recording.record({ directory: "/c", launches, start: [planFile("saved")] });
    expect(analysedGroups(recording)).toEqual([[1, 3]]);
    expect(recording.stored.story(1)).toMatchObject({ sessions: [1, 3], lastStep: "create" });
  });

  test("the directories that a given file describes, but not for a session that it does not describe", () => {
    const withoutState = (session) => ({ ...session, end: [] });
    const recording = new ScriptedRecording().record(withoutState(createIn("/a")), createIn("/b", OTHER_OBJECT));
    expect(recording.results().calls[3].address).toBe(null);
    expect(recording.give(stateFile({ given: OBJECT })).results().calls[3].address).toBe("scripted_thing.given");
    expect(analysedGroups(recording.record(planIn("/b", OTHER_OBJECT)))).toEqual([[2, 3]]);
    expect(analysedGroups(recording.record(planIn("/c")))).toEqual([[1, 4]]);
    expect(recording.results()).toEqual(recording.rebuiltResults());
  });

  test("a session that a given file no longer counts as the end of", () => {
    const recording = new ScriptedRecording().record(createIn("/a")).give(stateFile({ renamed: OBJECT }));
    expect(recording.results().calls[3].address).toBe("scripted_thing.renamed");
    expect(recording.record(createIn("/b", OTHER_OBJECT)).results().calls[3].address).toBe("scripted_thing.p");
  });

  test("a live session at each of its writes, while the others are left alone", () => {
    const recording = new ScriptedRecording().record(createIn("/a"));
    updateIndex(recording.stored);
    for (const _write of recording.writes({ ...planIn("/b"), end: [stateFile({ p: OBJECT })] })) {
      expect(analysedGroups(recording)).toEqual([[2]]);
    }
    expect(recording.results()).toEqual(recording.rebuiltResults());
  });

  test("a session with a call that hangs, whenever the time waited has grown by a tenth", () => {
    const recording = new ScriptedRecording().record(createIn("/a"));
    const writes = recording.writes(planIn("/b"));
    while (!recording.stored.call(5)) writes.next();
    updateIndex(recording.stored);
    const analysedAt = (now) => {
      setClock(now);
      return analysedGroups(recording);
    };
    expect([2999, 3001, 3200, 60_001].map(analysedAt)).toEqual([[], [[2]], [], [[2]]]);
    expect(recording.stored.findings()).toMatchObject([
      { rule: "unfinished-call", severity: "note", call: 5, details: { waited_ms: { value: "60000" } } },
    ]);
  });

  test("a session whose recorder has died, although nothing was written", () => {
    const recording = new ScriptedRecording().record(createIn("/a"));
    const writes = recording.writes(planIn("/b"));
    while (!recording.stored.call(5)) writes.next();
    expect(recording.results().findings).toEqual([]);
    recording.loseRecorders();
    expect(analysedGroups(recording)).toEqual([[2]]);
    expect(recording.stored.findings()).toMatchObject([{ rule: "unfinished-call", session: 2, call: 5 }]);
  });
});

test("calls that were indexed before their schema was recorded are searched for secrets again", () => {
  const recording = new ScriptedRecording();
  const launches = [[plan(null, { secrets: { key: "hunter22" } })]];
  for (const _write of recording.writes({ launches, hasLateSchema: true })) updateIndex(recording.stored);
  expect(readSecrets(recording.stored).map(({ text }) => text)).toContain("hunter22");
});

test("sessions that were deleted with SQL lose their stories and findings", () => {
  const faulty = createIn("/b", { ...OBJECT, size: 9 });
  const recording = new ScriptedRecording().record(createIn("/a"), faulty, planIn("/a"));
  expect(recording.results().findings).toMatchObject([{ rule: "inconsistent-result", session: 2 }]);
  recording.write("DELETE FROM sessions WHERE id < 3");
  expect(recording.results()).toMatchObject({ stories: [{ id: 9, sessions: [3] }], findings: [] });
});

describe("two processes at once", () => {
  test("a slow reader does not overwrite a newer analysis", () => {
    const recording = new ScriptedRecording().record(createIn("/a"));
    afterFindingGroups(() => {
      recording.record(planIn("/a"));
      updateIndex(recording.openReader());
    });
    updateIndex(recording.stored);
    expect(recording.stored.stories()).toMatchObject([{ id: 2, sessions: [1, 2] }]);
    expect(isAnalysed(recording.stored, revisionOf(recording.stored))).toBe(true);
  });

  test("a reader starts again if the recording is pruned under it", () => {
    const recording = new ScriptedRecording().record(createIn("/a"), planIn("/a"));
    afterFindingGroups(() => removeSessions(recording.openReader(), [1]));
    updateIndex(recording.stored);
    expect(recording.stored.stories()).toMatchObject([{ id: 5, sessions: [2] }]);
  });

  test("the next reader finishes a group that was only half saved", () => {
    const recording = new ScriptedRecording().record(createIn("/a"));
    updateIndex(recording.stored);
    recording.record(planIn("/a"));
    recording.db.exec("CREATE TRIGGER fail BEFORE INSERT ON index_stories BEGIN SELECT raise(ABORT, 'stopped'); END");
    expect(() => updateIndex(recording.stored)).toThrow("stopped");
    recording.db.exec("DROP TRIGGER fail");
    expect(recording.results().stories).toMatchObject([{ id: 2, sessions: [1, 2], callCount: 6 }]);
  });

  test("a reader that is open rebuilds an index that another version of tfwire has replaced", () => {
    const recording = new ScriptedRecording().record(createIn("/a"));
    const before = recording.results();
    recording.db.exec(`DROP TABLE index_state; DROP TABLE index_sessions; DELETE FROM index_stories;
      CREATE TABLE index_state (version INTEGER NOT NULL, last_snapshot INTEGER NOT NULL, analysed TEXT)`);
    recording.db.prepare("INSERT INTO index_state VALUES (1, 0, ?)").run(revisionOf(recording.stored));
    expect(recording.results()).toEqual(before);
  });
});
