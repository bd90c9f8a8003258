/** The reports of `explain --format`, with text from the wire that tries to be markup in each. */
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { validateXML } from "xmllint-wasm";
import { reportSchema } from "../../scripts/report-schemas.js";
import { APPLY, configured, type Project, project, requiring, scenario, shared } from "../support/harness.js";
import { scriptedProject } from "../support/scripted-project.js";

const MARKUP = '```\n# heading <b>&amp;"]]> [link](http://example.test) {0} @user \u001b[2J\u0000\uFFFF';

const hostile = shared(async () => {
  const refusing = {
    ApplyResourceChange: () => ({
      new_state: null,
      diagnostics: [{ severity: "ERROR", summary: MARKUP, detail: MARKUP }],
    }),
  };
  const made = await scriptedProject('resource "scripted_thing" "a" {\n for_each = toset(["`<k>`"])\n}\n', refusing);
  await made.run(...APPLY);
  return made;
});

const tested = shared(async () => {
  const made = await scenario("bug-inconsistent-result");
  made.write("tests/a b.tftest.hcl", 'run "first" {\n command = plan\n}\nrun "second" {}\n');
  made.write("tests/good.tftest.hcl", 'run "only" {\n command = plan\n}\n');
  await made.run("test");
  return made;
});

const healthy = shared(async () => (await configured()).record(...APPLY));

const reportOf = async (made: Project, format: string, ...args: string[]) =>
  (await made.tfwire("explain", "--format", format, ...args)).stdout;

async function sarifOf(made: Project, ...args: string[]) {
  const sarif = JSON.parse(await reportOf(made, "sarif", ...args));
  const ajv = new Ajv2020({ strict: false, validateFormats: false, unicodeRegExp: false });
  const validate = ajv.compile(JSON.parse(reportSchema("sarif-2.1.0.json")));
  expect(validate(sarif), ajv.errorsText(validate.errors)).toBe(true);
  expect(validate({ ...sarif, runs: [{ ...sarif.runs[0], other: 1 }] })).toBe(false);
  return sarif.runs[0];
}

async function junitOf(made: Project, ...args: string[]) {
  const xml = await reportOf(made, "junit", ...args);
  for (const schema of [reportSchema("ant-junit.xsd"), reportSchema("jenkins-junit.xsd")]) {
    expect(await validateXML({ xml, schema })).toMatchObject({ valid: true });
    expect((await validateXML({ xml: xml.replace(" tests=", " other="), schema })).valid).toBe(false);
  }
  return xml;
}

test("SARIF fits its schema, and points at the block from the working directory", async () => {
  const made = await tested();
  const { results, tool } = await sarifOf(made);
  const location = (uri: string) => [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: 7 } } }];
  expect(results).toMatchObject([{ ruleId: "inconsistent-result", level: "error", locations: location("main.tf") }]);
  expect(tool.driver.rules).toMatchObject([{ id: "inconsistent-result" }]);
  const { stdout } = await made.exec(
    ["tfwire", "explain", "--format=sarif", `--db=${made.path(".tfwire/recording.db")}`],
    { cwd: ".." },
  );
  expect(JSON.parse(stdout).runs[0].results[0].locations).toMatchObject(location("bug-inconsistent-result/main.tf"));
  expect((await sarifOf(await healthy())).results).toEqual([]);
});

test("JUnit fits both of its schemas, with a suite for each test and the steps that passed", async () => {
  const xml = await junitOf(await tested());
  expect(
    [...xml.matchAll(/<(testsuite|testcase|failure) \w+="([^"]*)"/g)].map(([, kind, name]) => `${kind} ${name}`),
  ).toEqual([
    "testsuite tests/a b.tftest.hcl",
    "testcase run second: random_shuffle.none: inconsistent-result",
    "failure inconsistent-result",
    "testcase run first",
    "testsuite tests/good.tftest.hcl",
    "testcase run only",
  ]);
  expect(await junitOf(await tested(), "--fail-on", "never")).toMatch(/failures="0"[\s\S]*<system-out>error/);
  expect(await junitOf(await healthy())).toContain('tests="1" failures="0"');
});

test("Markdown has the versions, the finding and its values", async () => {
  expect(await reportOf(await tested(), "markdown")).toMatch(
    /Core: `Terraform 1\.15\.5`\n- Provider: `\S+\/random 3\.6\.0`[\s\S]*### error: inconsistent-result in `random_shuffle\.none`[\s\S]*planned {2}0\n +applied {2}3/,
  );
});

test("text from the wire stays text in each format", async () => {
  const made = await hostile();
  const markdown = await reportOf(made, "markdown");
  expect(markdown).toContain('in `` scripted_thing.a["`<k>`"] ``');
  expect(markdown.replace(/^````text\n[\s\S]*?\n````$/m, "")).not.toMatch(/heading|@user/);

  const [{ message }] = (await sarifOf(made)).results;
  expect(message.text).toContain("\\[link\\](http://example.test) {{0}}");
  const xml = await junitOf(made);
  expect(xml).toContain("&lt;b&gt;&amp;amp;&quot;]]&gt;");
  for (const text of [markdown, message.text, xml]) expect(text.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
});

test("--fail-on takes severities and rules", async () => {
  const made = await configured(
    `${requiring({ null: "3.3.0" })}resource "null_resource" "a" {\n triggers = { at = uuid() }\n}\n`,
  );
  await (await made.record(...APPLY)).record("plan");
  const statusWith = async (names: string) => (await made.tfwire("explain", "--fail-on", names)).status;
  const statuses = await Promise.all(
    ["error", "tolerated", "note", "replacement", "error, replacement", "crash,perpetual-diff"].map(statusWith),
  );
  expect(statuses).toEqual([0, 0, 1, 1, 1, 0]);
  expect(await project().tfwire("explain", "--fail-on", "error,replace")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('"replace" is no severity or rule'),
  });
});

test("a healthy run says so in one line, and a failed one with no findings does not", async () => {
  const made = await (await configured()).record(...APPLY);
  expect(await made.tfwire("explain")).toMatchObject({
    stdout: "",
    stderr: "tfwire: all is well: no findings in session 1\n",
  });
  made.write("bad.tf", 'output "a" { value = tonumber(random_pet.a.id) }\n');
  await made.run("plan");
  expect((await made.tfwire("explain")).stderr).toMatch(/^tfwire: no findings in session 2; a command failed/);
});
