/** The docs' examples, run as they are written. */
import { copyFileSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { providerBinary, ROOT } from "../../scripts/toolbox.js";
import { ENCODINGS } from "../../src/secrets/encodings.js";
import { shellQuote } from "../../src/system/shell.js";
import { APPLY, configured, project } from "../support/harness.js";
import { withoutProviders } from "../support/replaying.js";

const page = (name: string) => readFileSync(join(ROOT, "docs", name), "utf8");
const EXAMPLES = [...page("library.md").matchAll(/^## (.*)\n\n```js\n([\s\S]*?)```\n\n```text\n([\s\S]*?)```/gm)].map(
  (match) => match.slice(1),
);

test("every example of the library has its output", () => {
  expect(EXAMPLES).toHaveLength(page("library.md").match(/^```js/gm).length);
});

test.each(EXAMPLES)("library: %s", async (_title, code, output) => {
  const made = project({ scenario: "bug-inconsistent-result" });
  copyFileSync(join(ROOT, "recordings/bug-inconsistent-result.json"), made.path("bug.json"));
  mkdirSync(made.path("node_modules"));
  symlinkSync(ROOT, made.path("node_modules/tfwire"));
  expect((await made.must([process.execPath, made.write("example.mjs", code)])).stdout).toBe(output);
  expect(made.processes()).toEqual([]);
});

/** The commands of a page's console blocks, each with the output that is quoted below it. */
function consoleSteps(text: string) {
  const transcript = [...text.matchAll(/^```console\n([\s\S]*?)^```/gm)].map(([, block]) => block).join("");
  return [...transcript.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)].map(([, command, quoted]) => ({ command, quoted }));
}

/** Core plans resources in parallel, so the numbers of calls differ between runs. So does a fixture's size. */
const withoutVaryingNumbers = (text: string) =>
  text.replace(/\b(Call|plan|create) \d+/g, "$1 N").replace(/\d+KiB/g, "N KiB");

/** Matches the whole of an output. A quoted line `…` stands for any number of lines. */
function outputPattern(quoted: string) {
  const parts = withoutVaryingNumbers(quoted).split(/^…\n/m);
  const escaped = parts.map((part) => part.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  return new RegExp(`^${escaped.join("(?:[^]*\\n)?")}$`);
}

test("the walk-through's commands print what it quotes", async () => {
  const text = page("walkthrough.md");
  const steps = consoleSteps(text);
  expect(steps).toHaveLength(text.match(/^\$ /gm).length);

  const made = project();
  made.write("main.tf", /```hcl\n([^`]*)/.exec(text)[1]);
  // The last section takes place in the provider's repository, with a build that has the fix.
  await made.must(["git", "init", "--quiet", made.root]);
  await made.must(["git", "config", "user.name", "Test"]);
  await made.must(["git", "config", "user.email", "test@example.com"]);
  const build = `ln -s ${shellQuote(providerBinary("random", "3.6.1"))} terraform-provider-random`;

  // One shell runs them all, so that `cd` and `$?` work. A line after each command gives its status.
  const script = steps.flatMap(({ command }) => [
    ...(command.includes("./terraform-provider-random") ? [build] : []),
    command,
    'status=$?; echo "@@ $status"; (exit $status)',
  ]);
  const { stdout } = await made.exec(["sh", "-c", ["exec 2>&1", ...script].join("\n")]);
  const results = [...stdout.matchAll(/([\s\S]*?)@@ (\d+)\n/g)];
  expect(results, stdout).toHaveLength(steps.length);
  for (const [index, { command, quoted }] of steps.entries()) {
    const [, output, status] = results[index];
    expect(withoutVaryingNumbers(output), command).toMatch(outputPattern(quoted));
    const isStatusQuoted = steps[index + 1]?.command === "echo $?";
    if (!isStatusQuoted) expect(status, command).toBe("0");
  }

  const committed = await made.must(["git", "show", "HEAD:fresh/testdata/shuffle-zero-count.json"]);
  const password = made.instances()["random_password.db"].result;
  expect(committed.stdout).toContain('"address": "random_password.db"');
  expect(committed.stdout).not.toContain(password);
});

test("the addons of the manual have the exported types, and do what it quotes", async () => {
  const text = page("injection.md");
  const made = project();
  made.write("main.tf", /```hcl\n([^`]*)/.exec(text)[1]);
  const files = [...text.matchAll(/^```js\n(\/\/ (\S+)\n[\s\S]*?)^```/gm)].map(([, code, name]) =>
    made.write(name, code),
  );
  expect(files).toHaveLength(3);
  await made.init();
  for (const { command, quoted } of consoleSteps(text)) {
    const { stdout } = await made.exec(["sh", "-c", `${command} 2>&1`]);
    expect(stdout, command).toMatch(outputPattern(quoted));
  }

  mkdirSync(made.path("node_modules"));
  symlinkSync(ROOT, made.path("node_modules/tfwire"));
  symlinkSync(join(ROOT, "node_modules/@types"), made.path("node_modules/@types"));
  const options = [
    "--noEmit",
    "--strict",
    "--allowJs",
    "--checkJs",
    "--skipLibCheck",
    "--module",
    "nodenext",
    "--types",
    "node",
  ];
  const wrong = made.write("wrong.mjs", made.read("created.mjs").replace('"create"', '"created"'));
  const { stdout } = await made.exec([join(ROOT, "node_modules/.bin/tsc"), ...options, ...files, wrong]);
  expect(stdout.match(/^\w.*\.mjs/gm)).toEqual(["wrong.mjs"]);
});

test("replay's CI job passes with a committed fixture, fails after a change, and passes after the update", async () => {
  const block = (name: string) => new RegExp(`<!-- ${name} -->\n\`\`\`\\w+\n([^\`]*)`).exec(page("replay.md"))[1];
  const jobCommands = parseYaml(block("job")).jobs.test.steps.flatMap(({ run }) => run ?? []);
  const made = project({ scenario: "replay-cases/filtered-tests" });
  made.write(".gitignore", ".terraform/\n");
  const shell = (commands: string) => made.must(["sh", "-ec", commands]);
  const job = async () => {
    await shell("git add . && git -c user.name=Test -c user.email=test@example.com commit --quiet -m change");
    const runner = withoutProviders(project());
    await runner.must(["git", "clone", "--quiet", made.directory, "."]);
    return (await runner.exec(["sh", "-ec", jobCommands.join("\n")])).status;
  };

  await shell(`git init --quiet\n${block("record")}`);
  expect(await job()).toBe(0);
  made.edit("main.tf", "var.p }", '"new-${var.p}" }');
  expect(await job()).toBe(125);
  expect((await shell(block("update"))).stdout).toContain("tests/recorded.json");
  expect(await job()).toBe(0);
});

test("the recording format's page has every column, and its query runs", async () => {
  const made = await (await configured()).record(...APPLY);
  await made.calls();
  const db = new Database(made.path(".tfwire/recording.db"));
  const text = page("recording-format.md");
  const columns = db
    .prepare(
      "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.name NOT GLOB 'index_*' AND t.name NOT GLOB 'sqlite_*'",
    )
    .raw()
    .all();
  for (const [table, column] of columns) expect(text).toMatch(new RegExp(`^\\| \`${table}\` .*\`${column}\``, "m"));
  expect(db.prepare(/```sql\n([^`]*)/.exec(text)[1]).all()).toEqual([
    { address: "random_pet.a", ms: expect.any(Number) },
  ]);
  db.close();
});

test("the protocol guide's bytes are those of a real run", async () => {
  const made = await configured();
  made.edit("main.tf", "{}\n", '{ prefix = "web" }\n');
  await made.record("plan");
  const db = new Database(made.path(".tfwire/recording.db"));
  const real = db
    .prepare(
      "SELECT lower(hex(data)) FROM messages m JOIN calls c ON c.id = m.call WHERE method LIKE '%/PlanResourceChange'",
    )
    .pluck()
    .all();
  db.close();
  const listings = page("protocol.md").match(/^ {4}0a [\s\S]*?\n\n/gm);
  const patterns = listings.map((listing) => listing.replace(/\w+: .*| |\n/g, "").replace("…", ".*"));
  expect(real).toEqual(patterns.map((pattern) => expect.stringMatching(new RegExp(`^${pattern}$`))));
});

test("the fixture format's page names every encoding", () => {
  for (const name of ENCODINGS.keys())
    expect(page("fixtures.md")).toContain(`\`${name.replace(/.*-unpadded/, "-unpadded")}\``);
});

test.each(readdirSync(join(ROOT, "recordings")))(
  "recordings/%s opens, and has an error only if it is of a bug",
  async (name) => {
    expect((await project().tfwire("explain", "--db", join(ROOT, "recordings", name))).status).toBe(
      Number(name.startsWith("bug-")),
    );
  },
);

test.each([
  ["a CLI", /^\$ tfwire run -- terraform apply[\s\S]*inconsistent result after apply/m, () => process.env.PATH],
  ["none", /shows recordings\/bug-inconsistent-result\.json instead/, () => "/nonexistent"],
])("with %s, the demo shows result_count planned as 0 and applied as 3", async (name, origin, path) => {
  const made = project();
  const env = { ...process.env, PATH: path(), ...(name === "none" && { TFWIRE_TOOLS: made.path("none") }) };
  const { stdout, stderr } = await made.must(
    [process.execPath, join(ROOT, "node_modules/.bin/tsx"), join(ROOT, "scripts/demo.ts")],
    { env },
  );
  expect(stdout + stderr).toMatch(origin);
  expect(stdout).toMatch(/\.result_count +0 +0 +0 +3/);
});
