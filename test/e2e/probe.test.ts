/** `probe` on released providers, with the real CLI as the referee of what it reports. */

import { describe, expect, test } from "vitest";
import { providerBinary } from "../../scripts/toolbox.js";
import { APPLY, configured, eventually, type Project, project, requiring, shared } from "../support/harness.js";
import { expectReproduced, probed, readmeOf } from "../support/reproductions.js";
import { SCRIPTED } from "../support/scripted.js";
import { fakePlugin, overrideWith } from "../support/scripted-project.js";

/** A project with the recording of one apply, in which tfwire finds no error. */
async function healthy(providers: Record<string, string>, resources: string) {
  const made = await (await configured(requiring(providers) + resources)).record(...APPLY);
  expect(await made.errors()).toEqual([]);
  return made;
}

describe("from a healthy run of random 3.6.0", () => {
  const recorded = shared(() =>
    healthy(
      { random: "3.6.0" },
      `resource "random_string" "a" {\n  length = 8\n}\nresource "random_shuffle" "b" {\n  input = ["a", "b", "c"]\n}\n`,
    ),
  );
  const isEmptyAlphabet = ({ panic }) => panic?.startsWith("panic: crypto/rand: argument to Int is <= 0");
  const isZeroResults = ({ rule, path }) => rule === "inconsistent-result" && path === ".result_count";

  test("it finds the crash and the inconsistent result, each with its smallest variation", async () => {
    const made = await recorded();
    const { status, errors, summary } = await probed(made, ["--provider", "random", "--apply", "-o", "bugs"]);
    expect(status).toBe(1);
    expect(summary).toMatch(/^tfwire: failed: \d+ errors/m);

    const crashes = errors.filter(isEmptyAlphabet);
    expect(crashes).toMatchObject([{ type: "random_string", variation: { operation: "create" } }]);
    expect(crashes[0].variation.edits.map(({ value }) => value)).toEqual([false, false, false, false]);
    const results = errors.filter(isZeroResults);
    expect(results).toMatchObject([
      { expected: 0, actual: 3, variation: { description: "a create with .result_count = 0" } },
    ]);
    for (const { repro } of [...crashes, ...results]) await expectReproduced(made, repro);
  });

  test("it reports neither for 3.6.1, from a fixture", async () => {
    const made = await recorded();
    await made.must(["tfwire", "export", "-o", "healthy.json"]);
    const { findings, summary } = await probed(made, [
      "healthy.json",
      "--provider",
      providerBinary("random", "3.6.1"),
      "--apply",
    ]);
    expect(summary).toMatch(/covered 2 resource types:\n {2}random_shuffle, random_string\n/);
    expect(findings.filter((each) => isEmptyAlphabet(each) || isZeroResults(each))).toEqual([]);
  });
});

test("without --apply, it finds the invalid plan of time 0.9.1, and a seed makes the run repeatable", async () => {
  const made = await healthy(
    { time: "0.9.1" },
    `resource "time_rotating" "key" {\n  rotation_rfc3339 = "2090-01-01T00:00:00Z"\n}\n`,
  );
  const { errors, summary } = await probed(made, ["--provider", "time", "--seed", "7", "-o", "bugs"]);
  const found = errors.find(
    ({ rule, path, cause }) =>
      rule === "invalid-plan" && path === ".rotation_rfc3339" && cause?.kind === "unknown-input",
  );
  expect(found).toMatchObject({ actual: "0001-01-01T00:00:00Z", variation: { operation: "update" } });
  expect(summary).toContain("that needs --apply");
  expect(await expectReproduced(made, found.repro)).toContain("0001-01-01T00:00:00Z");

  const again = await probed(made, ["--provider", "time", "--seed", "7"]);
  expect(again.errors.map(({ variation }) => variation)).toEqual(errors.map(({ variation }) => variation));
});

