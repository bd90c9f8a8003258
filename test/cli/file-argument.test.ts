import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../scripts/toolbox.js";
import { splitFileArgument } from "../../src/cli/file-argument.js";

const FIXTURE = join(ROOT, "test/compatibility/v2.json");
const RECORDING = join(ROOT, "test/compatibility/v1.db");
const OTHER_JSON = join(ROOT, "package.json");

test("a fixture or a recording is found in any position", () => {
  expect(splitFileArgument([FIXTURE, "12"], 1)).toEqual({ db: FIXTURE, rest: ["12"] });
  expect(splitFileArgument(["module.db", RECORDING], 1)).toEqual({ db: RECORDING, rest: ["module.db"] });
});

test.each([
  [["module.db"], "module.db"],
  [["method:plan", "./nosuch"], "./nosuch"],
  [[OTHER_JSON], OTHER_JSON],
  [["text:out.json", 'a_b.c["x"].json', "!out.json", "not", "out.json", "hashicorp/random"], undefined],
])("%j stay arguments, and the one that may be a file is %s", (args, possibleFile) => {
  expect(splitFileArgument(args, Number.POSITIVE_INFINITY)).toEqual({ possibleFile, rest: args });
});

test("an argument too many is refused as a file if it looks like one", () => {
  expect(() => splitFileArgument(["nosuch.json", "12"], 1)).toThrow("there is no file nosuch.json");
  expect(() => splitFileArgument([OTHER_JSON], 0)).toThrow("neither a tfwire recording nor a fixture");
  expect(splitFileArgument(["14"], 0)).toEqual({ rest: ["14"] });
});
