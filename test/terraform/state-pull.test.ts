import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { canPullState, pullState } from "../../src/terraform/state-pull.js";
import { workspaceOf } from "../../src/terraform/workspace.js";
import { scratch } from "../support/scratch.js";

const backend = (type: string) => ({ ".terraform/terraform.tfstate": JSON.stringify({ backend: { type } }) });

/** Pulls with a script in place of core. Returns the state, and the arguments of each command that was run. */
async function pulled(line: string, env = {}, script = 'echo "Using a version manager"; echo "{}"') {
  const files = scratch({ ...backend("s3"), "a.tfvars": "" });
  const core = files.script("core", `echo "$*" >>commands\n${script}`);
  const command = line.split(" ");
  const workspace = workspaceOf(command, files.root, env);
  const pull = { core, cwd: files.root, env, command, workspace };
  const state = await pullState(pull, new AbortController().signal, () => {});
  return [state.toString().trim(), readFileSync(files.path("commands"), "utf8").trimEnd().split("\n")];
}

test("the pull gets the user's variables in their order, but no pipe and no other option", async () => {
  const line = "terraform -chdir=. plan -var-file a.tfvars -var-file=/dev/stdin -lock=false -var b=2";
  expect(await pulled(line, { TF_CLI_ARGS_plan: "-var=a=1" })).toEqual([
    "{}",
    ["-chdir=. state pull -var=a=1 -var-file=a.tfvars -var=b=2"],
  ]);
});

test("a core that takes no variables there is asked again without them", async () => {
  expect(await pulled("terraform plan -var=a=1", {}, '[ $# = 2 ] && echo "{}"')).toEqual([
    "{}",
    ["state pull -var=a=1", "state pull"],
  ]);
});

test("a workspace is opened only if it exists", async () => {
  const script = 'if [ $1 = workspace ]; then printf "  default\\n* old\\n"; else echo "{}"; fi';
  expect(await pulled("terraform plan", { TF_WORKSPACE: "old" }, script)).toEqual([
    "{}",
    ["workspace list", "state pull"],
  ]);
  expect(await pulled("terraform plan", { TF_WORKSPACE: "new" }, script)).toEqual(["", ["workspace list"]]);
});

test.each([
  ["s3", "terraform plan", "other", true],
  ["s3", "terraform plan -state=other.tfstate", "default", false],
  ["consul", "terraform plan", "default", true],
  ["consul", "terraform plan", "other", false],
])("with %s, whether `%s` in the workspace %s can be pulled is %s", (type, line, name, expected) => {
  expect(canPullState(workspaceOf(line.split(" "), scratch(backend(type)).root, { TF_WORKSPACE: name }))).toBe(
    expected,
  );
});
