import { expect, test } from "vitest";
import { withoutVariables } from "../../src/model/command-line.js";

test("a command line keeps the names of variables, not their values", () => {
  expect(withoutVariables(["tofu", "--var", "a=b=c", "-var=d=e\nf", "-var-file=x", "-backend-config=k=v"])).toEqual([
    "tofu",
    "--var",
    "a=…",
    "-var=d=…",
    "-var-file=x",
    "-backend-config=k=…",
  ]);
});
