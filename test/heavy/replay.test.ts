/** The replays that take minutes, because of their size or their number. */
import { test } from "vitest";
import { expectReplay } from "../support/replay-scenarios.js";

test.each([1, 10])("wide replays from a masked fixture at parallelism %i", (parallelism) =>
  expectReplay("wide", parallelism),
);

test("lifecycle replays ten times in a row", async () => {
  for (let round = 0; round < 10; round++) await expectReplay("lifecycle", 10);
});