test("with no recording it takes seeds from the schema, and a build that is no release is linked", async () => {
  const made = project();
  await made.must(["cp", providerBinary("null", "3.3.0"), "my build"]);
  const { status, stdout, stderr } = await made.tfwire(
    "probe",
    "--provider",
    "./my build",
    "--apply",
    "-o",
    "the bugs",
  );
  expect(stderr).toContain("making seeds from the schema");
  expect(stdout).toMatch(
    /^error {2}null_resource {2}inconsistent-final-plan[\s\S]*Shown by an update with \.triggers unknown until the apply/,
  );
  expect(stdout).not.toMatch(/call \d/i);
  expect(status).toBe(1);
  const directory = "the bugs/1-null_resource-inconsistent-final-plan";
  expect(readmeOf(made, directory).commands.at(-1)).toBe("TF_CLI_CONFIG_FILE=dev.tfrc terraform apply -auto-approve");
  await expectReproduced(made, directory);
});

describe("--apply leaves a recorded object that still exists as it is", () => {
  const file = (type: string) =>
    healthy({ local: "2.9.0" }, `resource "${type}" "a" {\n  filename = "notes.txt"\n  content = "keep me"\n}\n`);

  async function expectKept(made: Project, ...args: string[]) {
    const { status, summary } = await probed(made, [...args, "--provider", "local", "--apply"]);
    expect(summary).toContain("file: a recorded object may still exist");
    expect({ status, content: made.read("notes.txt") }).toEqual({ status: 0, content: "keep me" });
  }

  test("after its apply, and with a change pending", async () => {
    const made = await file("local_file");
    await expectKept(made);
    made.edit("main.tf", "keep me", "edited");
    await made.record("plan");
    await made.must(["tfwire", "export", "-o", "plan.json"]);
    await expectKept(made, "plan.json");
  });

  test("if a fixture masks its id, so that a read does not find it", async () => {
    const made = await file("local_sensitive_file");
    await made.must(["tfwire", "export", "-o", "masked.json"]);
    await expectKept(made, "masked.json");
  });
});

test("an import that returns two objects is an error for the CLI too", async () => {
  const made = project();
  const build = `${SCRIPTED}=${overrideWith(project(), fakePlugin("imports-two"))}`;
  const { errors } = await probed(made, ["--provider", build, "--type", "scripted_thing", "--apply", "-o", "bugs"]);
  expect(errors).toMatchObject([{ rule: "invalid-import", variation: { operation: "import" } }]);
  expect(await expectReproduced(made, errors[0].repro)).toContain("Multiple import states not supported");
});

test("a call that outlasts --timeout is a finding", async () => {
  // Only a plan is recorded, so that the create can take longer than any test.
  const made = await configured(
    `${requiring({ time: "0.14.0" })}resource "time_sleep" "a" {\n  create_duration = "1h"\n}\n`,
  );
  await made.record("plan");
  const { errors, summary } = await probed(made, ["--provider", "time", "--apply", "--timeout", "2s"]);
  expect(errors, summary).toMatchObject([{ rule: "unfinished-call", waited_ms: 6000, repeatable: true }]);
  expect(summary).toContain("time_sleep, if its create got that far");
});

test("an interrupt lets it destroy its object and report", async () => {
  const made = project();
  const { child, done, output } = made.start([
    "tfwire",
    "probe",
    "--provider",
    providerBinary("local", "2.9.0"),
    "--apply",
  ]);
  await eventually(() => expect(output()).toContain("will now create"));
  process.kill(-child.pid, "SIGINT");
  const { status, stderr } = await done;
  expect(stderr).toMatch(/reports no object as left[\s\S]*the probe was interrupted[\s\S]*^tfwire: interrupted: /m);
  expect((await made.exec(["ls", "-A"])).stdout).toBe("");
  expect(status).toBe(130);
});

test.each([
  [["--time", "1ms"], "nothing could be checked"],
  [["--time", "soon"], '"soon" is not a time'],
  [["--type", "null_resorce"], "Did you mean null_resource?"],
  [["missing.json"], "there is no file missing.json"],
  [["--go-test"], "--go-test needs a directory"],
  [["-o", ".."], ".. is not empty"],
])("probe %j fails, and says why", async (args, message) => {
  const { status, stderr } = await project().tfwire("probe", "--provider", providerBinary("null", "3.3.0"), ...args);
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining(message) });
});
