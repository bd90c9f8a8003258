/** Configurations whose secrets core hides, and others whose ordinary values must stay readable. */
import { cpSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { startStateServer } from "../../scripts/servers.js";
import { OPENTOFU, TERRAFORM } from "../../scripts/toolbox.js";
import { expectNoSecrets } from "../support/expectations.js";
import { APPLY, configured, type Project, project, requiring, scenario } from "../support/harness.js";
import { expectNoLeak, expectNoLeakInValues, withDecodings } from "../support/leaks.js";
import { checkoutOf, exported, freshReplay, replaying } from "../support/replaying.js";
import { scriptedProject } from "../support/scripted-project.js";

const caseOf = (name: string, core?: string) => scenario(`secret-cases/${name}`, core);
const replayOf = async (made: Project, name: string, ...flags: string[]) =>
  freshReplay(await exported(made, ...flags), `secret-cases/${name}`);
const printed = ({ stdout, stderr }) => stdout + stderr;

test("binary-string: bytes that are not UTF-8 give no finding, cost no other value its marks, and replay", async () => {
  const made = await caseOf("binary-string");
  made.write("blob.bin", Buffer.from("\xff\xfe\0binary", "latin1"));
  await made.record("plan", "-out=p");
  await expectNoLeakInValues(made, ["CANARY-hunter2-value"]);
  await made.record(...APPLY);
  expect(await made.findings()).toEqual([]);
  await expectNoLeakInValues(made, ["CANARY-hunter2-value"]);
  const replayed = await replayOf(made, "binary-string");
  await replayed.must(replaying(replayed, APPLY));
});

test("common-word: a key named like a secret does not hide the same word elsewhere from replay", async () => {
  const replayed = await replayOf(await (await caseOf("common-word")).record(...APPLY), "common-word");
  expect(await replayed.exec(replaying(replayed, [...APPLY, "-var", "logging=enabled"], "--strict"))).toMatchObject({
    status: 125,
    stderr: expect.stringContaining('.triggers["logging"]: recorded "disabled", now "enabled"'),
  });
});

test("failed-run-summary: the summary of a failed create shows what changed, and not the password", async () => {
  const made = await caseOf("failed-run-summary", OPENTOFU);
  made.write("version.txt", "v1\n");
  const result = await made.exec(made.recorded(...APPLY), { env: { TF_VAR_pw: "hunter2JJJhunter2" } });
  expect(result.stderr).toMatch(/"PASSWORD=‹secret:1› VERSION=v1\\n"\n.*"PASSWORD=‹secret:1› VERSION=v2\\n"/);
  expectNoSecrets(printed(result), ["hunter2JJJhunter2"]);
  await expectNoLeak(made, ["hunter2JJJhunter2"]);
});

test("public-value: an id that is copied into a sensitive attribute replays as it is", async () => {
  const replayed = await replayOf(await (await caseOf("public-value")).record("test"), "public-value");
  await replayed.must(replaying(replayed, ["test"], "--strict"));
});

test("public-value: --not-secret frees an id that does not look like a name, until --secret takes that back", async () => {
  const made = await caseOf("public-value");
  made.edit("main.tf", '{ prefix = "role" }', '{ prefix = "role-X9Z" }');
  await made.record("test");
  const idOf = async (...flags: string[]) =>
    (await made.calls("method:apply", "type=random_pet", ...flags))[0].response.new_state.id;
  const id = await idOf("--reveal");
  expect(await idOf()).toBe("‹secret:1›");
  expect((await made.tfwire("secrets", "--not-secret", id)).stderr).toContain(
    "has 1 value that --not-secret declared public",
  );

  const replayed = await replayOf(made, "public-value");
  replayed.write("main.tf", made.read("main.tf"));
  await replayed.must(replaying(replayed, ["test"], "--strict"));
  expect([await idOf("--secret", id), await idOf()]).toEqual(["‹secret:1›", "‹secret:1›"]);
});

const ENCRYPTION = `terraform {
  encryption {
    key_provider "pbkdf2" "key" { passphrase = "CANARY-a-long-passphrase" }
    method "aes_gcm" "aes" { keys = key_provider.pbkdf2.key }
    state { method = method.aes_gcm.aes }
    plan { method = method.aes_gcm.aes }
  }
}
`;

test.each([
  ["an HTTP backend", TERRAFORM, []],
  ["an HTTP backend that is not pulled", TERRAFORM, ["--no-pull-state"]],
  ["state encryption", OPENTOFU, []],
])(
  "remote-backend: with %s, both values are masked, the resource is named, and a pulled state replays",
  async (_name, core, flags) => {
    const made = await project({ scenario: "secret-cases/remote-backend", core }).serve(startStateServer);
    if (core === OPENTOFU) made.write("encryption.tf", ENCRYPTION);
    await made.init(`-backend-config=address=${made.env.STATE_SERVER}/state`);
    const record = (pass: string, ...args: string[]) =>
      made.must(["tfwire", "run", ...flags, "--", made.coreName, ...args], { env: { TF_VAR_pass: pass } });
    await record("CANARY-first", ...APPLY);
    await record("CANARY-second", "plan");

    await expectNoLeakInValues(made, ["CANARY-first", "CANARY-second"]);
    expect(await made.findings()).toMatchObject([{ address: "null_resource.db", actual: "host=db;pwd=‹secret:2›" }]);
    const { stderr } = await made.must(["tfwire", "export", "--require-marks", "-o", "f.json"]);
    expect(stderr).toMatch(/masked:\n {2}declared sensitive: 2 secrets in \d+ places\n$/);
    if (flags.length > 0) return expect(stderr).toContain("the state that session 2 started from was not recorded");
    const copy = checkoutOf(made, core);
    copy.env.TF_VAR_pass = "another";
    expect(
      (await copy.must(["tfwire", "replay", "f.json", "--", copy.coreName, "plan", "-no-color"])).stdout,
    ).toContain("1 to add, 0 to change, 1 to destroy");
  },
);

test("replay-mismatch: no live secret is in replay's messages, whatever was recorded in its place", async () => {
  const made = await caseOf("replay-mismatch");
  made.edit("main.tf", "{ keepers", '{\n prefix = "plain"\n keepers');
  made.edit("main.tf", "var.pw } }", "var.pw }\n}");
  await made.record("plan", "-var", "pw=abc");
  const replayed = await freshReplay(await exported(made), made);
  const plan = (...flags: string[]) =>
    replayed.exec(replaying(replayed, ["plan", "-no-color"], ...flags), { env: { TF_VAR_pw: "hunter2JJJhunter2" } });
  expectNoSecrets(printed(await plan()), ["hunter2JJJhunter2"]);

  replayed.edit("main.tf", '"plain"', "upper(var.pw)");
  const result = await plan();
  expect(result).toMatchObject({ status: 125, stderr: expect.stringMatching(/recorded "plain", now "‹secret:\d›"/) });
  expectNoSecrets(printed(result), ["hunter2JJJhunter2", "HUNTER2JJJHUNTER2"]);
  expect((await plan("--reveal")).stderr).toContain("HUNTER2JJJHUNTER2");
});

test("unmarked-and-transformed: indented, added, rotated and compressed values are masked, and replay", async () => {
  const made = await caseOf("unmarked-and-transformed");
  const commands = [
    [...APPLY, "-var", "pw=firstAAAsecret"],
    ["plan", "-var", "pw=rotatedNNNsecret", "-var", "added=addedJJJsecret"],
  ];
  for (const command of commands) await made.record(...command);
  const secrets = [
    "firstAAAsecret",
    "rotatedNNNsecret",
    "addedJJJsecret",
    "first-lineKKK-secret",
    "second-lineKKK-secret",
  ];
  await expectNoLeak(made, secrets);
  // This shows that the search would find the password inside `rendered`.
  const [read] = await made.calls("--reveal", "method=ReadDataSource", "type=cloudinit_config");
  expect(withDecodings(read.response.state.rendered)).toContain("firstAAAsecret");

  const replayed = await replayOf(made, "unmarked-and-transformed");
  for (const command of commands) await replayed.must(replaying(replayed, command));
});

test("replay refuses other text around a secret, and two values where the recording had one", async () => {
  const source = `${requiring({ null: "3.3.0" })}variable "host" { default = "db" }
variable "a" { sensitive = true }
variable "b" { sensitive = true }
resource "null_resource" "one" { triggers = { conn = "host=\${var.host};pwd=\${var.a}" } }
resource "null_resource" "two" { triggers = { again = var.b } }
`;
  const made = await (await configured(source)).record("plan", "-var=a=CANARY-same", "-var=b=CANARY-same");
  const replayed = await freshReplay(await exported(made), made);
  const plan = (...variables: string[]) =>
    replayed.exec(replaying(replayed, ["plan", ...variables.map((each) => `-var=${each}`)]));
  expect(await plan("a=OTHER-same", "b=OTHER-same")).toMatchObject({ status: 0 });
  for (const [variables, message] of [
    [["a=OTHER-same", "b=OTHER-same", "host=web"], '"host=db;pwd=‹secret:1›", now "host=web;pwd=‹secret:'],
    [["a=OTHER-one", "b=OTHER-two"], "secrets that were equal must be equal again"],
  ]) {
    const result = await plan(...variables);
    expect(result).toMatchObject({ status: 125, stderr: expect.stringContaining(message) });
    expect(printed(result)).not.toContain("OTHER-");
  }
});

test("a sensitive key of a dynamic attribute, and the workspace's name, reach no output, and the fixture replays", async () => {
  const source =
    'variable "s" { sensitive = true }\nresource "scripted_thing" "a" {\n  anything = { (var.s) = "admin" }\n}\n';
  const made = await scriptedProject(source);
  Object.assign(made.env, { TF_VAR_s: "CANARY-key", TF_WORKSPACE: "of-CANARY-key" });
  await made.record(...APPLY);
  await made.record("plan");
  await expectNoLeak(made, ["CANARY-key"]);

  const replayed = await freshReplay(await exported(made), made);
  replayed.env.TF_VAR_s = "OTHER-key";
  await replayed.must(replaying(replayed, APPLY));
  await replayed.must(replaying(replayed, ["plan", "-detailed-exitcode"], "--strict"));
  expect(replayed.instances()["scripted_thing.a"].anything.value).toEqual({ "OTHER-key": "admin" });
});

test("terraform test: values from test files and from other runs are masked", async () => {
  const made = await configured(`${requiring({ random: "3.9.0" })}variable "pw" { sensitive = true }
variable "note" { default = "open" }
resource "random_password" "a" { length = 20 }
resource "random_pet" "a" { keepers = { a = upper(var.pw), b = strrev(random_password.a.result), c = var.note } }
output "made" {
  value     = random_password.a.result
  sensitive = true
}
`);
  made.write(
    "tests/a.tftest.hcl",
    'variables { pw = "CANARY-file" }\nrun "one" {}\nrun "two" {\n  variables {\n    pw = "CANARY-run"\n    note = base64sha512(run.one.made)\n  }\n}\n',
  );
  await made.record("test");
  const applies = await made.calls("--reveal", "method:apply", "type=random_pet");
  const values = applies.flatMap(({ request }) => Object.values(request.config?.keepers ?? {}));
  expect(new Set(values).size).toBe(5);
  await expectNoLeakInValues(
    made,
    values.filter((value) => value !== "open"),
  );
});

test("a saved plan supplies its own configuration and variables, in a directory that has neither", async () => {
  const made = await caseOf("replay-mismatch");
  made.edit("main.tf", "var.pw }", "upper(var.pw) }");
  await made.must([made.coreName, "plan", "-out=p", "-var=pw=CANARY-saved"]);
  rmSync(made.path("main.tf"));
  await made.record("apply", "p");
  await expectNoLeakInValues(made, ["CANARY-saved", "CANARY-SAVED"]);
  expect(await made.json("secrets")).toEqual([
    {
      id: 1,
      reason: "made from a sensitive value",
      origin: "var.pw",
      reach: "everywhere",
      places: [{ subject: "random_pet.a", path: '.keepers["db"]', count: expect.any(Number) }],
    },
  ]);
  expect((await made.tfwire("secrets")).stdout).toMatch(
    /‹secret:1› +made from a sensitive value: var\.pw +everywhere +random_pet\.a\.keepers\["db"\]/,
  );
});

test("a variable file in a pipe is left for core to read, and its secret is masked by its place", async () => {
  const made = await caseOf("replay-mismatch");
  await made.must(["bash", "-c", "tfwire run -- terraform plan -var-file=<(echo 'pw = \"CANARY-piped\"')"]);
  expect(JSON.stringify(await made.calls("--reveal"))).toContain("CANARY-piped");
  await expectNoLeakInValues(made, ["CANARY-piped"]);
});

test("with a plan that cannot be read, export names the resources, --require-marks refuses, and --plan mends it", async () => {
  const made = project({ core: OPENTOFU });
  cpSync((await caseOf("replay-mismatch")).path("main.tf"), made.path("main.tf"));
  made.write("encryption.tf", ENCRYPTION);
  await made.init();
  await made.must(["tofu", "plan", "-out=p", "-var=pw=CANARY-sealed"]);
  made.write("plan.json", (await made.must(["tofu", "show", "-json", "p"])).stdout);
  await made.must(["tfwire", "run", "--no-pull-state", "--", "tofu", "apply", "p"]);

  const exporting = (...flags: string[]) => made.tfwire("export", "-o", "f.json", ...flags);
  expect(await exporting("--require-marks")).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/not known for:\n {2}random_pet\.a\n/),
  });
  expect(made.has("f.json")).toBe(false);
  expect(await exporting()).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/may be in clear:\n {2}random_pet\.a\n/),
  });
  expect(made.read("f.json")).not.toContain("CANARY");
  expect(await exporting("--require-marks", "--plan", "plan.json")).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("declared sensitive"),
  });
});
