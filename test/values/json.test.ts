import { expect, test } from "vitest";
import { parseJson, parseJsonDocument, printJson } from "../../src/values/json.js";

test("long strings are read as short ones are, also as keys and beside comments", () => {
  const long = 'a "quoted" \\ line /* with */ // marks\n'.repeat(2000);
  const source = `// it's "open\n{${JSON.stringify(long)}: /* " */ [1.10, ${JSON.stringify(`${long}\\`)}, "b"]}`;
  expect(printJson(parseJson(source, { edited: true }))).toBe(
    `{${JSON.stringify(long)}:[1.10,${JSON.stringify(`${long}\\`)},"b"]}`,
  );
  expect(() => parseJson(`[\n"${"a".repeat(100_000)}\\q"]`)).toThrow("line 2");
});

test("numbers, key order and any key survive parsing and printing", () => {
  const text = '{"2":1.10,"1":9007199254740993,"__proto__":[1e400]}';
  expect(printJson(parseJson(text))).toBe(text);
});

test("a file that people edit may have comments and trailing commas, but no repeated key", () => {
  expect(printJson(parseJson("\uFEFF[1, /* two */]", { edited: true }))).toBe("[1]");
  expect(() => parseJson('{"a":1,\n "a":2}', { edited: true })).toThrow("line 2, column 2: this key appears twice");
  expect(() => parseJson("[1 2]")).toThrow("line 1, column 4: comma expected");
});

test.each(["1", "{", "[".repeat(1000)])("text that is no JSON object or array holds no document (%#)", (text) => {
  expect(parseJsonDocument(text)).toBeUndefined();
});

test("indented output keeps short containers on one line, and escapes what a terminal would act on", () => {
  const long = "x".repeat(80);
  expect(printJson({ a: [1, "\u009b"], b: undefined, long }, true)).toBe(
    `{\n  "a": [1, "\\u009b"],\n  "long": "${long}"\n}`,
  );
});
