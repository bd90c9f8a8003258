import { describe, expect, test } from "vitest";
import { OPENTOFU } from "../../scripts/toolbox.js";
import { APPLY, configured, requiring, scenario, shared } from "../support/harness.js";
import { expectReplay, recordings } from "../support/replay-scenarios.js";
import { exported, freshReplay, replaying } from "../support/replaying.js";
import { scriptedProject } from "../support/scripted-project.js";

/** `wide` takes minutes, so test/heavy/replay.test.ts replays it. */
const SMALL_SCENARIOS = Object.keys(recordings).filter((name) => name !== "wide");

describe.each(SMALL_SCENARIOS)("%s replays from a masked fixture", (name) => {
  test.each([1, 10])("at parallelism %i", (parallelism) => expectReplay(name, parallelism));
});

test.each([
  ["lifecycle", OPENTOFU],
  ["values", OPENTOFU],
  ["protocol6", OPENTOFU],
  ["lifecycle", "terraform=1.5.7"],
])("Terraform's fixture of %s replays under %s", (name, core) => expectReplay(name, 10, core));

test("a plan after the replayed apply, which was never recorded, is unmatched and not invented", async () => {
  const recorded = await scenario("wide");
  // A few instances are enough here. The replay then creates only some of those that were recorded.
  recorded.edit("main.tf", /500/g, "4");
  await recorded.record(...APPLY);
  const made = await freshReplay(await exported(recorded), recorded);
  made.edit("main.tf", /= 4/g, "= 2");
  await made.must(replaying(made, APPLY));
  const { status, stderr } = await made.exec(replaying(made, ["plan", "-no-color"]));
  expect([status, stderr]).toEqual([125, expect.stringContaining("It has no such call at all")]);
});

test("streams replay message by message, and a function's error as an error", async () => {
  const { made: recorded } = await recordings.modern();
  await recorded.run("plan", "-var", "duration=bad");
  const made = await freshReplay(await exported(recorded), "modern");
  expect((await made.must(replaying(made, APPLY))).stdout).toMatch(/first\s+[\s\S]*second/);
  expect(await made.exec(replaying(made, ["plan", "-var", "duration=bad"]))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("Error parsing duration"),
  });
});

test("changing one attribute fails, naming the path and the nearest call as a guess", async () => {
  const made = await freshReplay((await recordings.lifecycle()).fixture, "lifecycle");
  made.edit("main.tf", "byte_length = 4", "byte_length = 5");
  const { status, stderr } = await made.exec(replaying(made, APPLY));
  expect(status).toBe(125);
  expect(stderr).toMatch(/Error: tfwire replay: unmatched call[\s\S]*a guess[\s\S]*\.byte_length: recorded 4, now 5/);
  expect(made.has("terraform.tfstate")).toBe(false);
});

test("without core's log, a sibling's call answers for an instance, also downstream and inside longer strings", async () => {
  const resources = `resource "random_id" "a" {\n count = 8\n byte_length = 4\n}
resource "null_resource" "b" {\n count = 8\n triggers = { name = "\${count.index}-\${random_id.a[count.index].hex}", short = "\${count.index}-\${substr(random_id.a[count.index].hex, 0, 6)}" }\n}
resource "null_resource" "all" {\n triggers = { ids = join(",", random_id.a[*].dec) }\n}\n`;
  const recorded = await configured(requiring({ random: "3.9.0", null: "3.3.0" }) + resources);
  await (await recorded.record(...APPLY)).record("plan");
  const made = await freshReplay(await exported(recorded), recorded);
  // Core's log goes to the user's own file, so replay cannot tell the instances apart, and one gets the first result.
  made.env.TF_TEMP_LOG_PATH = made.write("core.log", "");
  const first = (await recorded.calls("method:apply", "type:random_id"))[0].address;
  const other = first === "random_id.a[0]" ? "random_id.a[1]" : "random_id.a[0]";
  await made.must(replaying(made, [...APPLY, `-target=${other}`]));
  await made.must(replaying(made, [...APPLY, "-refresh=false"], "--strict"));

  const instances = made.instances();
  expect(instances[other].hex).toBe(recorded.instances()[first].hex);
  for (let index = 0; index < 8; index++)
    expect(instances[`null_resource.b[${index}]`].triggers.name).toBe(
      `${index}-${instances[`random_id.a[${index}]`].hex}`,
    );
  await made.must(replaying(made, ["plan", "-detailed-exitcode"]));
});

