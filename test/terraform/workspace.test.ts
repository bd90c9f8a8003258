import { expect, test } from "vitest";
import { workspaceOf } from "../../src/terraform/workspace.js";
import { scratch } from "../support/scratch.js";

test("the state is found through -chdir, workspaces, -state and the local backend's settings", () => {
  const made = scratch();
  made.write("sub/data/environment", "blue\r\n");
  made.write(
    "other/.terraform/terraform.tfstate",
    '{"backend": {"type": "local", "config": {"path": "../x.tfstate"}}}',
  );
  made.write("remote/.terraform/terraform.tfstate", '{"backend": {"type": "s3"}}');
  const stateOf = (args: string, env = {}) =>
    workspaceOf(["terraform", ...args.split(" ")], made.root, env).state?.read;
  expect(stateOf("-chdir=sub plan", { TF_DATA_DIR: "data" })).toBe(
    made.path("sub/terraform.tfstate.d/blue/terraform.tfstate"),
  );
  expect(stateOf("plan", { TF_CLI_ARGS_plan: "-state='my state'" })).toBe(made.path("my state"));
  expect([stateOf("-chdir=other apply"), stateOf("-chdir=remote apply")]).toEqual([made.path("x.tfstate"), undefined]);
});

test("the command line overrides TF_CLI_ARGS, which overrides the subcommand's own variable", () => {
  const { root, path } = scratch();
  const env = { TF_CLI_ARGS: "-state=for\\ all", TF_CLI_ARGS_apply: "-state=own -chdir=elsewhere" };
  expect(workspaceOf(["terraform", "apply"], root, env).state?.read).toBe(path("for all"));
  expect(workspaceOf(["terraform", "apply", "-state=given"], root, env).state?.read).toBe(path("given"));
});
