import { expect, test } from "vitest";
import { conform } from "../../src/values/conform.js";
import { deepDiff, diff, isJsonRespelling, subtractValues } from "../../src/values/diff.js";
import { formatPath } from "../../src/values/path.js";
import { parseType } from "../../src/values/type.js";
import { plainOf, valueFrom } from "../support/calls.js";

test("a diff goes into changed set elements and JSON strings", () => {
  const type = parseType('["object",{"rules":["set",["object",{"port":"number","name":"string"}]],"policy":"string"}]');
  const side = (port: number, policy: string) =>
    conform(
      valueFrom({
        policy,
        rules: [
          { name: "a", port: 1 },
          { name: "b", port },
        ],
      }),
      type,
    );
  const changes = deepDiff(side(2, '{"a":[1],"b":2}'), side(3, '{"b": 2, "a": [5]}'));
  expect(
    changes.map(({ path, inner = [], before, after }) => [
      formatPath(path),
      formatPath(inner),
      plainOf(before),
      plainOf(after),
    ]),
  ).toEqual([
    [".policy", ".a[0]", 1, 5],
    [".rules[*].port", "", 2, 3],
  ]);
});

const setOf = (items) => ({ kind: "set", items });

test("each item cancels only one that equals it", () => {
  const remaining = subtractValues([1, 1, 2, 3].map(valueFrom), [1, 3, 4].map(valueFrom));
  expect(remaining.map(plainOf)).toEqual([1, 2]);
});

test("many set elements that hold unknowns are reported whole, and each is read only a few times", () => {
  let reads = 0;
  const element = (n: number, id: unknown) => {
    const { entries } = valueFrom({ n, id });
    return {
      kind: "object",
      get entries() {
        reads++;
        return entries;
      },
    };
  };
  const side = (id: unknown) => setOf(Array.from({ length: 500 }, (_, n) => element(n, id)));
  const changes = diff(side({ $unknown: {} }), side("known"));
  expect(changes.filter(({ after }) => after === undefined)).toHaveLength(500);
  expect(changes.filter(({ before }) => before === undefined)).toHaveLength(500);
  expect(reads).toBeLessThan(5 * 1000);
});

test("a change deep inside nested sets is found without doubling the work at each level", () => {
  const nested = (leaf: number, depth: number) =>
    depth === 0 ? valueFrom({ leaf }) : setOf([nested(leaf, depth - 1)]);
  expect(diff(nested(1, 60), nested(2, 60)).map(({ path }) => formatPath(path))).toEqual([`${"[*]".repeat(60)}.leaf`]);
});

test.each([
  ['{"a":1,"b":[2]}', '{ "b": [2.0], "a": 1 }', true],
  ["[1,2]", "[2,1]", false],
  ["{broken", "{broken ", false],
])("%s and %s are the same JSON: %s", (before, after, expected) => {
  expect(isJsonRespelling({ path: [], before: valueFrom(before), after: valueFrom(after) })).toBe(expected);
});
