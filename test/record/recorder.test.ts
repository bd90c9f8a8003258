import { existsSync, rmSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { Recorder } from "../../src/record/recorder.js";
import { UNKNOWN_EXIT } from "../../src/system/processes.js";
import { ignore, soon } from "../support/proxying.js";
import { scratch } from "../support/scratch.js";

const START = { run: null, command: [], directory: "/a", workspace: "default", startedAt: 1 };

async function started() {
  const recording = scratch().path("recording.db");
  const failures = [];
  const onWriteFailure = ({ message }) => failures.push(message);
  const recorder = await Recorder.start({ recording, tell: ignore, onWriteFailure, addons: new Map() });
  return { recorder, recording, failures };
}

test("a session that has ended is not kept in memory, and closing ends the others", async () => {
  setFlagsFromString("--expose-gc");
  const collectGarbage = runInNewContext("gc");
  const { recorder } = await started();
  const session = new WeakRef(recorder.openSession(START));
  const stillOpen = recorder.openSession(START);
  await session.deref().end(UNKNOWN_EXIT);
  await nextTurn();
  collectGarbage();
  expect(session.deref()).toBeUndefined();

  expect(await recorder.close()).toEqual({
    sessions: [1, 2],
    calls: 0,
    failure: undefined,
    hasGap: false,
    succeededWithChanges: false,
  });
  await stillOpen.ended.opened;
});

test("a recording that was deleted meanwhile is reported at the end", async () => {
  const { recorder, recording, failures } = await started();
  recorder.openSession(START);
  await soon(() => expect(existsSync(recording)).toBe(true));
  rmSync(recording);
  await recorder.close();
  expect(failures).toEqual([`${recording} was deleted or replaced during the run`]);
});
