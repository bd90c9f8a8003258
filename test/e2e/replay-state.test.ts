/** Replay supplies the state that a command started from, and never reaches a real one. */
import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { startStateServer } from "../../scripts/servers.js";
import { OPENTOFU, program, TERRAFORM, TERRAGRUNT } from "../../scripts/toolbox.js";
import { APPLY, configured, DESTROY, ONE_PET, type Project, project, requiring, shared } from "../support/harness.js";
import { checkoutOf, exported, replaying } from "../support/replaying.js";

const containing = (text: string) => expect.stringContaining(text);

const CONFIGURATION = `${requiring({ random: "3.9.0" })}
locals {\n  brace = "\${replace("a", "{", "")}"\n}
variable "token" {\n sensitive = true\n}
variable "words" {\n default = 2\n}
resource "random_password" "a" {\n length = 16\n}
resource "terraform_data" "seed" {\n input = random_password.a.result\n}
resource "random_pet" "a" {\n for_each = toset(["x"])\n length = var.words\n keepers = { seed = terraform_data.seed.id, where = terraform.workspace }\n}
resource "random_id" "kept" {\n byte_length = 2\n keepers = { token = var.token, password = random_password.a.result }\n}
output "pet" {\n value = random_pet.a["x"].id\n}
output "password" {\n value = random_password.a.result\n sensitive = true\n}
`;
const BACKEND = 'terraform {\n  backend "http" {}\n}\n';
const CHANGE = ["-var", "words=3"];

const remoteState = (made: Project) => fetch(`${made.env.STATE_SERVER}/state`).then((response) => response.text());

/** A team's project with a remote backend. Only its last two commands are recorded: a saved plan, and the apply of that. */
const team = shared(async () => {
  const made = await project().serve(startStateServer);
  made.env.TF_VAR_token = "CANARY-token-1";
  made.write("main.tf", CONFIGURATION + BACKEND);
  const init = ["init", `-backend-config=address=${made.env.STATE_SERVER}/state`];
  await made.must([made.coreName, ...init]);
  await made.must([made.coreName, ...APPLY]);
  await made.record("plan", "-out=saved", ...CHANGE);
  await made.record("apply", "-no-color", "saved");
  const { stderr } = await made.must(["tfwire", "export", "-o", "fixture.json"]);
  const pet = (await made.core("output", "-raw", "pet")).stdout;
  return { made, init, pet, exportNotes: stderr, state: await remoteState(made) };
});

test.each([TERRAFORM, OPENTOFU])(
  "a plan and an apply on a remote backend replay in a checkout, under %s",
  async (core) => {
    const { made, init, pet, exportNotes, state } = await team();
    expect(exportNotes).toMatch(/wrote sessions 1.*2.*\n.*from a state of 4 objects/);
    const secrets = ["CANARY", JSON.parse(state).outputs.password.value];
    for (const secret of secrets) expect(made.read("fixture.json")).not.toContain(JSON.stringify(secret).slice(1, -1));

    const copy = checkoutOf(made, core);
    copy.env.TF_VAR_token = "another token";
    await copy.must(replaying(copy, init));
    const planned = await copy.must(replaying(copy, ["plan", "-no-color", "-out=mine", ...CHANGE]));
    expect(planned.stderr).toContain("uses the http backend, so replay keeps a scratch state");
    expect(planned.stdout).toContain("1 to add, 0 to change, 1 to destroy");
    await copy.must(replaying(copy, ["apply", "mine"], "--strict"));
    expect((await copy.must(replaying(copy, ["output", "-raw", "pet"]))).stdout).toBe(pet);
    expect((await copy.must(["ls"])).stdout).not.toMatch(/override|tfstate/);
    expect(await remoteState(made)).toBe(state);
  },
);

test("a saved plan's own backend is not reached, even where the configuration has none", async () => {
  const { made, pet, state } = await team();
  const copy = checkoutOf(made);
  copy.write("main.tf", CONFIGURATION);
  expect((await copy.must(replaying(copy, ["apply", "saved"], "--strict"))).stderr).toContain(
    "saved names a backend of its own",
  );
  expect((await copy.must(replaying(copy, ["output", "-raw", "pet"]))).stdout).toBe(pet);
  copy.write("cloud-plan", '{"remote_plan_format": 1, "run_id": "run-1", "hostname": "127.0.0.1:1"}');
  expect(await copy.exec(replaying(copy, ["apply", "cloud-plan"]))).toMatchObject({ status: 125, stdout: "" });
  expect(await remoteState(made)).toBe(state);
});

