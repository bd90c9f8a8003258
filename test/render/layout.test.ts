import stringWidth from "string-width";
import { expect, test } from "vitest";
import { fit, table, truncateStart, wrap } from "../../src/render/layout.js";
import { line, plainText } from "../../src/render/styled.js";
import { fc } from "../support/arbitraries.js";

const mixed = fc.string({
  unit: fc.constantFrom("a", "b", " ", "語", "🧑‍🔧", "🇳🇴", "é", "e\u0301", "\x1b", "…"),
  maxLength: 40,
  size: "max",
});
const width = fc.integer({ min: 4, max: 30 });

test("a fitted line takes exactly its cells, and one cut at the start no more", () => {
  fc.assert(
    fc.property(mixed, mixed, width, (a, b, cells) => {
      expect(stringWidth(plainText(fit(line(a, b), cells)))).toBe(cells);
      expect(stringWidth(plainText(truncateStart(line(a, b), cells)))).toBeLessThanOrEqual(cells);
    }),
  );
});

test("wrapping loses nothing but spaces, and fits", () => {
  fc.assert(
    fc.property(mixed, width, (text, cells) => {
      const lines = wrap(line(text), cells).map(plainText);
      expect(lines.join("").replaceAll(" ", "")).toBe(plainText(line(text)).replaceAll(" ", ""));
      expect(Math.max(...lines.map((each) => stringWidth(each)))).toBeLessThanOrEqual(cells);
    }),
  );
});

test("columns stay aligned past wide characters, and give way where they may", () => {
  const columns = [
    { title: "A", min: 4, keepsEnd: true },
    { title: "B", align: "right" },
  ];
  const rows = [
    ["日本語", "1"],
    ["module.thing[12]", "22"],
  ].map((cells) => cells.map((cell) => line(cell)));
  expect(table(columns, rows, 12).map(plainText)).toEqual(["A          B", "日本語     1", "…ing[12]  22"]);
});
