import { expect, test } from "vitest";
import { plainText } from "../../src/render/styled.js";
import { inlineValue } from "../../src/render/value.js";
import { valueFrom } from "../support/calls.js";

const inline = (plain: unknown, maxLength?: number) => plainText(inlineValue(valueFrom(plain), maxLength));

test.each([
  [{ a: [1, true, null], "b c": "x" }, '{a = [1, true, null], "b c" = "x"}'],
  [{ $unknown: { nullable: false, prefix: "id-" } }, '(unknown, not null, starts "id-")'],
  [{ $unknown: { min_length: 1 } }, "(unknown, length 1 or more)"],
  [{ $unknown: { max_length: 3 } }, "(unknown, length 0 to 3)"],
  [{ $json: { a: 1 } }, "jsonencode({a = 1})"],
])("%j reads %s", (plain, text) => {
  expect(inline(plain)).toBe(text);
});

test("a string is cut only if that saves room, and never inside a surrogate pair", () => {
  expect(inline("a".repeat(20), 4)).toBe(`"${"a".repeat(20)}"`);
  expect(inline("a".repeat(21), 4)).toBe('"aaaa"… (21B in all)');
  expect(inline(`abc${"😀".repeat(20)}`, 4)).toBe('"abc"… (83B in all)');
});

test("a container stops at the first member past the limit", () => {
  expect(inline([100, 200, 300, 400], 10)).toBe("[100, 200, …]");
});
