import { expect, test } from "vitest";
import { plainText } from "../../src/render/styled.js";
import { memberRows, valueLines } from "../../src/render/value-tree.js";
import { fc, typedValue } from "../support/arbitraries.js";
import { valueFrom } from "../support/calls.js";

const VALUE = valueFrom({ id: "a", ports: [80, 443], rules: [{ open: true }] });

test("keys are aligned, and a short list of primitives stays on one line", () => {
  expect(valueLines(VALUE).map(plainText)).toEqual([
    'id    = "a"',
    "ports = [80, 443]",
    "rules = [",
    "  {",
    "    open = true",
    "  }",
    "]",
  ]);
});

test("a folded container takes one row", () => {
  const rows = [...memberRows(VALUE, { isFolded: (path) => path.length === 2 })];
  expect(rows.slice(2).map(({ line, path, shape }) => [plainText(line), path, shape])).toEqual([
    ["rules = [", ["rules"], "open"],
    ["  {open = true}", ["rules", 0], "closed"],
    ["]", ["rules"], "end"],
  ]);
});

test("no value puts a control character on the screen", () => {
  fc.assert(fc.property(typedValue, ({ value }) => !/[\p{Cc}\u202e]/u.test(valueLines(value).map(plainText).join(""))));
});
