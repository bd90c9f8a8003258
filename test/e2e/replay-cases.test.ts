/** The cases of test/scenarios/replay-cases, and others of their kinds. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { OPENTOFU } from "../../scripts/toolbox.js";
import { APPLY, type Project, project, shared } from "../support/harness.js";
import { checkoutOf, replaying } from "../support/replaying.js";

const containing = (text: string) => expect.stringContaining(text);
const caseOf = (name: string, core?: string) => project({ scenario: join("replay-cases", name), name, core }).init();
const exporting = (made: Project, ...flags: string[]) =>
  made.must(["tfwire", "export", "-o", "fixture.json", ...flags]);

async function initialisedCheckout(recorded: Project, core?: string) {
  const made = checkoutOf(recorded, core);
  await made.must(replaying(made, ["init"]));
  return made;
}

test("export-after-rerun: export names the session with the error, and takes it for a named resource", async () => {
  const made = await caseOf("export-after-rerun");
  await made.run(...APPLY);
  await made.record("plan");
  const { stderr } = await exporting(made);
  expect(stderr).toMatch(/wrote session 2 .*\n {2}2: terraform plan \(exit 0, from a state of 1 object\)/);
  expect(stderr).toMatch(/session 1 has an error and was left out.*\n {2}1: terraform apply/);
  expect(stderr).toContain(
    "  tfwire replay fixture.json -- terraform init\n  tfwire replay fixture.json -- terraform plan\n",
  );

  expect((await exporting(made, "random_shuffle.none")).stderr).not.toContain("left out");
  expect(await made.errors("--db", "fixture.json")).toMatchObject([{ rule: "inconsistent-result" }]);
});

test("new-type: tfwire names the type that the fixture lacks, and its command mends that", async () => {
  const made = await (await caseOf("new-type")).record("plan");
  await exporting(made);
  made.write("more.tf", 'resource "random_uuid" "b" {}\n');
  const { status, stderr } = await made.exec(replaying(made, ["plan"]));
  expect([status, stderr]).toEqual([
    125,
    containing("lacks types that the configuration uses: random_uuid (more.tf:1)"),
  ]);
  await made.must(["sh", "-c", /^ {2}(tfwire replay .* --update .*)$/m.exec(stderr)[1]]);
  await made.must(replaying(made, ["plan"], "--strict"));
});

const filteredTests = shared(async () => {
  const made = await caseOf("filtered-tests");
  // Both files make the same create request, and something is computed from its result.
  made.write(
    "more.tf",
    'resource "random_id" "b" {\n byte_length = 4\n}\nresource "random_pet" "c" {\n prefix = sha1("${var.p}${random_id.b.hex}")\n}\n',
  );
  await exporting(await made.record("test"), "--stable");
  return made;
});
const FILTER_A = ["test", "-filter=tests/a.tftest.hcl"];
const FILTER_B = ["test", "-filter=tests/b.tftest.hcl"];

test("filtered-tests: a suite replays filtered, repeated, in another order and in parallel", async () => {
  const made = await initialisedCheckout(await filteredTests());
  for (const command of [FILTER_A, FILTER_A, ["test"], [...FILTER_B, FILTER_A[1]]]) {
    await made.must(replaying(made, command, "--strict"));
  }
  await Promise.all([FILTER_A, FILTER_B].map((command) => made.must(replaying(made, command, "--strict"))));
  const script = `terraform ${FILTER_B.join(" ")} & terraform test && wait $!`;
  await made.must(["tfwire", "replay", "fixture.json", "--strict", "--", "sh", "-c", script]);
});

test("--update of one test file leaves the lines of the other as they were, and a failure leaves all", async () => {
  const made = await filteredTests();
  const entriesOf = (file: string) => {
    const { resources, sessions } = JSON.parse(made.read("fixture.json"));
    return [
      Object.entries(resources).filter(([key]) => key.endsWith(file)),
      sessions.flatMap(({ launches }) => launches).filter(({ test }) => test.name.endsWith(file)),
    ];
  };
  const before = { a: entriesOf("a.tftest.hcl"), b: entriesOf("b.tftest.hcl") };
  made.edit("tests/a.tftest.hcl", '"a"', '"changed"');
  expect((await made.exec(replaying(made, ["test"]))).status).toBe(125);
  await made.must(replaying(made, FILTER_A, "--update"));
  expect(entriesOf("a.tftest.hcl")).not.toEqual(before.a);
  expect(entriesOf("b.tftest.hcl")).toEqual(before.b);
  await made.must(replaying(made, ["test"], "--strict"));

  const text = made.read("fixture.json");
  made.edit(
    "tests/a.tftest.hcl",
    "variables",
    'assert {\n condition = var.p == ""\n error_message = "no"\n}\nvariables',
  );
  expect(await made.exec(replaying(made, FILTER_A, "--update"))).toMatchObject({
    status: 1,
    stderr: containing("is unchanged"),
  });
  expect(made.read("fixture.json")).toBe(text);
});

test("ignore-rules: rules survive an export, and one that matches nothing is named", async () => {
  const made = await (await caseOf("ignore-rules")).record(...APPLY);
  expect((await exporting(made, "--ignore", "null_resource.triggers")).stderr).not.toContain("matches no value");
  await exporting(made);
  const { stderr } = await exporting(made, "--ignore", "nul_resource.trigers");
  expect(stderr.match(/ignore rule \S+ matches no value/g)).toEqual([
    "ignore rule nul_resource.trigers matches no value",
  ]);
  const copy = await initialisedCheckout(made);
  expect((await copy.must(replaying(copy, APPLY))).stderr).toContain("nul_resource.trigers matches no value");
});

test("absolute-path: the fixture has no directory, and replays in another", async () => {
  const made = await caseOf("absolute-path");
  made.write(
    "more.tf",
    'resource "local_file" "b" {\n filename = abspath("../b.txt")\n content = "in ${path.cwd}."\n}\n',
  );
  await exporting(await made.record(...APPLY));
  expect(made.read("fixture.json")).not.toContain(made.root);
  const copy = await initialisedCheckout(made);
  await copy.must(replaying(copy, APPLY, "--strict"));
  expect(copy.instances()["local_file.a"].filename).toBe(copy.path("a.txt"));
});

test("a file that a provider wrote is missing in a replay, and tfwire names the option that mends it", async () => {
  const made = await caseOf("absolute-path");
  const afterApply = 'local_file.a.id == "" ? "" : local_file.a.filename';
  made.write("more.tf", `output "hash" {\n value = filesha1(${afterApply})\n}\n`);
  await exporting(await made.record(...APPLY));
  const copy = await initialisedCheckout(made);
  rmSync(copy.path("a.txt"));
  expect(await copy.exec(replaying(copy, APPLY))).toMatchObject({ status: 1, stderr: containing("--allow-real") });
});

test("recorded-twice: --stable gives equal bytes, and a change to one resource changes only its lines", async () => {
  const recordedText = async (content: string, update = false) => {
    const made = await caseOf("recorded-twice");
    made.write(
      "more.tf",
      `resource "local_file" "b" {\n filename = "b.txt"\n content = ${content}\n}
resource "local_sensitive_file" "c" {\n count = 6\n filename = "c\${count.index}"\n content = "CANARY-\${count.index}-text"\n}\n`,
    );
    await exporting(await made.record("test"), "--stable");
    if (update) await made.must(replaying(made, ["test"], "--update"));
    return made.read("fixture.json");
  };
  const [first, second, changed] = await Promise.all([
    recordedText('"b"'),
    recordedText('"b"', true),
    recordedText('sensitive("CANARY-b")'),
  ]);
  expect(second).toBe(first);
  const withoutB = (text: string) => {
    const { resources, sessions, ...rest } = JSON.parse(text);
    const calls = sessions.flatMap(({ launches }) => launches).flatMap((launch) => launch.calls);
    const isOfB = (text: string) => /local_file\.(b|\*)|"type_name":"local_file"/.test(text);
    return [
      rest,
      Object.entries(resources).filter(([key]) => !isOfB(key)),
      calls.filter((call) => !isOfB(JSON.stringify(call))),
    ];
  };
  expect(changed).not.toBe(first);
  expect(withoutB(changed)).toEqual(withoutB(first));
});

const SIBLING_COUNT = /count( +)= 3/g;

test("identical-siblings: each instance gets its own result, so a changed expression is still noticed", async () => {
  const made = await caseOf("identical-siblings");
  made.edit("main.tf", SIBLING_COUNT, "count = 12");
  await exporting(await made.record(...APPLY));
  const copy = await initialisedCheckout(made);
  for (const _ of [1, 2]) {
    expect((await copy.must(replaying(copy, APPLY, "--strict"))).stderr).not.toContain("not compared");
    expect(copy.instances()).toEqual(made.instances());
  }
  copy.edit("main.tf", "hostname", "host");
  expect(await copy.exec(replaying(copy, APPLY))).toMatchObject({ status: 125, stderr: containing("user_data") });
});

test("identical siblings replay in a test, where no state says which got which result", async () => {
  const made = await caseOf("identical-siblings", OPENTOFU);
  made.edit("main.tf", SIBLING_COUNT, "count = 12");
  made.edit("main.tf", "base64encode", "sha256");
  made.write("main.tftest.hcl", 'run "apply" {}\n');
  await exporting(await made.record("test"), "--stable");
  // Two recorded addresses are exchanged, as a wrong guess would have them.
  made.write(
    "fixture.json",
    made.read("fixture.json").replace(/(?<=random_id\.suffix\[)[01](?=\])/g, (index) => String(1 - index)),
  );
  const copy = await initialisedCheckout(made, OPENTOFU);
  expect((await copy.must(replaying(copy, ["test"], "--strict"))).stderr).toMatch(
    /not compared.*null_resource\.triggers\.user_data/,
  );
  copy.edit("main.tf", '"vm-${count.index}"', '"host-${count.index}"');
  expect((await copy.exec(replaying(copy, ["test"]))).status).toBe(125);
});

test("stand-in-shape: a stand-in has its secret's length and classes", async () => {
  const made = project({ scenario: "replay-cases/stand-in-shape" });
  made.edit("main.tf", "length = 20", 'length = 20\n min_numeric = 2\n min_special = 2\n override_special = "#"\n');
  made.edit("main.tf", '"a" {', '"a" {\n');
  made.edit(
    "main.tf",
    "random = {",
    'tls = { source = "registry.terraform.io/hashicorp/tls", version = "4.3.0" }\n random = {',
  );
  made.write(
    "more.tf",
    `resource "random_bytes" "b" {\n length = 16\n}\nresource "tls_private_key" "k" {\n algorithm = "RSA"\n}
output "shapes" {\n sensitive = true\n value = [
  regex("^[A-Za-z0-9#]*$", random_password.a.result), regex("#", random_password.a.result), regex("[0-9]", random_password.a.result),
  regex("^[0-9a-f]{32}$", random_bytes.b.hex), regex("^.{22}==$", random_bytes.b.base64),
  regex("^-----BEGIN RSA PRIVATE KEY-----\\n", tls_private_key.k.private_key_pem),
]\n}\n`,
  );
  await exporting(await (await made.init()).record("test"));
  const copy = await initialisedCheckout(made);
  await copy.must(replaying(copy, ["test"], "--strict"));
});

test("version-bump: another version gives a warning, and fails under --strict", async () => {
  const made = await (await caseOf("version-bump")).record("test");
  await exporting(made);
  const lockFile = made.read(".terraform.lock.hcl");
  made.edit("main.tf", "3.6.1", "3.9.0");
  await made.must(replaying(made, ["init", "-upgrade"]));
  expect(made.read(".terraform.lock.hcl")).toBe(lockFile);
  const problem = /random 3\.6\.1, but main\.tf:3 asks for "3\.9\.0"[\s\S]*--update -- terraform test/;
  expect(await made.exec(replaying(made, ["test"]))).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(problem),
  });

  made.edit("main.tf", '"3.9.0"', '">= 3"');
  await made.init("-upgrade");
  expect(await made.exec(replaying(made, ["test"], "--strict"))).toMatchObject({
    status: 125,
    stderr: containing("random 3.6.1, but .terraform.lock.hcl selects 3.9.0"),
  });
});
