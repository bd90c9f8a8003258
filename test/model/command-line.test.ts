import { expect, test } from "vitest";
import {
  optionValues,
  parseCoreCommand,
  withEnvironmentArguments,
  withoutVariables,
} from "../../src/model/command-line.js";
import { fc, text } from "../support/arbitraries.js";

const words = (line: string) => ["tofu", ...line.split(" ").filter(Boolean)];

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

test.each([
  [
    "plan -target-file a -exclude-file b -json-into c -out d",
    { "target-file": "a", "exclude-file": "b", "json-into": "c", out: "d" },
    [],
  ],
  ["import -config dir -state s a.b id", { config: "dir", state: "s" }, ["a.b", "id"]],
  ["graph -plan p", { plan: "p" }, []],
  ["console -plan -state s", { plan: "", state: "s" }, []],
  ["show -state -config -json", { state: "", config: "", json: "" }, []],
  ["plan -out -state=s", { out: "-state=s" }, []],
  ["plan -out -- -state=s", { out: "--", state: "s" }, []],
  ["apply p -state=s", {}, ["p", "-state=s"]],
  ["apply - -state=s", {}, ["-", "-state=s"]],
  ["apply -- -p", {}, ["-p"]],
  ["apply -state -no-color s p -compact-warnings", { state: "s", "no-color": "", "compact-warnings": "" }, ["p"]],
  ["state rm -state s a.b", { state: "s" }, ["rm", "a.b"]],
  ["providers schema -json", { json: "" }, ["schema"]],
  ["providers dir -json", {}, ["dir", "-json"]],
  ["taint a.b --help", { help: "" }, ["a.b", "--help"]],
  ["apply -- -h -v", { v: "" }, ["-h", "-v"]],
  ["-version", { version: "" }, []],
])("the options and operands of %s", (line, options, operands) => {
  const parsed = parseCoreCommand(words(line));
  expect([Object.fromEntries(parsed.options), parsed.operands]).toEqual([options, operands]);
});

test("-chdir counts only before the subcommand", () => {
  const chdirOf = (line: string) => parseCoreCommand(words(line)).chdir;
  expect(["-chdir=a=b plan", "plan -chdir=a", "--chdir=a plan"].map(chdirOf)).toEqual(["a=b", undefined, undefined]);
});

test("any value of a repeated option is read back, in either form", () => {
  const value = text.filter((each) => !["-no-color", "-compact-warnings"].includes(each));
  const property = fc.property(fc.array(fc.tuple(value, fc.boolean())), (given) => {
    const args = given.flatMap(([each, isJoined]) => (isJoined ? [`-replace=${each}`] : ["--replace", each]));
    const command = ["tofu", "apply", ...args, "p", "-replace=ignored"];
    expect(optionValues(command, "replace")).toEqual(given.map(([each]) => each));
    expect(parseCoreCommand(command).operands).toEqual(["p", "-replace=ignored"]);
  });
  fc.assert(property);
});

test.each([
  ["-chdir=a apply -c p", "TF_CLI_ARGS_apply", "-chdir=a apply -own -all -c p"],
  ["state rm a.b", "TF_CLI_ARGS_state_rm", "state rm -own -all a.b"],
  ["state rm a.b", "TF_CLI_ARGS_state", "state rm -all a.b"],
  ["state replace-provider a b", "TF_CLI_ARGS_state_replace_provider", "state replace-provider -own -all a b"],
  ["force-unlock 1", "TF_CLI_ARGS_force_unlock", "force-unlock -own -all 1"],
  ["providers dir", "TF_CLI_ARGS_providers", "providers -own -all dir"],
  ["destroy", "TF_CLI_ARGS_apply", "destroy -all"],
])("%s, with TF_CLI_ARGS and %s", (line, variable, expected) => {
  expect(withEnvironmentArguments(words(line), { TF_CLI_ARGS: "-all", [variable]: "-own" })).toEqual(words(expected));
});

test("the values of variables and backend settings are hidden", () => {
  const command = "tofu -var a=b=c --var=d=e\nf -backend-config=g=h -backend-config=file -var-file=i".split(" ");
  expect(withoutVariables(command).join(" ")).toBe(
    "tofu -var a=… --var=d=… -backend-config=g=… -backend-config=file -var-file=i",
  );
});

test.each([
  [
    ["env", "TF_VAR_pw=a b", "terraform"],
    ["env", "TF_VAR_pw=…", "terraform"],
  ],
  [
    ["sh", "-c", "terraform plan -var 'pw=a b' -out=p"],
    ["sh", "-c", "terraform plan -var 'pw=…"],
  ],
])("a variable's value is hidden in %j too", (command, shown) => {
  expect(withoutVariables(command)).toEqual(shown);
});
