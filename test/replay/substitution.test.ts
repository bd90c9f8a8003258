import { expect, test } from "vitest";
import { substitution } from "../../src/replay/substitution.js";
import { plainOf, valueFrom } from "../support/calls.js";

test("texts are swapped at once: long ones anywhere, and short ones only as a whole string or number", () => {
  const substitute = substitution([
    { from: "first-id", to: "other-id" },
    { from: "other-id", to: "first-id" },
    { from: "12", to: "34" },
  ]);
  const map = { ...valueFrom({ "of first-id": ["first-id/other-id", "12", 12, "a12"] }), kind: "map" };
  expect(plainOf(substitute(map))).toEqual({ "of other-id": ["other-id/first-id", "34", 34, "a12"] });
});