test("aliases with the same request get their own answers", async () => {
  const source =
    'provider "scripted" {\n region = "north"\n}\nprovider "scripted" {\n alias = "b"\n region = "south"\n}\ndata "scripted_info" "a" {}\ndata "scripted_info" "b" {\n provider = scripted.b\n}\n';
  let reads = 0;
  const recorded = await (
    await scriptedProject(source, { ReadDataSource: () => ({ state: { name: null, value: `answer ${++reads}` } }) })
  ).record(...APPLY);
  const fixture = await exported(recorded);
  for (const [from, to] of [
    ["a", "a"],
    ["a", "b"],
  ]) {
    const made = await freshReplay(fixture, recorded);
    if (from !== to)
      made.write(
        "main.tf",
        made.read("main.tf").replace(/north|south/g, (region) => (region === "north" ? "south" : "north")),
      );
    await made.must(replaying(made, APPLY));
    expect(made.instances()[`data.scripted_info.${to}`]).toEqual(recorded.instances()[`data.scripted_info.${from}`]);
  }
});

test("an ignore rule lets a value differ, and the live one is echoed", async () => {
  const source = `${requiring({ local: "2.9.0" })}variable "to" {}\nresource "local_file" "a" {\n filename = var.to\n content = "x"\n}\n`;
  const recorded = await (await configured(source)).record(...APPLY, "-var", "to=out/first");
  const made = await freshReplay(await exported(recorded), recorded);
  const command = replaying(made, [...APPLY, "-var", "to=out/second"]);
  expect((await made.exec(command)).status).toBe(125);
  made.edit("fixture.json", '"ignore": []', '"ignore": [{"type": "local_file", "path": ".filename"},] // by hand\n');
  await made.must(command);
  expect(made.instances()["local_file.a"].filename).toBe("out/second");
  expect((await recorded.must(["tfwire", "export", "--ignore", "local_file.filename", "-o", "-"])).stdout).toContain(
    '"ignore": [{"type": "local_file", "path": ".filename"}]',
  );
});

test.each([
  ["bug-inconsistent-result", /Error: Provider produced inconsistent result after apply/],
  ["bug-crash", /Plugin did not respond[\s\S]*crashed here when it was recorded \(exit 2\):\npanic: crypto\/rand/],
])("%s fails under replay as it did for real, and its fixture explains the same", async (name, failure) => {
  const recorded = await scenario(name);
  await recorded.run(...APPLY);
  const made = await freshReplay(await exported(recorded), name);
  expect(await made.exec(replaying(made, APPLY))).toMatchObject({ status: 1, stderr: expect.stringMatching(failure) });
  expect(await made.findings("--db", "fixture.json")).toEqual(await recorded.findings());
});

test("every reading command gives for a fixture what it gives for the recording", async () => {
  const { made } = await recordings.lifecycle();
  const both = (...args: string[]) =>
    Promise.all([made.json(...args, "--session", "all"), made.json(...args, "--db", "fixture.json")]);
  const [calls, fromFixture] = await both("calls", "type:_");
  const stable = (list) => list.map(({ started_at, duration_ms, ...rest }) => rest);
  expect(stable(fromFixture)).toEqual(stable(calls));
  for (const args of [["explain"], ["show", "local_file.manifest"], ["diff", "--sessions", "1", "2"]]) {
    const [expected, actual] = await both(...args);
    // A fixture has relative directories, and of the configuration only the source lines. Causes need the rest.
    const comparable = ({ directory, references, lifecycle, cause, ...rest }) =>
      args[0] === "diff" ? rest.resource : rest;
    expect(actual.map(comparable), args[0]).toEqual(expected.map(comparable));
  }
  expect((await made.json("stats", "--db", "fixture.json"))[0].calls).toBe(
    (await made.json("stats", "--session", "all"))[0].calls,
  );
  expect((await made.tfwire("export", "--db", "fixture.json", "-o", "-")).stdout).toBe(made.read("fixture.json"));
});

