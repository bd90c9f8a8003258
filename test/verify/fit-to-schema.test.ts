import { expect, test } from "vitest";
import { fitToBlock, lostAttributes } from "../../src/verify/fit-to-schema.js";
import { contextOf, plainOf, valueFrom } from "../support/calls.js";

test("a recorded object is fitted to a schema that has gained, lost and retyped attributes", () => {
  const { block } = contextOf("ReadResource").schemas.schema("resource", "scripted_thing");
  const recorded = valueFrom({ name: 5, size: "7", gone: true, unset: [], rule: { port: 1 }, tags: [1] });
  const fitted = fitToBlock(recorded, block);
  expect(plainOf(fitted)).toMatchObject({ name: "5", size: 7, rule: [{ port: 1 }], tags: null, id: null });
  expect(lostAttributes(recorded, fitted)).toEqual(["gone", "tags"]);
});
