import { readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import Database from "better-sqlite3";
import { expect, onTestFinished, test, vi } from "vitest";
import { imageOf } from "../../src/store/database.js";
import { pruneFile } from "../../src/store/maintenance.js";
import { scratch } from "../support/scratch.js";
import { errorWith, MIB, replaceFs, reportSpace } from "./faulty-system.js";
import { plan, ScriptedRecording } from "./scripted-recording.js";

/** A recording of three sessions, on a disk that reports too little room to prune it in place. */
function onFullDisk() {
  const session = { command: "plan", launches: [[plan(null, { name: "a".repeat(50_000) })]] };
  const directory = scratch({ "a.db": imageOf(new ScriptedRecording().record(session, session, session).db) });
  reportSpace({ total: 1000 * MIB, free: MIB });
  // This leaves /dev/shm as the only place for the safety copy.
  vi.stubEnv("HOME", directory.root);
  onTestFinished(() => void vi.unstubAllEnvs());
  return { path: directory.path("a.db"), link: directory.path("link.db") };
}

function column(path: string, sql: string) {
  const db = new Database(path);
  const values = db.prepare(sql).pluck().all();
  db.close();
  return values;
}

test("the file shrinks in place, also through a link, and its ids are not used again", () => {
  const { path, link } = onFullDisk();
  symlinkSync(path, link);
  const before = statSync(path);
  pruneFile(link, [1, 3]);
  expect(statSync(path)).toMatchObject({ ino: before.ino, mode: before.mode });
  expect(statSync(path).size).toBeLessThan(before.size / 2);
  expect(column(path, "SELECT id FROM sessions")).toEqual([2]);
  expect(column(path, "SELECT seq FROM sqlite_sequence WHERE name = 'sessions'")).toEqual([3]);
  expect(column(path, "PRAGMA journal_mode")).toEqual(["wal"]);
});

test("a file that another connection has open is refused", () => {
  const { path } = onFullDisk();
  const other = new Database(path);
  other.pragma("user_version");
  expect(() => pruneFile(path, [1])).toThrow("is open in another process");
  other.close();
  expect(column(path, "SELECT id FROM sessions")).toEqual([1, 2, 3]);
});

test("a limit on file size stops it before the file is changed", () => {
  const { path } = onFullDisk();
  const before = readFileSync(path);
  replaceFs("writeFileSync", () => {
    throw errorWith("EFBIG");
  });
  expect(() => pruneFile(path, [1])).toThrow("EFBIG");
  expect(readFileSync(path).equals(before)).toBe(true);
});

test("if the file cannot be written, the error names a private copy of what was to be kept", () => {
  const { path } = onFullDisk();
  let writes = 0;
  replaceFs("writeFileSync", (real, ...args) => {
    if (++writes === 2) throw errorWith("ENOSPC");
    real(...args);
  });
  let failure = { message: "", hint: "" };
  try {
    pruneFile(path, [1]);
  } catch (error) {
    failure = error;
  }
  const [copy] = /\S+tfwire-pruned-\S+\.db/.exec(failure.hint);
  onTestFinished(() => rmSync(copy));
  expect(failure.message).toBe(`${path} could not be rewritten, and may be damaged: the disk is full`);
  expect(statSync(copy).mode & 0o777).toBe(0o600);
  expect(column(copy, "SELECT id FROM sessions")).toEqual([2, 3]);
});
