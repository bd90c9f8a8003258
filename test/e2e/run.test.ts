/** How `run` and `wrap` find providers, and what they leave as it was. */
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { MIRROR, OPENTOFU, providerBinary } from "../../scripts/toolbox.js";
import { comparableOutput, expectDecodedState } from "../support/expectations.js";
import { APPLY, configured, eventually, ONE_PET, project, requiring, scenario } from "../support/harness.js";
import { REQUIRING_SCRIPTED } from "../support/scripted.js";
import { fakePlugin, overrideWith } from "../support/scripted-project.js";

const providersOf = async (made) => [...new Set((await made.json("calls")).map(({ provider }) => provider))].sort();

test("-chdir, TF_DATA_DIR and a plugin cache", async () => {
  const made = project();
  made.write("sub/main.tf", ONE_PET);
  mkdirSync(made.path("cache"));
  Object.assign(made.env, { TF_DATA_DIR: "elsewhere", TF_PLUGIN_CACHE_DIR: made.path("cache") });
  await made.must(["terraform", "-chdir=sub", "init"]);
  await made.record("-chdir=sub", ...APPLY);
  expect(await made.calls("method:apply")).toMatchObject([{ address: "random_pet.a" }]);
  expect((await made.json("sessions"))[0].launches[0].binary).toContain("sub/elsewhere/providers/");
});

test("OpenTofu's own registry host, from a .tofurc", async () => {
  const made = project({ core: OPENTOFU });
  const platform = providerBinary("random", "3.9.0").replace(
    join(MIRROR, "registry.terraform.io"),
    "mirror/registry.opentofu.org",
  );
  made.write(platform, readFileSync(providerBinary("random", "3.9.0")), 0o755);
  made.write("../home/.tofurc", `provider_installation {\n filesystem_mirror { path = "${made.path("mirror")}" }\n}\n`);
  made.write("main.tf", 'resource "random_pet" "a" {}\n');
  await (await made.init()).record(...APPLY);
  expect(await providersOf(made)).toEqual(["registry.opentofu.org/hashicorp/random"]);
});

