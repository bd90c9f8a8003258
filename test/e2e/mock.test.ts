import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MIRROR, OPENTOFU, TERRAFORM } from "../../scripts/toolbox.js";
import { APPLY, type Project, project, scenario } from "../support/harness.js";
import { nestedProject, VALUES } from "../support/nested-provider.js";

test("terraform test passes with an exported mock file, and sees the real values", async () => {
  const made = await scenario("lifecycle");
  // A mock provider cannot import.
  made.edit("main.tf", /import \{[^}]*\}/, "");
  made.write(
    "odd.tf",
    'resource "local_file" "odd" {\n filename = "out/odd"\n content = "$${a} %%{b} \\"\\\\ \\u001b é"\n}\ndata "local_file" "odd" {\n filename = local_file.odd.filename\n}\n',
  );
  await made.record(...APPLY);
  await made.must(["tfwire", "export", "--format", "mock", "-o", "mocks/real.tfmock.hcl"]);

  const real = made.instances();
  const replica = 'module.service["web.eu \\"blue\\""].random_string.replica[1]';
  expect(made.read("mocks/real.tfmock.hcl")).toContain(`target = ${replica}`);
  const conditions = [
    `random_pet.release.id == "${real["random_pet.release"].id}"`,
    `null_resource.twin[2].id == "${real["null_resource.twin[2]"].id}"`,
    "time_offset.expiry.year == 2030",
    "data.local_file.odd.content == local_file.odd.content",
  ];
  const mocks = [
    ...["random", "local", "null", "time"].map((name) => `"${name}" {`),
    '"random" {\n alias = "other"',
  ].map((head) => `mock_provider ${head}\n source = "./mocks"\n}\n`);
  made.write(
    "main.tftest.hcl",
    `${mocks.join("")}run "real" {\n${conditions.map((condition) => ` assert {\n condition = ${condition}\n error_message = "differs"\n }\n`).join("")}}\n`,
  );
  expect((await made.must(["terraform", "test", "-no-color"])).stdout).toContain("1 passed, 0 failed");
});

const exportMocks = (made: Project, file: string, ...flags: string[]) =>
  made.must(["tfwire", "export", "--format", "mock", "-o", file, ...flags]);

/** A run block that asserts that each expression has its value. */
function runAsserting(expected: Record<string, unknown>) {
  const asserts = Object.entries(expected).map(([expression, value]) => {
    const condition = `jsonencode(${expression}) == jsonencode(${JSON.stringify(value)})`;
    return ` assert {\n condition = ${condition}\n error_message = "differs"\n }\n`;
  });
  return `run "real" {\n${asserts.join("")}}\n`;
}

/** The names in the comment above the override of a target. */
function notMocked(text: string, target: string) {
  const lines = text.split("\n").map((line) => line.trim());
  const comment = lines[lines.indexOf(`target = ${target}`) - 2];
  return comment.startsWith("#") ? comment.split(": ")[1].split(", ") : [];
}

