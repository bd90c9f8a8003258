/** `probe` on each bug of test/go/provider, from a healthy run, and the Go tests that it writes. */

import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { GO_PROVIDER } from "../../scripts/go.js";
import { ROOT } from "../../scripts/toolbox.js";
import { expectNoSecrets } from "../support/expectations.js";
import { APPLY, shared } from "../support/harness.js";
import { expectReproduced, probed } from "../support/reproductions.js";
import { builtPrograms, notesProject, TOKEN } from "./support.js";

const FACTORIES = "example.com/terraform-provider-notes/internal/acctest.Factories";

const healthy = shared(async () => {
  const { made, build } = await notesProject(`
    resource "notes_note" "many" {
      count = 5
      title = "Note \${count.index}"
    }
    resource "notes_folder" "home" {
      name = "home"
    }`);
  await made.must(["tfwire", "run", "--provider", build, "--", "terraform", ...APPLY]);
  await made.must(["tfwire", "export", "-o", "healthy.json"]);
  return made;
});

const probeWith = async (bug: string, ...args: string[]) => {
  const binary = (await builtPrograms()).path("terraform-provider-notes");
  return probed(await healthy(), ["--provider", binary, ...args], { NOTES_BUGS: bug });
};

test("with no bug on, it finds nothing and leaves the recorded objects alone", async () => {
  const { status, findings, summary } = await probeWith("", "--apply");
  expect({ status, findings }).toEqual({ status: 0, findings: [] });
  expect(summary).toMatch(
    /reports no object as left[\s\S]*notes_folder, notes_note\n.* 2 upgrades, 2 imports; \d+ with real objects\n.*unknown settings/,
  );
  expectNoSecrets(summary, [TOKEN]);
});

test("with --read, it reads and imports the recorded objects. The CLI confirms any error, which is then one of SDKv2", async () => {
  const { errors, summary } = await probeWith("", "--read", "-o", "read");
  expect(summary).toContain("2 upgrades, 2 imports");
  for (const { type, repro } of errors) {
    expect(type).toBe("notes_folder");
    await expectReproduced(await healthy(), repro, { TF_VAR_token: TOKEN });
  }
});

test("a fixture's masked setting has to be supplied", async () => {
  expect(await probeWith("", "healthy.json")).toMatchObject({
    status: 2,
    summary: expect.stringContaining("TFWIRE_SET_TOKEN"),
  });
  expect(await probeWith("invalid-plan", "healthy.json", "--set", `token=${TOKEN}`)).toMatchObject({
    status: 1,
    errors: [{ path: ".body" }],
  });
});

test("with --apply, it fails if the API accepts no create", async () => {
  const { status, summary } = await probeWith("", "--apply", "--set", "token=wrong-token", "--type", "notes_note");
  expect(summary).toMatch(/401 Unauthorized[\s\S]*no create succeeded/);
  expect(status).toBe(2);
});

const EXPECTED = {
  "inconsistent-result": [{ rule: "inconsistent-result", path: ".title", variation: { operation: "update" } }],
  "invalid-plan": [{ rule: "invalid-plan", path: ".body", variation: { operation: "create" } }],
  "perpetual-diff": [
    { rule: "perpetual-diff", type: "notes_folder", path: ".description" },
    { rule: "perpetual-diff", type: "notes_note", path: ".title" },
  ],
  "panic-in-create": [{ rule: "crash", panic: expect.stringContaining("the note has no owner") }],
  "panic-in-update": [{ rule: "crash", panic: expect.stringContaining("the note has no revision") }],
};

const found = Object.fromEntries(
  Object.keys(EXPECTED).map((bug) => [
    bug,
    shared(() => probeWith(bug, "--apply", "-o", bug, "--go-package", "repro", "--go-factories", FACTORIES)),
  ]),
);

test.each(Object.keys(EXPECTED))("it finds %s, and nothing else, and the CLI confirms it", async (bug) => {
  const { status, bugs } = await found[bug]();
  expect(bugs).toMatchObject(EXPECTED[bug].map((each) => ({ ...each, severity: "error" })));
  expect(status).toBe(1);
  const made = await healthy();
  for (const { repro } of bugs) await expectReproduced(made, repro, { NOTES_BUGS: bug, TF_VAR_token: TOKEN });
  expectNoSecrets((await made.must(["sh", "-c", `cat ${bug}/*/*.*`])).stdout, [TOKEN]);
});

test("the Go tests compile, fail on their bug, and pass without it", async () => {
  const made = await healthy();
  const failures = {
    "inconsistent-result": "Provider produced inconsistent result after apply",
    "invalid-plan": "Provider produced invalid plan",
    "perpetual-diff": "plan was not empty",
  };
  cpSync(GO_PROVIDER, made.path("module"), { recursive: true });
  for (const bug of Object.keys(failures)) {
    const { repro } = (await found[bug]()).bugs.at(-1);
    const file = readdirSync(made.path(repro)).find((name) => name.endsWith("_test.go"));
    made.write(`module/internal/repro/${bug}_test.go`, made.read(`${repro}/${file}`));
  }
  expect((await made.must(["gofmt", "-l", "module/internal/repro"])).stdout).toBe("");

  await made.must(["go", "-C", "module", "test", "-c", "-o", "../repro.test", "./internal/repro"]);
  const run = (bugs: string, ...args: string[]) =>
    made.exec(["./repro.test", "-test.v", ...args], { env: { NOTES_BUGS: bugs, TF_VAR_token: TOKEN } });
  for (const [bug, said] of Object.entries(failures)) {
    const { status, stdout } = await run(bug, `-test.run=(?i)${bug.replace("-", "")}`);
    expect({ status, stdout }).toEqual({ status: 1, stdout: expect.stringContaining(said) });
  }
  const { status, stdout } = await run("");
  expect({ status, passed: stdout.match(/^--- PASS/gm)?.length }).toEqual({ status: 0, passed: 3 });
});

test("the manual's CI job passes, and with a bug it fails and keeps the reproduction", async () => {
  const page = readFileSync(join(ROOT, "docs/probe.md"), "utf8");
  const { steps } = parseYaml(/<!-- job -->\n```yaml\n([^`]*)/.exec(page)[1]).jobs.probe;
  const made = await healthy();
  cpSync(GO_PROVIDER, made.path("checkout"), { recursive: true });
  cpSync(made.path("healthy.json"), made.path("checkout/healthy.json"));
  const commands = steps.flatMap(({ run }) => run ?? []).join("\n");
  const job = (bug: string) =>
    made.exec(["sh", "-ec", commands], { cwd: "checkout", env: { TFWIRE_SET_TOKEN: TOKEN, NOTES_BUGS: bug } });
  expect(await job("")).toMatchObject({ status: 0 });
  expect(await job("invalid-plan")).toMatchObject({ status: 1 });
  expect(made.has("checkout/bugs/1-notes_note-invalid-plan/repro_1_test.go")).toBe(true);
});