test("one resource's story is a fixture that replays by itself", async () => {
  const { made: recorded } = await recordings.lifecycle();
  await recorded.must(["tfwire", "export", "--session", "1", "--resource", "random_id.aliased", "-o", "one.json"]);
  expect(recorded.read("one.json")).not.toMatch(/random_pet|local_file|time_offset/);
  const like = await configured(`${requiring({ random: "3.9.0" })}resource "random_id" "x" {\n byte_length = 4\n}\n`);
  const made = await freshReplay(recorded.path("one.json"), like);
  await made.must(replaying(made, APPLY, "--strict"));
  expect(made.instances()["random_id.x"].hex).toMatch(/^[0-9a-f]{8}$/);
});

const pet = shared(async () => {
  const recorded = await (await configured()).record(...APPLY);
  return { recorded, fixture: await exported(recorded) };
});

test("--strict fails on an apply that was never asked for, and the recorded command starts again", async () => {
  const { recorded, fixture } = await pet();
  const made = await freshReplay(fixture, recorded);
  expect(await made.exec(replaying(made, ["plan"], "--strict"))).toMatchObject({
    status: 125,
    stderr: expect.stringMatching(/never asked for:\n +call \d+, random_pet\.a/),
  });
  await made.must(replaying(made, APPLY, "--strict"));
  expect(await made.must(replaying(made, APPLY, "--strict"))).toMatchObject({
    stdout: expect.stringContaining("1 added"),
    stderr: expect.stringContaining("starting again"),
  });
  await made.must(["tfwire", "replay", "fixture.json", "--reset"]);
  expect((await made.exec(replaying(made, ["output"], "--strict"))).status).toBe(125);
});

test("a provider that is not in the fixture is neither installed nor run, unless allowed", async () => {
  const made = await configured(
    `${requiring({ random: "3.9.0", local: "2.9.0" })}resource "random_pet" "a" {}\nresource "local_file" "b" {\n filename = "real.txt"\n content = "x"\n}\n`,
  );
  made.write("fixture.json", (await pet()).recorded.read("fixture.json"));
  expect(await made.exec(replaying(made, APPLY))).toMatchObject({
    status: 125,
    stderr: expect.stringContaining("hashicorp/local is not in the fixture"),
  });
  expect(made.has("real.txt")).toBe(false);
  made.write("fresh/main.tf", made.read("main.tf"));
  expect(await made.exec(replaying(made, ["-chdir=fresh", "init", "-no-color"]))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("not-in-the-fixture"),
  });
  await made.must(replaying(made, APPLY, "--allow-real", "local"));
  expect(made.has("real.txt")).toBe(true);
});

test("a terraform test suite passes under replay, again and again", async () => {
  const source = `${requiring({ random: "3.9.0" })}variable "words" {}\nresource "random_pet" "a" {\n length = var.words\n}\n`;
  const run = (words: number) =>
    `run "words_${words}" {\n variables {\n words = ${words}\n }\n assert {\n condition = length(split("-", random_pet.a.id)) == ${words}\n error_message = "wrong"\n }\n}\n`;
  const recorded = await configured(source);
  recorded.write("main.tftest.hcl", run(2) + run(3));
  await recorded.record("test");
  expect(await recorded.errors()).toEqual([]);
  const made = await freshReplay(await exported(recorded), recorded);
  made.write("main.tftest.hcl", recorded.read("main.tftest.hcl"));
  for (const _ of [1, 2])
    expect((await made.must(replaying(made, ["test", "-no-color"], "--strict"))).stdout).toContain(
      "2 passed, 0 failed",
    );
});
