import { expect, test } from "vitest";
import { compareSessions } from "../../src/analysis/compare.js";
import { formatPath } from "../../src/values/path.js";
import { command, plan, recordingOf } from "../support/analysis.js";

const creating = (name: string, size = 1) => plan({ config: { name }, planned: { name, size } });

test("sessions differ in the resources that were planned differently, or in only one of them", () => {
  const recording = recordingOf(
    command("plan", creating("same"), creating("resized"), creating("removed")),
    command("plan", creating("same"), creating("resized", 2), creating("added")),
  );
  const summaries = compareSessions(recording, 1, 2).map(({ before, after, changes }) => ({
    before: before?.calls[0].id,
    after: after?.calls[0].id,
    paths: changes.map(({ path }) => formatPath(path)),
  }));
  expect(summaries).toEqual([
    { before: 2, after: 5, paths: [".planned.size"] },
    { before: 3, after: undefined, paths: [] },
    { before: undefined, after: 6, paths: [] },
  ]);
});
