import { appendFileSync, closeSync, existsSync, fstatSync, openSync } from "node:fs";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { CoreLogReader } from "../../src/record/core-log-reader.js";
import { scratch } from "../support/scratch.js";

afterEach(() => vi.useRealTimers());

const WALK = "2030-01-02T03:04:05.678Z [DEBUG] Starting graph walk: walkPlan\n";

/** A reader, and the file as core has it open. `batches` has the kinds of the facts in each row that is stored. */
function following(options = {}) {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const path = scratch().write("core.log", "");
  const core = openSync(path, "a");
  onTestFinished(() => closeSync(core));
  const batches: string[][] = [];
  const session = { callCount: 0, coreLog: ({ facts }) => batches.push(facts.map(({ kind }) => kind)) };
  const reader = new CoreLogReader(path, session, options);
  const log = (text: string) => {
    appendFileSync(core, text);
    vi.runOnlyPendingTimers();
  };
  return { path, core, batches, session, reader, log };
}

test("facts are stored as their lines end, also once the file has no name", () => {
  const { path, batches, session, reader, log } = following();
  reader.removeName();
  log(WALK + WALK.slice(0, 30));
  log(WALK.slice(30));
  log("");
  expect([existsSync(path), batches]).toEqual([false, [["walk"], ["walk"]]]);

  // A row without facts tells readers how far the log has been read.
  session.callCount++;
  log("");
  reader.close();
  expect(batches.slice(2)).toEqual([[], []]);
});

test("nothing is stored for a core that writes no log", () => {
  const { batches, session, reader, log } = following();
  session.callCount++;
  log("");
  reader.close();
  expect(batches).toEqual([]);
});

test("when its disk is nearly full, the log is emptied from then on, and is not taken to be whole", () => {
  const options = { minFreeBytes: 0 };
  const { core, batches, reader, log } = following(options);
  log(WALK);
  options.minFreeBytes = Number.MAX_SAFE_INTEGER;
  log(WALK);
  log(WALK);
  expect(fstatSync(core).size).toBe(0);
  reader.close();
  expect(batches).toEqual([["walk"]]);
});
