import { expect, test } from "vitest";
import { nearest } from "../../src/values/nearest.js";
import { didYouMean } from "../../src/values/suggestion.js";

const TYPES = ["random_id", "random_pet", "random_uuid", "random_uuid4"];

test.each([
  ["random_pett", "random_pet"],
  ["radnom_id", "random_id"],
  ["RANDOM_PET", "random_pet"],
  ["random_uuid4", "random_uuid4"],
  ["random_uid", "random_id"],
  ["random_password", undefined],
  ["", undefined],
])("the nearest to %j is %s", (word, expected) => {
  expect(nearest(word, TYPES)).toBe(expected);
});

test("a short word is not taken for another", () => {
  expect([nearest("aws", ["tls"]), nearest("id", ["ip"]), nearest("tsl", ["tls"])]).toEqual([
    undefined,
    undefined,
    "tls",
  ]);
});

test("a type without its prefix is suggested if only one ends that way", () => {
  expect(didYouMean("pet", TYPES)).toBe("Did you mean random_pet?");
  expect(didYouMean("pet", [...TYPES, "other_pet"])).toBeUndefined();
});