test("a directory that is initialised with its real backend replays too, and is left as it was", async () => {
  const { made, init, state } = await team();
  const backendFile = made.read(".terraform/terraform.tfstate");
  await made.must(replaying(made, init));
  await made.must(replaying(made, [...APPLY, ...CHANGE], "--strict"));
  const byFullPath = await made.tfwire(
    "replay",
    "fixture.json",
    "--",
    "sh",
    "-c",
    `${program(TERRAFORM)} destroy -auto-approve`,
  );
  expect(byFullPath).toMatchObject({ status: 1, stderr: containing("only-if-core-is-found-through-PATH") });
  expect([made.read(".terraform/terraform.tfstate"), await remoteState(made)]).toEqual([backendFile, state]);
  expect((await made.must([made.coreName, "plan", "-detailed-exitcode", ...CHANGE])).stdout).toContain("No changes");
});

const pet = shared(async () => {
  const made = await configured();
  await made.must([made.coreName, "workspace", "new", "staging"]);
  made.edit("main.tf", "{}", "{ prefix = terraform.workspace }");
  await made.record(...APPLY);
  await exported(made);
  return made;
});

test("a cloud block is replaced, and the recorded workspace is selected", async () => {
  const copy = checkoutOf(await pet());
  copy.write(
    "cloud.tf",
    'terraform {\n  cloud {\n    hostname = "127.0.0.1:1"\n    organization = "o"\n    workspaces { name = "w" }\n  }\n}\n',
  );
  await copy.must(replaying(copy, ["init"]));
  expect((await copy.must(replaying(copy, APPLY, "--strict"))).stdout).toContain("id=staging-");
});

test("real local state stays as it is, also inside a script, unless forced", async () => {
  const made = await pet();
  const stateFile = "terraform.tfstate.d/staging/terraform.tfstate";
  const state = made.read(stateFile);
  const script =
    "terraform apply -auto-approve && terraform workspace select default && terraform workspace delete -force staging";
  const { stderr } = await made.must(["tfwire", "replay", "fixture.json", "--", "sh", "-c", script]);
  expect(stderr).toContain("has state that replay did not write");
  expect(await made.exec(replaying(made, [...DESTROY, `-state=${stateFile}`]))).toMatchObject({
    status: 125,
    stdout: "",
  });
  expect([made.read(stateFile), made.read(".terraform/environment")]).toEqual([state, "staging"]);
  expect((await made.must(replaying(made, ["state", "list"], "--force"))).stdout).toBe("random_pet.a\n");
});

test("--update does not give real providers a state that replay wrote", async () => {
  const copy = checkoutOf(await pet());
  copy.env.TF_WORKSPACE = "staging";
  await copy.must(replaying(copy, APPLY));
  expect(await copy.exec(replaying(copy, APPLY, "--update"))).toMatchObject({
    status: 125,
    stderr: containing("was written by a replay"),
  });
});

test("the backends that Terragrunt generates are not reached, and each unit gets its own state", async () => {
  const withTerragrunt = (made: Project) => {
    symlinkSync(program(TERRAGRUNT), made.path("../bin/terragrunt"));
    Object.assign(made.env, { TG_TF_PATH: "terraform", TG_NO_COLOR: "true", TG_NON_INTERACTIVE: "true" });
    return made;
  };
  const made = withTerragrunt(await project().serve(startStateServer));
  made.write("pet/main.tf", `${ONE_PET}output "id" {\n value = random_pet.a.id\n}\n`);
  for (const unit of ["one", "two"]) {
    made.write(
      `units/${unit}/terragrunt.hcl`,
      `terraform {\n source = "../../pet"\n}\nremote_state {\n backend = "http"\n generate = { path = "backend.tf", if_exists = "overwrite" }\n config = { address = "${made.env.STATE_SERVER}/${unit}" }\n}\n`,
    );
  }
  const all = (...args: string[]) => ["terragrunt", "run", "--all", "--working-dir=units", "--", ...args];
  await made.must(all("apply"));
  await made.must(["tfwire", "run", "--", ...all("apply", "-replace=random_pet.a")]);
  await exported(made);
  const states = () =>
    Promise.all(["one", "two"].map((unit) => fetch(`${made.env.STATE_SERVER}/${unit}`).then((each) => each.text())));
  const before = await states();

  const copy = withTerragrunt(checkoutOf(made));
  const { stdout, stderr } = await copy.must([
    "tfwire",
    "replay",
    "fixture.json",
    "--strict",
    "--",
    ...all("apply", "-replace=random_pet.a"),
  ]);
  for (const state of before) expect(stdout + stderr).toContain(JSON.parse(state).outputs.id.value);
  expect(await states()).toEqual(before);
});
