/** Compares how tfwire reads command lines, exit statuses and CLI configurations with what the real CLIs do. */
import { describe, expect, test } from "vitest";
import { OPENTOFU, TERRAFORM } from "../../scripts/toolbox.js";
import { withEnvironmentArguments } from "../../src/model/command-line.js";
import { parseConfigFile } from "../../src/terraform/cli-config.js";
import { mergedConfig } from "../../src/terraform/cli-config-merge.js";
import { workspaceOf } from "../../src/terraform/workspace.js";
import { APPLY, configured, exactJson, project, requiring, shared } from "../support/harness.js";

const PETS = `${requiring({ random: "3.9.0" })}
resource "random_pet" "named" { length = 1 }
resource "random_pet" "triggered" {
  length = 2
  lifecycle { replace_triggered_by = [random_pet.named] }
}
resource "random_pet" "tainted" { length = 3 }
resource "random_pet" "twin" {
  count  = 2
  length = 4
}
resource "random_pet" "growing" {
  count  = 1
  length = 5
}
resource "random_integer" "ignoring" {
  min = 1
  max = 1000000
  lifecycle { ignore_changes = [max] }
}
`;

const REPLACE = ["-replace=random_pet.named", "-replace", "random_pet.twin[1]", "-replace=random_integer.ignoring"];

const JSON_CONFIG = {
  disable_checkpoint: true,
  plugin_cache_may_break_dependency_lock_file: false,
  providers: [{ a: "/a" }],
  provisioners: { b: "/b" },
  credentials: { "a.test": { token: "t" } },
  credentials_helper: { none: { args: ["a"] } },
  host: { "a.test": { services: [{ "modules.v1": "https://a.test/m/" }] } },
  oci_credentials: { "a.test/b": { username: "u", password: "p" } },
  oci_default_credentials: { discover_ambient_credentials: false },
  registry_protocols: [{ retry_count: 2 }],
  provider_installation: [{ filesystem_mirror: [{ path: "/none", include: ["a/b"] }], direct: [{}] }],
};

describe.each([TERRAFORM, OPENTOFU])("%s", (core) => {
  test.each([
    ["validate -json", "TF_CLI_ARGS_validate", "a\\ b \"c\\\"\\d\" 'e\\f' '' $HOME $(g 'h') `i 'j'` k;l"],
    ["state replace-provider a", "TF_CLI_ARGS_state_replace_provider", "-own 2>log"],
    ["state rm a", "TF_CLI_ARGS_state", "-own"],
  ])("%s gets the same arguments from %s", async (line, variable, value) => {
    const made = project({ core });
    const command = [made.coreName, ...line.split(" ")];
    const env = { TF_CLI_ARGS: "-all", [variable]: value };
    const { stderr } = await made.exec(command, { env: { ...env, TF_LOG: "info" } });
    const [, logged] = /CLI command args: \[\]string\{(.*)\}/.exec(stderr);
    expect(withEnvironmentArguments(command, env).slice(1)).toEqual(JSON.parse(`[${logged}]`));
  });

  test("the state is where tfwire looks for it", async () => {
    const made = project({ core });
    made.write("sub/main.tf", 'output "a" { value = 1 }\n');
    const command = [made.coreName, "-chdir=sub", "apply", "-parallelism", "1", "-state-out", "-no-color", "out", "--"];
    const env = { TF_CLI_ARGS: "-state=for\\ all", TF_CLI_ARGS_apply: "-auto-approve -state=own" };
    made.write("sub/for all", JSON.stringify({ version: 4, terraform_version: "1.0.0", serial: 1, lineage: "read" }));
    await made.must(command, { env });
    expect(exactJson(made.read("sub/out")).outputs.a.value).toBe(1);
    expect(made.has("sub/own")).toBe(false);
    expect(workspaceOf(command, made.directory, env).state).toMatchObject({
      read: made.path("sub/for all"),
      written: made.path("sub/out"),
    });
  });

  test("every block of a JSON configuration is accepted, and so is its translation", async () => {
    const made = project({ core });
    const json = JSON.stringify(JSON_CONFIG);
    for (const text of [json, mergedConfig([parseConfigFile("rc", json)], new Map())]) {
      const { stdout, stderr } = await made.must([made.coreName, "version"], {
        env: { TF_CLI_CONFIG_FILE: made.write("rc", text) },
      });
      expect(stdout + stderr).not.toMatch(/problems|Error/);
    }
  });

  /** Records a plan that replaces objects in every way that core can decide to, through a script that passes its status on. */
  const planned = shared(async () => {
    const made = await configured(PETS, { core });
    await made.must([made.coreName, ...APPLY]);
    await made.must([made.coreName, "taint", "random_pet.tainted"]);
    made.edit("main.tf", "count  = 1", "count  = 2");
    made.edit("main.tf", "max = 1000000", "max = 2000000");
    const script = ["sh", "-c", `${made.coreName} plan "$@"; exit $?`, "sh", ...REPLACE];
    const env = { TF_CLI_ARGS_plan: "-detailed-exitcode" };
    return { made, outcome: await made.exec(["tfwire", "run", "--", ...script], { env }) };
  });

  test("status 2 of a plan is no failure, for `run` or in a trace", async () => {
    const { made, outcome } = await planned();
    expect(outcome.status).toBe(2);
    expect(outcome.stderr).toMatch(/^tfwire: recorded \d+ calls in session 1 of \S+ Next: tfwire calls\n$/);
    await made.must(["tfwire", "export", "--format", "otlp", "-o", "trace.json"]);
    const [span] = exactJson(made.read("trace.json")).resourceSpans[0].scopeSpans[0].spans;
    expect(span.status).toEqual({});
  });

  test("a replacement that core decides on is in its object's story, in a plan and in the apply of a saved one", async () => {
    const { made } = await planned();
    const actions = async () => {
      const stories = [...(await made.json("show", "random_pet")), ...(await made.json("show", "random_integer"))];
      return Object.fromEntries(
        stories.map(({ address, likely_address, episodes }) => [
          address ?? likely_address,
          episodes.map(({ action }) => action).join(),
        ]),
      );
    };
    expect(await actions()).toEqual({
      "random_pet.named": "replace",
      "random_pet.triggered": "replace",
      "random_pet.tainted": "replace",
      "random_pet.twin[0]": "no-op",
      "random_pet.twin[1]": "replace",
      "random_integer.ignoring": "replace",
      "random_pet.growing[0]": "no-op",
      "random_pet.growing[1]": "create",
    });

    await made.record("plan", ...REPLACE, "-out", "saved");
    await made.record("apply", "saved");
    expect(await actions()).toEqual({
      "random_pet.named": "replace,replace",
      "random_pet.triggered": "replace,replace",
      "random_pet.tainted": "replace,replace",
      "random_pet.twin[0]": "no-op,no-op",
      "random_pet.twin[1]": "replace,replace",
      "random_integer.ignoring": "replace,replace",
      "random_pet.growing[0]": "no-op,no-op",
      "random_pet.growing[1]": "create,create",
    });
  });
});
