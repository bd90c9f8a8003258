import { expect, test } from "vitest";
import { overlapOf, timingOf } from "../../src/analysis/timing.js";
import { call, command, recordingOf, THING_TYPE } from "../support/analysis.js";

test("intervals that only touch do not overlap, and one with no end lasts until the end", () => {
  const intervals = [
    { startedAt: 5, endedAt: 10 },
    { startedAt: 0, endedAt: 5 },
    { startedAt: 20, endedAt: null },
  ];
  expect(overlapOf(intervals, 23)).toEqual({ peak: 1, busyMs: 13 });
});

test("idle time is what start-ups and calls leave of a session, with go-plugin's streams left out", () => {
  const recording = recordingOf(
    command(
      "plan",
      call("StreamStdio", {}, undefined, { startedAt: 1, endedAt: 100 }),
      call("ReadResource", THING_TYPE, {}, { startedAt: 10, endedAt: 20 }),
      call("ReadResource", THING_TYPE, {}, { startedAt: 15, endedAt: 45 }),
    ),
  );
  expect(timingOf(recording, [1])).toMatchObject({
    wallMs: 100,
    idleMs: 64,
    peakConcurrency: 2,
    byMethod: [{ name: "ReadResource", calls: 2, totalMs: 40, maxMs: 30 }],
    launches: [{ name: "scripted", totalMs: 1 }],
    slowest: [{ id: 3 }, { id: 2 }],
  });
});