test.each([
  {
    core: TERRAFORM,
    file: "mocks/real.tfmock.hcl",
    lost: [
      ...["chosen_list", "chosen_map", "chosen_set", "deep", "null_element"],
      ...["null_list", "null_map", "null_object", "null_objects", "null_set", "null_single"],
    ],
  },
  { core: OPENTOFU, file: "main.tofutest.hcl", lost: ["given_list", "given_map", "given_set", "given_single"] },
])("$core accepts every nesting mode, and yields each value that no comment names", async ({ core, file, lost }) => {
  const made = await nestedProject(core);
  await made.record(...APPLY);
  const { stderr } = await exportMocks(made, file);
  expect(stderr).toContain(`\`${made.coreName} test\` cannot be given some of the recorded values`);
  const text = made.read(file);
  expect(notMocked(text, "scripted_nested.full").sort()).toEqual(lost);
  expect(notMocked(text, "data.scripted_nested.full").sort()).toEqual(lost);

  const real = made.instances();
  const expected = {};
  for (const address of [
    "scripted_nested.full",
    "data.scripted_nested.full",
    "scripted_nested.bare",
    "scripted_nested.mixed",
  ]) {
    const names = Object.keys(real[address]).filter(
      (name) => !notMocked(text, address).some((path) => path.split(".")[0] === name),
    );
    expect(names).toEqual(expect.arrayContaining(["id", "null_text", "empty_list", "objects", "chosen_single"]));
    for (const name of names)
      expected[`${address}.${name}`] = name === "anything" ? real[address][name].value : real[address][name];
  }
  expect(real["scripted_nested.full"]).toMatchObject(VALUES);
  const mocks = core === TERRAFORM ? 'mock_provider "scripted" {\n source = "mocks"\n}\n' : text;
  made.write(core === TERRAFORM ? "main.tftest.hcl" : file, mocks + runAsserting(expected));
  expect((await made.must([made.coreName, "test", "-no-color"])).stdout).toMatch(/[12] passed, 0 failed/);
});

const RANDOM = '{ source = "hashicorp/random", version = "3.9.0" }';
const NAMED = `
terraform {
  required_providers {
    dice = ${RANDOM}
  }
}
provider "dice" {
  alias = "other"
}
resource "random_pet" "aliased" {
  provider = dice.other
}
resource "random_password" "masked" {
  provider = dice
  length   = 20
}
resource "random_string" "each" {
  provider = dice
  for_each = { a = false, b = null }
  length   = 8
  special  = each.value
}
module "child" {
  source    = "./child"
  for_each  = toset(["x.y"])
  providers = { random = dice }
}
`;
const CHILD = `
terraform {
  required_providers {
    random = ${RANDOM}
  }
}
resource "random_pet" "inner" {
  count = 1
}
output "id" {
  value = random_pet.inner[0].id
}
`;

test.each([TERRAFORM, OPENTOFU])(
  "a test file for %s covers local names, aliases, modules and instances",
  async (core) => {
    const made = project({ core });
    made.write("main.tf", NAMED);
    made.write("child/main.tf", CHILD);
    // OpenTofu has to find the provider at its own registry's address.
    const release = "hashicorp/random/3.9.0";
    cpSync(join(MIRROR, "registry.terraform.io", release), made.path("../mirror/registry.opentofu.org", release), {
      recursive: true,
    });
    await made.init(`-plugin-dir=${MIRROR}`, `-plugin-dir=${made.path("../mirror")}`);
    await made.record(...APPLY);
    const real = made.instances();
    const file = "tests/main.tftest.hcl";
    const { stderr } = await exportMocks(made, file);
    expect(stderr).toContain(`run \`${made.coreName} test\``);
    expect(stderr).toContain("stand-in");
    expect(made.read(file)).not.toContain(real["random_password.masked"].result);

    const ids = ["a", "b"].map((key) => real[`random_string.each["${key}"]`].id);
    const run = runAsserting({
      "random_pet.aliased.id": real["random_pet.aliased"].id,
      'module.child["x.y"].id': real['module.child["x.y"].random_pet.inner[0]'].id,
      // OpenTofu has one override for all the instances of a resource.
      [`contains(${JSON.stringify(core === TERRAFORM ? [ids[1]] : ids)}, random_string.each["b"].id)`]: true,
    });
    const withRun = made.read(file) + run;
    made.write(file, withRun);
    // The values now come from a refresh, which has no configuration to tell what was chosen.
    await made.record("plan");
    await exportMocks(made, file);
    expect(made.read(file).split("# END")[1]).toBe(withRun.split("# END")[1]);
    const { stdout } = await made.must([made.coreName, "test", "-no-color"]);
    expect(stdout).toContain("2 passed, 0 failed");
    expect(stdout).not.toContain("Warning");
  },
);
