import { expect, test } from "vitest";
import { StatePuller } from "../../src/record/state-puller.js";
import { workspaceOf } from "../../src/terraform/workspace.js";
import { scratch } from "../support/scratch.js";

test.each([
  ["default", "`core state pull`"],
  ["old", "`core workspace list` and `core state pull`"],
  ["new", "`core workspace list`"],
])("in the workspace %s, the notice names just the commands that were run", async (name, commands) => {
  const files = scratch({ ".terraform/terraform.tfstate": JSON.stringify({ backend: { type: "s3" } }) });
  const core = files.script("core", 'if [ $1 = workspace ]; then echo "* old"; else echo "{}"; fi');
  const command = ["terraform", "apply"];
  const env = { TF_WORKSPACE: name };
  const pull = { core, cwd: files.root, env, command, workspace: workspaceOf(command, files.root, env) };
  const puller = new StatePuller(files.path("private"));
  await puller.before(pull, []);
  await puller.after(pull, []);
  expect(puller.notice()).toBe(`ran ${commands} to read the remote or encrypted state. --no-pull-state turns that off`);
});