test("core reads the private configuration without complaint, and it has the user's credentials", async () => {
  const made = await configured(
    `${ONE_PET}resource "terraform_data" "a" {\n provisioner "local-exec" {\n command = "cp $TF_CLI_CONFIG_FILE seen.tfrc"\n }\n}\n`,
  );
  made.write(
    "../home/.terraform.d/credentials.tfrc.json",
    '{"credentials": {"example.test": {"token": "CANARY-${token}"}}}',
  );
  const before = made.read("../home/.terraformrc");
  const { stderr } = await made.must(made.recorded(...APPLY));
  expect(stderr).toMatch(/^tfwire: recorded/);
  expect(made.read("seen.tfrc")).toMatch(
    /credentials "example.test" \{\n"token" = "CANARY-\\u0024\{token\}"[\s\S]*filesystem_mirror/,
  );
  expect(made.read("../home/.terraformrc")).toBe(before);
});

test("--only records one provider, and --provider swaps in a build", async () => {
  const made = await configured(
    `${requiring({ random: "3.6.0", null: "3.3.0" })}resource "null_resource" "a" {}\nresource "random_shuffle" "b" {\n input = ["a"]\n result_count = 0\n}\n`,
  );
  await made.must(["tfwire", "run", "--only", "null", "--", "terraform", "plan"]);
  expect(await providersOf(made)).toEqual(["registry.terraform.io/hashicorp/null"]);
  await made.must([
    "tfwire",
    "run",
    "--provider",
    `hashicorp/random=${providerBinary("random", "3.6.1")}`,
    "--",
    "terraform",
    ...APPLY,
  ]);
  expect(made.instances()["random_shuffle.b"].result).toEqual([]);
  expect(await made.tfwire("run", "--provider", "random=nothing", "--", "terraform", "plan")).toMatchObject({
    status: 125,
    stderr: expect.stringContaining("not an executable file"),
  });
});

test("the provider gets core's directory and environment, odd names included, also through a script", async () => {
  const made = project();
  made.write(
    "main.tf",
    `${REQUIRING_SCRIPTED}data "scripted_info" "a" {\n for_each = toset(["TF_VAR_my-var", "NODE_EXTRA_CA_CERTS", "NODE_OPTIONS"])\n name = each.key\n}\n`,
  );
  const script = overrideWith(made, "");
  made.write("../build/terraform-provider-scripted", `#!/bin/bash\n${fakePlugin("environment")}\n`);
  await made.must([
    "tfwire",
    "run",
    "--",
    "env",
    "TF_VAR_my-var=kept",
    "NODE_EXTRA_CA_CERTS=/dev/null",
    "terraform",
    ...APPLY,
  ]);
  expect(Object.values(made.instances()).map(({ value }) => value)).toEqual(
    ["/dev/null", "undefined", "kept"].map((value) => `${value} in ${made.directory}`),
  );
  expect((await made.json("sessions"))[0].launches[0].binary).toBe(script);
});

test("a variable in the user's own dev_overrides is expanded, as core does", async () => {
  const made = project();
  overrideWith(made, fakePlugin());
  made.edit("../home/.terraformrc", made.root, "${HOME}/..");
  expect(await (await made.record(...APPLY)).calls("method:apply")).toHaveLength(1);
});

test("prompts work, and the output is core's own", async () => {
  const source = `${requiring({ time: "0.14.0" })}variable "at" {}\nresource "time_static" "a" {\n rfc3339 = var.at\n}\n`;
  const answered = async (command) => {
    const made = await configured(source);
    const { child, done, output } = made.start(command(made));
    for (const [prompt, answer] of [
      ["var.at", "2030-01-01T00:00:00Z"],
      ["Only 'yes'", "yes"],
    ]) {
      await eventually(() => expect(output()).toMatch(new RegExp(`${prompt}[^]*Enter a value`)));
      child.stdin.write(`${answer}\n`);
    }
    return comparableOutput(await done);
  };
  const expected = await answered(() => ["terraform", "apply", "-no-color"]);
  expect(await answered((made) => made.recorded("apply", "-no-color"))).toEqual({ ...expected, status: 0 });
});

test("TF_LOG has the provider's lines as without tfwire, and the recording has them either way", async () => {
  const made = await configured();
  const logged = async (command: string[]) => {
    const { stderr } = await made.must(command, { env: { TF_LOG: "trace" } });
    expect(stderr).not.toMatch(/\[ERROR\] provider/);
    return stderr.match(/Received request/g).length;
  };
  const expected = await logged(["terraform", "plan"]);
  expect(await logged(made.recorded("plan"))).toBe(expected);
  await made.record("plan");
  for (const session of ["1", "2"])
    expect(
      (await made.json("logs", "--session", session)).filter(({ message }) => message === "Received request"),
    ).toHaveLength(expected);

  const [{ id, launch }] = await made.json("calls", "method:plan");
  const lines = await made.json("logs", "--call", String(id));
  expect([lines[0].message, lines.at(-1).message, new Set(lines.map(({ fields }) => fields.tf_req_id)).size]).toEqual([
    "Received request",
    "Served request",
    1,
  ]);
  expect(
    new Set((await made.json("logs", "--launch", String(launch), "--level", "debug")).map(({ level }) => level)),
  ).toEqual(new Set(["debug", "info"]));
});

test("a state too large to parse in the recorder still gives addresses and marks", async () => {
  const made = await configured(
    `${requiring({ null: "3.3.0" })}resource "null_resource" "a" {\n triggers = { big = file("big"), pin = sensitive("42") }\n}\n`,
  );
  made.write("big", "many words ".repeat(100_000));
  await made.record(...APPLY);
  expect(await made.calls("method:apply")).toMatchObject([
    { address: "null_resource.a", request: { config: { triggers: { pin: "‹secret:1›" } } } },
  ]);
  await made.expectNothingLeft();
});

test("no TLS when core asks for none", async () => {
  const made = await configured();
  await made.must(made.recorded(...APPLY), { env: { TF_DISABLE_PLUGIN_TLS: "1" } });
  expect((await made.json("sessions"))[0].launches[0]).toMatchObject({
    tls: null,
    handshake: expect.stringMatching(/\|grpc\|$/),
  });
  await expectDecodedState(made);
});

test("a schema is stored once per build, and prune gives the space back", async () => {
  const made = await configured();
  for (const _ of [1, 2, 3]) await made.record("plan");
  const query = (sql: string) => {
    const db = new Database(made.path(".tfwire/recording.db"), { readonly: true });
    const result = db.prepare(sql).pluck().get();
    db.close();
    return result;
  };
  expect(query("SELECT count(DISTINCT blob) || ' of ' || count(*) FROM schemas WHERE method LIKE '%/GetSchema'")).toBe(
    "1 of 3",
  );

  await made.calls();
  const size = query("PRAGMA page_count");
  expect((await made.tfwire("prune", "--older-than", "1h")).stderr).toContain("removed 0 sessions");
  await made.must(["tfwire", "prune", "--keep", "1"]);
  expect(query("PRAGMA page_count")).toBeLessThan(size);
  expect(await made.calls("method:plan")).toMatchObject([{ session: 3, request: { config: { length: null } } }]);
  await made.must(["tfwire", "prune", "--older-than", "0s"]);
  expect(
    query("SELECT (SELECT count(*) FROM blobs) + (SELECT count(*) FROM messages) + (SELECT count(*) FROM output)"),
  ).toBe(0);
  expect((await (await made.record("plan")).json("sessions")).map(({ id }) => id)).toEqual([4]);
});

test("wrap --write records plain terraform, one session per command, and unwrap undoes exactly that", async () => {
  const made = await scenario("lifecycle");
  const original = `# mine\r\n${made.read("../home/.terraformrc").replaceAll("\n", "\r\n")}`;
  made.write("../home/.terraformrc", original);
  for (const name of ["random", "local", "null"]) await made.must(["tfwire", "wrap", name, "--write"]);
  const { stdout, stderr } = await made.must([
    "tfwire",
    "wrap",
    "hashicorp/time",
    providerBinary("time", "0.14.0"),
    "--write",
    "--dir",
    "my shims",
  ]);
  expect(stdout).toContain(`"registry.terraform.io/hashicorp/time" = "${made.path("my shims")}"`);
  expect(stderr).toContain(made.path(".tfwire/recording.db"));

  await made.must(["terraform", ...APPLY]);
  await made.must(["terraform", "-chdir=../lifecycle", ...APPLY, "-var", "step=2"]);
  await made.expectNothingLeft();
  await expectDecodedState(made);
  // Under `run`, a wrapped provider is recorded once.
  await made.record("plan", "-var", "step=2");
  expect(await made.json("sessions")).toMatchObject([
    {
      command: ["terraform", ...APPLY],
      core_version: "1.15.5",
      exit_status: null,
      gap: null,
      launches: { length: 19 },
    },
    { directory: made.directory, gap: null },
    { exit_status: 0 },
  ]);

  await made.must(["tfwire", "unwrap", "null"]);
  await made.must(["tfwire", "unwrap"]);
  expect(made.read("../home/.terraformrc")).toBe(original);
  expect(made.has("my shims/terraform-provider-time")).toBe(false);
  expect((await made.must(["terraform", "plan"])).stdout).not.toContain("overrides");
});

test("a standing shim whose recorder cannot start runs the provider directly", async () => {
  const made = await configured();
  await made.must(["tfwire", "wrap", "random", "--write", "--dir", "shims"]);
  made.edit("shims/terraform-provider-random", "wrap-main.js", "uninstalled.js");
  await made.must(["terraform", ...APPLY]);
  expect([Object.keys(made.instances()), made.has(".tfwire/recording.db")]).toEqual([["random_pet.a"], false]);
  await eventually(() => expect(made.processes()).toEqual([]));
});

test("wrong use is refused with the cause and the next step, and no stack trace", async () => {
  const made = project();
  const outcomes = await Promise.all(
    [["calls"], ["wrap", "random"], ["unwrap"], ["run", "--", "no-such-program"], ["run"], ["nonsense"]].map((args) =>
      made.tfwire(...args),
    ),
  );
  expect(outcomes.map(({ status, stdout }) => [status, stdout])).toEqual(
    [2, 2, 2, 125, 2, 2].map((status) => [status, ""]),
  );
  for (const { stderr } of outcomes) expect(stderr).toMatch(/^(tfwire|error): .*\n[A-Z`].*\n$/);
  expect(await made.tfwire("run", "--", "true")).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("nothing was recorded"),
  });
});

test("every command's help has an example, and --version the package's", async () => {
  const made = project();
  const names = [...(await made.tfwire("--help")).stdout.matchAll(/^ {2}([a-z]+) /gm)]
    .map(([, name]) => name)
    .filter((name) => name !== "help" && name !== "tfwire");
  expect(names).toHaveLength(24);
  for (const name of names)
    expect((await made.tfwire(name, "--help")).stdout).toMatch(new RegExp(`Examples?:\\n  tfwire ${name}`));
  expect((await made.tfwire("--version")).stdout).toBe(`${JSON.parse(readFileSync("package.json", "utf8")).version}\n`);
});
