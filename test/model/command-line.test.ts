import { expect, test } from "vitest";
import { parseCoreCommand, withoutVariables } from "../../src/model/command-line.js";

test("an option's value may be in the next argument only if the option takes one", () => {
  expect(parseCoreCommand("tofu -chdir=a apply --state s -auto-approve plan.bin".split(" "))).toEqual({
    chdir: "a",
    subcommand: "apply",
    options: new Map([
      ["chdir", "a"],
      ["state", "s"],
      ["auto-approve", ""],
    ]),
    operands: ["plan.bin"],
  });
});

test("the values of variables and backend settings are hidden", () => {
  const command = "tofu -var a=b=c --var=d=e\nf -backend-config=g=h -backend-config=file -var-file=i".split(" ");
  expect(withoutVariables(command).join(" ")).toBe(
    "tofu -var a=… --var=d=… -backend-config=g=… -backend-config=file -var-file=i",
  );
});
