import { expect, test } from "vitest";
import { splitShellWords } from "../../src/model/shell-words.js";
import { fc, text } from "../support/arbitraries.js";

test.each([
  [" a\tb\r\nc ", ["a", "b", "c"]],
  ["a\\ b c\\\\d \\e", ["a b", "c\\d", "e"]],
  ['"a\\"b\\c" \'d\\e\'', ['a"bc', "d\\e"]],
  ["a'b c'\"d\" '' \"\"", ["ab cd", "", ""]],
  ["$HOME ~ * #a", ["$HOME", "~", "*", "#a"]],
  ["$(a 'b') `c 'd'`", ["$(a 'b')", "`c d`"]],
  ["a 'b;' c\\| d&e f", ["a", "b;", "c|", "d"]],
  ["a 2>b", ["a"]],
  ["a\u00a0b", ["a\u00a0b"]],
])("%j is split into %j", (line, words) => {
  expect(splitShellWords(line)).toEqual(words);
});

test.each([
  ["backslashes", (word: string) => word.replace(/./gsu, "\\$&") || "''"],
  ["single quotes", (word: string) => `'${word.replaceAll("'", "'\\''")}'`],
  ["double quotes", (word: string) => `"${word.replace(/["\\]/g, "\\$&")}"`],
])("any words survive being written with %s", (_name, quote) => {
  const word = fc.oneof(text, fc.string({ unit: fc.constantFrom(..."a2 \n\\'\"`$();>") }));
  fc.assert(
    fc.property(fc.array(word), (words) => {
      expect(splitShellWords(words.map(quote).join(" "))).toEqual(words);
    }),
  );
});
