/** `repro`, with the real CLI as the referee. test/heavy/repro.test.ts has the cases that need a server. */
import { expect, test } from "vitest";
import { OPENTOFU } from "../../scripts/toolbox.js";
import { caseProject, PLAN } from "../support/causes.js";
import { expectNoSecrets } from "../support/expectations.js";
import { APPLY, configured, type Project, project, requiring, scenario } from "../support/harness.js";
import { expectReproduced, readmeOf, runFirstSteps, startIn } from "../support/reproductions.js";

/** Exports a fixture into a new project, and writes its reproduction there. */
async function handOver(reporter: Project, exportArgs: string[], reproArgs: string[] = [], core?: string) {
  const maintainer = project({ core });
  await reporter.must(["tfwire", "export", ...exportArgs, "-o", maintainer.path("bug.json")]);
  await maintainer.must(["tfwire", "repro", "bug.json", ...reproArgs, "-o", "repro"]);
  return maintainer;
}

test("an inconsistent final plan, with and without the command that created the object", async () => {
  const reporter = await (await scenario("bug-final-plan")).record(...APPLY);
  await reporter.run(...APPLY, "-var", "days=40");
  for (const sessions of ["all", "2"]) {
    const maintainer = await handOver(reporter, ["--session", sessions, "--stable"]);
    expect(readmeOf(maintainer, "repro").text.includes("is a guess")).toBe(sessions === "2");
    await maintainer.must(["terraform", "fmt", "-check", "-recursive", "repro"]);
    expect(await expectReproduced(maintainer, "repro")).toMatch(
      /\.month: was\s+cty\.NumberIntVal\(1\), but now\s+cty\.NumberIntVal\(2\)/,
    );
  }
});

test("a crash under OpenTofu, from the recording, has only the resource at fault", async () => {
  const made = await scenario("bug-crash", OPENTOFU);
  await made.run(...APPLY);
  await made.must(["tfwire", "repro", "-o", "repro"]);
  expect(made.read("repro/main.tf").match(/^resource .*/gm)).toEqual(['resource "random_string" "no_alphabet" {']);
  expect(readmeOf(made, "repro").commands).toEqual(["tofu init", "tofu apply -auto-approve"]);
  await expectReproduced(made, "repro");
});

test("the import of a password becomes an import block with a variable, or a state file", async () => {
  const secret = "CANARYimported012345";
  const reporter = await (await caseProject("random-import-replaces").init()).record(
    "import",
    "random_password.db",
    secret,
  );
  await reporter.record(...PLAN);
  for (const [sessions, file] of [
    ["all", "variables.tf"],
    ["2", "terraform.tfstate"],
  ]) {
    const maintainer = await handOver(reporter, ["--session", sessions]);
    expect(maintainer.has(`repro/${file}`)).toBe(true);
    expectNoSecrets((await maintainer.must(["sh", "-c", "cat repro/*"])).stdout, [secret]);
    expect(await expectReproduced(maintainer, "repro")).toMatch(/special += true -> false # forces replacement/);
  }
});

test("text stays literal, and a secret inside it becomes a variable", async () => {
  const texts = [
    '${file("x")}',
    "%{ if true }",
    "$${a} $$ %%{",
    'a "quoted" \\n',
    "EOT\nEOT\r\n\tEOF",
    "`` ``` \u0007 \ufeff é 日本",
    "for",
  ];
  const reporter = await configured(`${requiring({ null: "3.3.0" })}
    variable "token" {
      default   = "CANARY-token-1234"
      sensitive = true
    }
    resource "null_resource" "a" {
      triggers = merge({ for text in jsondecode(file("texts.json")) : text => text }, { url = "cost: \${"$"}\${var.token}{x}" })
    }`);
  reporter.write("texts.json", JSON.stringify(texts));
  await reporter.record(...APPLY);
  const maintainer = await handOver(reporter, [], ["null_resource.a"]);
  expectNoSecrets((await maintainer.must(["sh", "-c", "cat repro/*"])).stdout, ["CANARY-token-1234"]);

  const [, variable] = /variable "(\w+)"/.exec(maintainer.read("repro/variables.tf"));
  await runFirstSteps(maintainer, "repro");
  await startIn(maintainer, "repro", readmeOf(maintainer, "repro").commands.at(-1), {
    [`TF_VAR_${variable}`]: "CANARY-token-1234",
  }).done;
  expect(maintainer.instances("repro/terraform.tfstate")["null_resource.a"].triggers).toEqual(
    reporter.instances()["null_resource.a"].triggers,
  );

  const again = await maintainer.tfwire("repro", "bug.json", "-o", "repro");
  expect(again).toMatchObject({ status: 2, stderr: expect.stringContaining("repro is not empty") });
});

test("a configuration that changed between a saved plan and its apply is refused, with the reason", async () => {
  const made = await (await scenario("bug-sensitive-final-plan", OPENTOFU)).record("plan", "-out=saved");
  made.write("token.txt", "another-token\n");
  await made.run("apply", "saved");
  const { status, stderr } = await made.tfwire("repro", "-o", "repro");
  expect(stderr).toContain("the configuration itself changed between the plan and the apply");
  expect({ status, isWritten: made.has("repro") }).toEqual({ status: 2, isWritten: false });
});
