import { expect, test } from "vitest";
import { formatPath } from "../../src/values/path.js";
import { replaceAt } from "../../src/values/replace-at.js";
import { leavesWhere, string } from "../../src/values/value.js";
import { fc } from "../support/arbitraries.js";
import { valueFrom } from "../support/calls.js";

test("replacing a leaf changes that leaf and no other", () => {
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      fc.nat(),
      fc.array(tie("tree"), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom("a", "b c"), tie("tree")),
    ),
  }));
  const leavesOf = (value) => leavesWhere(value, () => true).map(({ path, leaf }) => [formatPath(path), leaf.value]);
  fc.assert(
    fc.property(tree, (plain) => {
      const value = valueFrom(plain);
      for (const [index, { path }] of leavesWhere(value, () => true).entries()) {
        expect(leavesOf(replaceAt(value, path, string("new")))).toEqual(
          leavesOf(value).with(index, [formatPath(path), "new"]),
        );
      }
    }),
  );
});
