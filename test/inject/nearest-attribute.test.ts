import { expect, test } from "vitest";
import { explanationOf } from "../../src/errors.js";
import { withNearestAttribute } from "../../src/inject/nearest-attribute.js";
import { ValueError } from "../../src/values/path.js";
import { NULL, object } from "../../src/values/value.js";

test.each([
  ["object", true],
  ["map", false],
])("a near name is suggested for an attribute, and not for a key, which may be secret: %s", (kind, isSuggested) => {
  const message = object({ config: { kind, entries: new Map([["hunter2", NULL]]) } });
  const edit = () => {
    throw new ValueError(["config", "hunter"], "it does not fit");
  };
  let explanation = "";
  try {
    withNearestAttribute(message, edit);
  } catch (error) {
    explanation = explanationOf(error);
  }
  expect(explanation).toContain("it does not fit");
  expect(explanation.includes("Did you mean hunter2?")).toBe(isSuggested);
});
