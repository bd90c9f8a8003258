import { expect, test } from "vitest";
import { episodeHeading, episodeLegend } from "../../src/render/story.js";
import { plainText } from "../../src/render/styled.js";

test("an episode's heading names each of its sessions once", () => {
  const heading = (sessions: number[], action: string | null) =>
    plainText(episodeHeading({ calls: sessions.map((session) => ({ session })), action }));
  expect(heading([1, 1], null)).toBe("Session 1: refresh");
  expect(heading([1, 2, 2], "create")).toBe("Sessions 1,2: create");
});

test("the legend explains only the markers that the table shows", () => {
  const legend = (...rows: object[]) => episodeLegend({ rows }).map(plainText);
  expect(legend({})).toEqual([]);
  expect(legend({ forcesReplacement: true, turnedUnknown: true })).toEqual(["! forces replacement"]);
  expect(legend({ forcesReplacement: true }, { turnedUnknown: true })).toEqual([
    "! forces replacement   * computed, and turned unknown by the provider",
  ]);
});
