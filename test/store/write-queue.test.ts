import { existsSync } from "node:fs";
import Database from "better-sqlite3";
import { expect, onTestFinished, test, vi } from "vitest";
import { WriteQueue } from "../../src/store/write-queue.js";
import { LaunchWriter, SessionWriter } from "../../src/store/writer.js";
import { scratch } from "../support/scratch.js";
import { errorWith, MIB, replaceFs, reportSpace } from "./faulty-system.js";

const flush = () => vi.advanceTimersByTime(100);

function recording() {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const path = scratch().path(".tfwire/recording.db");
  const queue = new WriteQueue(path);
  const start = () => {
    const session = new SessionWriter(queue, { run: null, command: [], directory: "/a", workspace: "w", startedAt: 1 });
    const launch = new LaunchWriter(session, {
      provider: "p",
      binary: null,
      version: null,
      mutualTls: 0,
      startedAt: 1,
    });
    const send = (bytes: number) =>
      queue.insert("output", { launch: launch.row, stream: "stderr", at: 1, data: Buffer.alloc(bytes) });
    return { session, send };
  };
  const column = (sql: string) => {
    const db = new Database(path);
    const values = db.prepare(sql).pluck().all();
    db.close();
    return values;
  };
  return { path, queue, start, column };
}

test("a session keeps each of its gaps once", async () => {
  const { queue, start, column } = recording();
  const { session } = start();
  for (const gap of ["One.", "Two.", "One."]) {
    session.markGap(gap);
    flush();
  }
  await queue.close();
  expect(column("SELECT gap FROM sessions")).toEqual(["One. Two."]);
});

test.each([
  ["32 MiB of a large disk", { total: 10_000 * MIB, free: 35 * MIB }],
  ["a tenth of a small one", { total: 100 * MIB, free: 13 * MIB }],
])("the reserve is %s, and a batch counts twice", async (_name, space) => {
  reportSpace(space);
  const { queue, start, column } = recording();
  const { send } = start();
  for (const bytes of [2 * MIB, MIB]) {
    send(bytes);
    flush();
  }
  await queue.close();
  expect(column("SELECT length(data) FROM output")).toEqual([MIB]);
  expect(queue.failure.message).toContain("the disk is full or nearly so");
});

test("rows that are only in the write-ahead log count against the reserve", async () => {
  reportSpace({ total: 100 * MIB, free: 13 * MIB });
  const { queue, start, column } = recording();
  const { send } = start();
  for (const bytes of [MIB, MIB]) {
    send(bytes);
    flush();
  }
  await queue.close();
  expect(column("SELECT count(*) FROM output")).toEqual([1]);
});

test.each([
  ["space", { total: 100 * MIB, free: MIB }],
  ["inodes", { total: 100 * MIB, free: 99 * MIB, inodes: 10 }],
])("with too little %s, the file is made only at the end, and only a loss is a gap", async (_name, space) => {
  reportSpace(space);
  const { path, queue, start, column } = recording();
  const [lossy] = [start(), start()];
  lossy.session.markGap("Another reason.");
  for (const bytes of [10, 10]) {
    lossy.send(bytes);
    flush();
  }
  expect(existsSync(path)).toBe(false);
  await queue.close();
  expect(column("SELECT gap FROM sessions")).toEqual([
    expect.stringMatching(/^Another reason\. Some traffic is missing: [^.]*\.$/),
    null,
  ]);
  expect(column("SELECT session FROM launches")).toEqual([1, 2]);
});

test("a shortage that costs no traffic is no failure", async () => {
  const space = reportSpace({ total: 100 * MIB, free: 0 });
  const { queue, start, column } = recording();
  const { send } = start();
  flush();
  space.free = 90 * MIB;
  send(10);
  await queue.close();
  expect([queue.failure, column("SELECT gap FROM sessions")]).toEqual([undefined, [null]]);
  expect(column("SELECT count(*) FROM output")).toEqual([1]);
  expect(space.statfs).toHaveBeenCalledTimes(2);
});

test("a file system that does not report its size is written to", async () => {
  reportSpace({ total: 0, free: 0 });
  const { queue, start, column } = recording();
  start().send(10);
  await queue.close();
  expect(column("SELECT count(*) FROM output")).toEqual([1]);
});

test("a read-only file system with no free space is reported as read-only", async () => {
  reportSpace({ total: MIB, free: 0 });
  const { queue, start } = recording();
  replaceFs("mkdirSync", () => {
    throw errorWith("EROFS");
  });
  start().send(10);
  await queue.close();
  expect(queue.failure.message).toMatch(/^cannot create .*: the file system is read-only$/);
});

test("the traffic of a session that is held stays out of the file until it is released, and no other's does", async () => {
  const { queue, start, column } = recording();
  const [held, other] = [start(), start()];
  const release = queue.hold(held.session.row);
  held.send(1);
  other.send(2);
  flush();
  expect([column("SELECT id FROM sessions"), column("SELECT length(data) FROM output")]).toEqual([[1, 2], [2]]);
  release();
  flush();
  expect(column("SELECT length(data) FROM output")).toEqual([2, 1]);
  await queue.close();
});
