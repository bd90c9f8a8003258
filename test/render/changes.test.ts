import { expect, test } from "vitest";
import { changeLines } from "../../src/render/changes.js";
import { plainText } from "../../src/render/styled.js";
import { valueFrom } from "../support/calls.js";

test("long strings are shown from just before their first difference", () => {
  const start = "x".repeat(100);
  const changes = [
    { path: ["policy"], before: valueFrom(`${start}a`), after: valueFrom(`${start}b`) },
    { path: ["tag"], before: undefined, after: valueFrom(1) },
  ];
  expect(changeLines(changes, ["OLD", "NEW"], 80).map(plainText)).toEqual([
    "   PATH     OLD           NEW",
    '~  .policy  …"xxxxxxxxa"  …"xxxxxxxxb"',
    "+  .tag     (absent)      1",
  ]);
});
