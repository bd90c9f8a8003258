import { expect, test } from "vitest";
import { parseFilterArguments } from "../../src/model/filter-arguments.js";
import { decodedCall } from "../support/calls.js";
import { thing } from "../support/scripted.js";

const config = thing({ name: "the bucket does not exist" });
const decoded = decodedCall("ValidateResourceConfig", { type_name: "scripted_thing", config }, {});

test.each([
  [['text:"does not exist"'], true],
  [["text:does not exist"], true],
  [["method:validate", "text:does not exist"], true],
  [["method:validate", "!text:does not exist"], false],
  [["text:bucket method:validate"], true],
  [["text:bucket not exist"], false],
  [["method:validate not exist"], false],
])("%j matches: %s", (args, expected) => {
  expect(parseFilterArguments(args)(decoded.call, { decode: () => decoded })).toBe(expected);
});
