import { expect, test } from "vitest";
import { editsOf } from "../../src/probe/config-edits.js";
import { describeEdit } from "../../src/probe/edit.js";
import { choicesIn, smallestConfig } from "../../src/probe/examples.js";
import { Random } from "../../src/probe/random.js";
import { otherValue, replacementsOf } from "../../src/probe/scalar-edits.js";
import { settingEditsOf } from "../../src/probe/setting-edits.js";
import { blockFrom } from "../../src/protocol/block.js";
import { formatPath } from "../../src/values/path.js";
import { toValue } from "../../src/values/plain.js";
import { masked } from "../../src/values/template.js";
import { number, string, textOf } from "../../src/values/value.js";
import { EVERYTHING } from "./support.js";

const block = blockFrom(toValue(EVERYTHING.block));

test("the edits of a configuration have every kind that real configurations vary", () => {
  const described = editsOf(block, smallestConfig(block)).map(describeEdit);
  expect(described).toEqual(
    expect.arrayContaining([
      '.name unknown until the apply, and then "tfwire-probe"',
      '.name = "TFWIRE-PROBE"',
      ".count_of = 9007199254740993",
      ".names = []",
      '.names[0] unknown until the apply, and then "tfwire-probe"',
      ".tags unknown until the apply, and then null",
      '.list_block = [{key = "tfwire-probe"}]',
      '.list_block unknown until the apply, and then [{key = "tfwire-probe"}]',
      ".set_block[0].weight = 0",
    ]),
  );
  expect(described.filter((text) => /^\.(id|name = null|needed_block = )/.test(text))).toEqual([]);
});

test.each([
  ["db1", "db1-tfwire"],
  ["2090-01-01T00:00:00Z", "2091-01-01T00:00:00Z"],
  ["30s", "31s"],
  ['{"a":12345678901234567890}', '{"a":12345678901234567890,"tfwire":true}'],
])("another value than %s is %s", (text, other) => {
  expect(textOf(otherValue(string(text)))).toBe(other);
});

test("another value than a large number is exact", () => {
  expect(textOf(otherValue(number("9007199254740992")))).toBe("9007199254740993");
});

test("no value is made from the text of a secret", () => {
  const secret = masked(["Key ", { secret: 1 }]);
  expect(otherValue(secret)).toBeUndefined();
  expect(replacementsOf(secret).map(({ value }) => textOf(value))).toEqual([""]);
});

test("a setting that looks like an address is never made unknown", () => {
  const settings = {
    host: "db",
    base: "https://api",
    endpoints: [{ s3: "x" }],
    insecure: true,
    token: "t",
    tags: { team: "a" },
  };
  expect(
    settingEditsOf({ live: toValue(settings), masked: toValue({ ...settings, base: "‹secret:1›" }) }).map(({ path }) =>
      formatPath(path),
    ),
  ).toEqual([".token", ".tags.team"]);
});

test.each([
  ['value must be one of: ["RSA" "ECDSA"], got: "x"', ["RSA", "ECDSA", "x"]],
  ["expected type to be one of [table sequence], got x", ["table", "sequence"]],
  ["The type. `zip` and `tar.gz` are supported.", ["zip", "tar.gz"]],
  ["The `name` of the thing.", []],
])("the choices in %j", (text, choices) => {
  expect(choicesIn(text)).toEqual(choices);
});

test("a seed decides the order", () => {
  const order = (seed: number) => new Random(seed).shuffled([1, 2, 3, 4, 5, 6, 7, 8]);
  expect(order(1)).toEqual(order(1));
  expect(order(1)).not.toEqual(order(2));
  expect(order(1).sort()).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
});
