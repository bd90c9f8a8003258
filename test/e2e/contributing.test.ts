/** The addon and the rule that CONTRIBUTING.md shows, built into a copy of the source as a contributor would. */
import { appendFileSync, cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../scripts/toolbox.js";
import { APPLY, configured, project, shared } from "../support/harness.js";
import { scriptedProject } from "../support/scripted-project.js";

const PAGE = readFileSync(join(ROOT, "CONTRIBUTING.md"), "utf8");
/** The first line of each example names its file. */
const EXAMPLES = [...PAGE.matchAll(/^```ts\n\/\/ (\S+)\n([\s\S]*?)^```/gm)].map(([, file, code]) => ({ file, code }));

const BUILD_INPUTS = ["src", "ui", "scripts", "package.json", "tsconfig.json", "tsconfig.build.json"];
const FAILING_ADDON = 'export default () => ({ callStarted(): void { throw new Error("on purpose"); } });\n';

/** The `tfwire` script of a build that has the examples, and an addon that fails at every call. */
const extendedBuild = shared(async () => {
  const copy = project();
  for (const name of BUILD_INPUTS) cpSync(join(ROOT, name), copy.path(name), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), copy.path("node_modules"));
  for (const { file, code } of EXAMPLES) appendFileSync(copy.path(file), code);
  copy.write("src/addons/always-fail.ts", FAILING_ADDON);
  await copy.must(["npm", "run", "build"], { env: { PATH: process.env.PATH } });
  return copy.path("dist/bin/main.js");
});

async function extended(making) {
  const made = await making;
  made.provideTfwire(process.execPath, await extendedBuild());
  return made;
}

test("the addon and the rule are each one file of at most 20 lines, and the rule has one line in the table", () => {
  expect(EXAMPLES.map(({ file }) => file)).toEqual([
    "src/addons/count-calls.ts",
    "src/analysis/rules/definitions/changed-id.ts",
    "src/analysis/rules/table.ts",
  ]);
  const [addon, rule, table] = EXAMPLES.map(({ code }) => code.trimEnd().split("\n").length);
  expect(Math.max(addon, rule)).toBeLessThanOrEqual(20);
  expect(table).toBe(1);
});

test("the addon counts every call, and one that fails beside it is reported once and stops nothing", async () => {
  const made = await extended(configured());
  const { stderr } = await made.must(made.recorded(...APPLY));
  const calls = await made.calls();
  expect(calls.length).toBeGreaterThan(10);
  expect(stderr).toContain(`tfwire: core made ${calls.length} calls\n`);
  expect(stderr.match(/.*always-fail.*/g)).toEqual([
    "tfwire: the addon always-fail failed in callStarted, and the command goes on: on purpose",
  ]);
  expect(made.instances()).toHaveProperty(["random_pet.a"]);
});

test("the debug log has each failure with its stack, and one that cannot be written stops nothing", async () => {
  const made = await extended(configured());
  await made.must(made.recorded("plan"), { env: { TFWIRE_DEBUG: made.path("debug.log") } });
  const entries = made.read("debug.log").match(/always-fail failed in callStarted: Error: on purpose\n +at /g);
  expect(entries).toHaveLength((await made.calls()).length);

  const { stderr } = await made.must(made.recorded("plan"), { env: { TFWIRE_DEBUG: made.path("none/debug.log") } });
  expect(stderr).toMatch(/on purpose[\s\S]*TFWIRE_DEBUG: .*no such file/);
});

test("the rule finds its fault in a recording that was read before the rule existed", async () => {
  const faults = {};
  const made = await scriptedProject('resource "scripted_thing" "a" {\n name = "a"\n}\n', faults);
  await made.record(...APPLY);
  faults.ReadResource = (_request, healthy) => ({ ...healthy, new_state: { ...healthy.new_state, id: "another" } });
  await made.record("plan");
  expect(await made.findings()).toEqual([]);

  await extended(made);
  expect(await made.findings()).toMatchObject([
    { rule: "changed-id", severity: "note", address: "scripted_thing.a", path: ".id" },
  ]);
});
