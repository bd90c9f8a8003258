import { expect, test } from "vitest";
import { formatPath, parsePath } from "../../src/values/path.js";
import { fc, text } from "../support/arbitraries.js";

test("any path can be written and read again", () => {
  const step = fc.oneof(
    fc.nat(),
    fc.stringMatching(/^[a-z_][\w-]*$/),
    text.map((key) => ({ key })),
  );
  fc.assert(
    fc.property(fc.array(step), (path) => {
      expect(parsePath(formatPath(path))).toEqual(path);
    }),
  );
});

test.each([".a.", "a[", 'a["\\x"]', "a b", "a[1.5]"])("%s is not a path", (source) => {
  expect(() => parsePath(source)).toThrow("is not an attribute path");
});
