import { expect, test } from "vitest";
import { hclString, parseHcl } from "../../src/terraform/hcl.js";
import { fc, text } from "../support/arbitraries.js";

test("any text is a string in HCL, and never a template", () => {
  fc.assert(
    fc.property(fc.oneof(text, fc.constantFrom("${a}", "%{if}", "$${", '"\\')), (each) => {
      expect(parseHcl(`a = ${hclString(each)}`)[0].text).toBe(each);
      expect(hclString(each)).not.toMatch(/[$%]\{/);
    }),
  );
});

test.each([
  ['a = "${f("x")}"', '${f("x")}'],
  ['a = "${" # }', "${"],
  ["a = <<-EOT\n  one\n  EOT\n", "  one\n"],
  ['a : "\\u00e9\\t"', "é\t"],
])("the value in %j is %j", (source, value) => {
  expect(parseHcl(source)).toMatchObject([{ keys: ["a"], text: value }]);
});

test.each([
  ["a = 1\nb", "line 2: expected = or { before the end of the file"],
  ["a {\n= 1 }", "line 2: expected a name"],
  [`a = ${"[".repeat(60)}`, "line 1: expected at most 50 levels of nesting"],
  // A pattern that backtracks would never finish this one.
  [`a = "${"${b}".repeat(200)}`, "line 1: expected a name, a closed string or a bracket"],
])("syntax error %# is reported with its line", (source, message) => {
  expect(() => parseHcl(source)).toThrow(message);
});
