import { expect, test } from "vitest";
import { joinSections, line, linesOf, paint, plainText, span } from "../../src/render/styled.js";

test("characters that a terminal would act on are escaped", () => {
  expect(span("a\x1b[2J\r\n\u202e").text).toBe("a\\u001b[2J\\r\\n\\u202e");
});

test("without colour, bold stays and a plain colour leaves no sequence", () => {
  const spans = line(span("a", "error"), span("b", "good"), false, "c");
  expect(paint(spans, "colour")).toBe("\x1b[1;31ma\x1b[0m\x1b[32mb\x1b[0mc");
  expect(paint(spans, "attributes")).toBe("\x1b[1ma\x1b[0mbc");
  expect(paint(spans, "plain")).toBe("abc");
});

test("sections have one blank line between them", () => {
  expect(joinSections([linesOf("a\r\nb\n"), linesOf("c")]).map(plainText)).toEqual(["a", "b", "", "c"]);
});
