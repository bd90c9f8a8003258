import { expect, test } from "vitest";
import { callsTo, parseJsonSyntax, parseNativeSyntax } from "../../src/terraform/configuration-syntax.js";
import { hclString } from "../../src/terraform/hcl.js";
import { fc, text } from "../support/arbitraries.js";

/** Expressions that hold what looks like the end of a string, an argument or a block. */
const EXPRESSIONS = [
  '"${replace(var.x, "{", "")}"',
  '"$${ not code"',
  '"%{if a == "}"}b%{endif}"',
  '"${{ a = "}" }.a} # no comment"',
  '"a \\" // b"',
  '<<-EOT\n  }\n  " ${\n  EOT',
  "[\n  1, # ]\n  2,\n]",
  "a == b ? { c : 1 } : f(\n/* ) */ d)",
  "{ for k, v in a : k => v if v != 1 }",
];

test("no expression hides what comes after it", () => {
  const expression = fc.oneof(fc.constantFrom(...EXPRESSIONS), text.map(hclString));
  fc.assert(
    fc.property(fc.array(expression, { maxLength: 5 }), fc.constantFrom("\n", "\r\n"), (expressions, newline) => {
      const written = expressions.map((each) => each.replaceAll("\n", newline));
      const lines = ['a "b" c {', ...written.map((each) => `  x = ${each}`), "}", "last {}"];
      const [block, last] = parseNativeSyntax(lines.join(newline));
      expect(block.labels).toEqual(["b", "c"]);
      expect(block.body.map((item) => item.expression.trimEnd())).toEqual(written);
      expect(last).toMatchObject({ name: "last", line: lines.join("\n").split("\n").length });
    }),
  );
});

test("an object's members are items, however they are written", () => {
  const [{ body }] = parseNativeSyntax('a = { b = "1", "c d" : 2\n e = [f, g] }');
  expect(body.map(({ name, expression }) => [name, expression])).toEqual([
    ["b", '"1"'],
    ["c d", "2"],
    ["e", "[f, g]"],
  ]);
});

test("JSON gives the same blocks, with objects or arrays at any level", () => {
  expect(parseJsonSyntax('{"resource": [{"a": {"b": [{"c": "${d}"}]}}], "terraform": {"cloud": {}}}')).toMatchObject([
    { name: "resource", labels: ["a", "b"], body: [{ name: "c", expression: '"${d}"' }] },
    { name: "terraform", labels: [], body: [{ name: "cloud" }] },
  ]);
});

test("calls are found in strings and in other calls", () => {
  expect(callsTo("f", 'g([for x in f(a,\n h(b, c)) : "${f("d)", e)}"])')).toEqual([
    ["a", "h(b, c)"],
    ['"d)"', "e"],
  ]);
});
