import fc from "fast-check";
import { expect, test } from "vitest";
import { parseEntry, splitEntries } from "../../src/protocol/test-log.js";

const START = "2026-01-02T03:04:05.678Z [DEBUG] notes: ";
const HEADER = { "@timestamp": "2026-01-02T03:04:05.678Z", "@level": "debug", "@module": "notes" };

test.each([
  ["no fields", "Reading: a note", { "@message": "Reading: a note" }],
  ["bare and quoted values", 'Sent: a=1.5 b="x y" c=""', { "@message": "Sent", a: "1.5", b: "x y", c: "" }],
  ["escaped quotes", String.raw`Sent: body="{\"a\":\"b\\" c=d\"}" z=1`, { body: String.raw`{"a":"b\" c=d"}`, z: "1" }],
  ["a value that ends in a backslash", String.raw`Sent: a="C:\x y\" b="c d"`, { a: "C:\\x y\\", b: "c d" }],
  ["lists", 'Sent: a=["x] y", "z"] b=[1, 2] c=[3] d=4', { a: '["x] y", "z"]', b: "[1, 2]", c: "[3]", d: "4" }],
  ["a key with spaces", "Sent: a=b bucket name=c", { a: "b", "bucket name": "c" }],
  ["a colon in the message", "Error: no luck: tf_req_id=7", { "@message": "Error: no luck", tf_req_id: "7" }],
  ["fields in the message", "Got: a=b c: tf_req_id=7", { "@message": "Got: a=b c", tf_req_id: "7" }],
  ["a message of several lines", "Got: a=b\nand more: z=1", { "@message": "Got: a=b\nand more", z: "1" }],
  [
    "values of several lines",
    "Got:\n  a=\n  | x\\r\n  | \n  | y\n   b=1\n  c=\n  | z\n  ",
    { a: "x\r\n\ny", b: "1", c: "z" },
  ],
  ["numbers", "Got: tf_http_res_status_code=404 pin=1234", { tf_http_res_status_code: 404, pin: "1234" }],
  ["a field that is named like the level", "Got: @level=error", { "@message": "Got" }],
])("a text entry with %s", (_, text, expected) => {
  expect(parseEntry(START + text)).toMatchObject({ ...HEADER, ...expected });
});

test.each([
  [
    "2026-01-02T03:04:05.678-0330 [WARN]  sdk.proto: Slow",
    { "@timestamp": "2026-01-02T03:04:05.678-03:30", "@level": "warn", "@module": "sdk.proto", "@message": "Slow" },
  ],
  [
    '{"@level":"info","@message":"Hi","test_step_number":2}',
    { "@level": "info", "@message": "Hi", test_step_number: 2 },
  ],
  ["2026/01/02 03:04:05 [INFO] Creating: a=b", { "@level": "info", "@message": "Creating: a=b" }],
  ["2026/01/02 03:04:05 no level", { "@level": "debug", "@message": "no level" }],
  ['{"@broken', { "@level": "debug", "@message": '{"@broken' }],
])("%s", (text, expected) => {
  expect(parseEntry(text)).toEqual(expected);
});

test("entries are cut where a logger starts one", () => {
  const entries = [
    `${START}Got:\n  a=\n  | ${START}quoted\n  `,
    '2026/01/02 03:04:05 [DEBUG] the body is\n{"a":1}',
    '{"@level":"info"}',
    "[WARN] no time",
  ];
  expect(splitEntries(`${entries.join("\n")}\n`)).toEqual(entries);
  expect(splitEntries("")).toEqual([]);
});

/** A field as go-hclog writes it. */
function written(key: string, value: string) {
  if (value.includes("\n")) return `\n  ${key}=\n${value.replace(/^/gm, "  | ")}\n  `;
  return /^[--~]+$/.test(value) ? ` ${key}=${value}` : ` ${key}="${value.replaceAll('"', '\\"')}"`;
}

const textOf = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 12 });

test("values are read back as they were written", () => {
  // The form is ambiguous for a value that ends in a backslash, and drops a last line break.
  const value = textOf("a", " ", '"', "\\", "=", ":", "\n", "|", "é", "[", "]", " k=").filter(
    (v) => !/[\\\n]$/.test(v),
  );
  const fields = fc.dictionary(fc.constantFrom("tf_req_id", "http.url", "X-Token", "k"), value, { minKeys: 1 });
  fc.assert(
    fc.property(textOf("a", " ", ":", '"', "\n"), fields, (message, expected) => {
      const text = Object.entries(expected).map(([key, each]) => written(key, each));
      const entries = splitEntries(`${START}${message}:${text.join("")}\n`);
      expect(entries.map(parseEntry)).toEqual([{ ...HEADER, "@message": message, ...expected }]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("any text is an entry with a message", () => {
  fc.assert(
    fc.property(textOf(": ", "k=", '"', "\\", "\n  ", "| ", "[", "]", ",", " "), (text) => {
      expect(text.startsWith(parseEntry(START + text)["@message"])).toBe(true);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
