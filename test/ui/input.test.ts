import { expect, test } from "vitest";
import { line, plainText, span } from "../../src/render/styled.js";
import { completeFilter } from "../../ui/input/complete-filter.js";
import { editLine, lineOf, textOf } from "../../ui/input/line-editor.js";
import { BINDINGS } from "../../ui/keys.js";
import { highlight, searchPattern } from "../../ui/rows/highlight.js";
import { viewportOf } from "../../ui/rows/viewport.js";
import { fc } from "../support/arbitraries.js";

/** A `|` is the cursor. */
function edited(text: string, name: string, typed?: string) {
  const [before, after] = text.split("|");
  const result = editLine({ before, after }, { name, text: typed });
  return `${result.before}|${result.after}`;
}

test.each([
  ["a👍🏽|b", "left", "a|👍🏽b"],
  ["a|👍🏽b", "delete", "a|b"],
  ["aé|", "backspace", "a|"],
  ["|a", "backspace", "|a"],
  ["one two  |x", "ctrl-w", "one |x"],
  ["one two|", "ctrl-left", "one |two"],
  ["| one two", "ctrl-right", " one| two"],
  ["one| two", "ctrl-u", "| two"],
  ["one| two", "ctrl-k", "one|"],
  ["one| two", "ctrl-a", "|one two"],
  ["one| two", "f5", "one| two"],
])("%s after %s is %s", (text, key, expected) => {
  expect(edited(text, key)).toBe(expected);
});

test("pasted lines are joined with spaces", () => {
  expect(edited("a |z", "paste", "b\r\nc\n")).toBe("a b c|z");
});

test("moving the cursor never changes the text", () => {
  const moves = fc.array(fc.constantFrom("left", "right", "home", "end", "ctrl-left", "ctrl-right"));
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), moves, (text, names) => {
      expect(textOf(names.reduce((current, name) => editLine(current, { name }), lineOf(text)))).toBe(text);
    }),
  );
});

test.each([
  ["st", 2, ["step:", "status:"]],
  ["a !dur", 3, ["duration>"]],
  ["status:error,pen", 3, ["pending"]],
  ["step:repl", 4, ['"replacement plan"']],
  ["address:", 0, ['module.db["a b"].x.y', "x.z"]],
  ["address:x.", 2, ["x.z"]],
  ["address!=db", 2, ['module.db["a b"].x.y']],
  ["duration>1", 10, []],
])("%j is completed", (typed, length, candidates) => {
  const valuesOf = (field) => (field === "address" ? ['module.db["a b"].x.y', "x.z"] : []);
  expect(completeFilter(typed, valuesOf)).toEqual({ length, candidates });
});

test("highlighting keeps the text, and marks exactly the matches, also across spans", () => {
  const piece = fc.string({ unit: fc.constantFrom("a", "A", "b", ".", "*"), maxLength: 4 });
  fc.assert(
    fc.property(fc.array(piece), piece.filter(Boolean), (pieces, wanted) => {
      const original = line(...pieces.map((text) => span(text, "dim")));
      const result = highlight(original, searchPattern(wanted));
      const marked = plainText(result.filter(({ style }) => style === "match"));
      const matchCount = pieces.join("").toLowerCase().split(wanted.toLowerCase()).length - 1;
      expect([plainText(result), marked.toLowerCase()]).toEqual([
        pieces.join(""),
        wanted.toLowerCase().repeat(matchCount),
      ]);
    }),
  );
});

test("a viewport always has its cursor, fills its height, and makes only the rows that it shows", () => {
  const small = fc.integer({ min: -5, max: 60 });
  fc.assert(
    fc.property(
      fc.nat(50),
      fc.integer({ min: 1, max: 30 }),
      small,
      small,
      fc.nat(8),
      (count, height, cursor, top, detailLines) => {
        const made = [];
        const content = { count, detailLines, row: (index) => ({ line: [], index, order: made.push(index) }) };
        const viewport = viewportOf(content, height, cursor, top);
        expect(viewport.pageSize + viewport.detailHeight).toBe(height);
        expect(made).toEqual(viewport.rows.map(({ index }) => index));
        expect(made).toHaveLength(Math.min(count, viewport.pageSize));
        if (count > 0) expect(made).toContain(Math.max(0, Math.min(cursor, count - 1)));
      },
    ),
  );
});

test("no key has two meanings in one context", () => {
  const pairs = BINDINGS.flatMap(({ context, keys }) => keys.map((key) => `${context} ${key}`));
  expect(pairs).toEqual([...new Set(pairs)]);
});
