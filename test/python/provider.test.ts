/** tfwire's commands on a provider that has no Go in it: test/python/provider, on the framework `tf`. */

import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { OPENTOFU, TERRAFORM } from "../../scripts/toolbox.js";
import { expectSameAsDirect } from "../support/differential.js";
import { APPLY, DESTROY, errorTitles, jsonLines, project, shared } from "../support/harness.js";
import { expectReproduced, probed } from "../support/reproductions.js";
import { BOOKS, LOAN_CODE, shelfBinary, shelfConfiguration, shelfProject, WITH_BUG } from "./support.js";

const PLAN = ["plan", "-detailed-exitcode", "-no-color"];
const INCONSISTENT_RESULT = "Provider produced inconsistent result after apply";

test("doctor passes it, with a warning for each of the framework's own faults", async () => {
  const made = await shelfProject();
  const checks = await made.json("doctor", shelfBinary(made));
  expect(checks.filter(({ status }) => status !== "ok")).toMatchObject([
    { check: "cookie", status: "warning" },
    { check: "TLS", status: "warning", detail: expect.stringContaining("not mutual") },
    { check: "stop", status: "warning", detail: "it stops serving on Stop" },
    { check: "SIGINT", status: "warning" },
  ]);
  expect(checks.find(({ check }) => check === "schema").detail).toBe("1 resource and 1 data source");
});

describe.each([TERRAFORM, OPENTOFU])("a healthy apply, plan and destroy with %s", (core) => {
  const COMMANDS = [APPLY, PLAN, DESTROY];

  /** The bug is on, to prove that this configuration does not show it. */
  const recorded = shared(async () => {
    const { made } = await expectSameAsDirect(
      () => shelfProject({ core }),
      async (made, prefix) => {
        // A backup of the state would hold the book's id, which differs in any two runs.
        const argsOf = (command: readonly string[]) => (command === PLAN ? command : [...command, "-backup=-"]);
        const run = (command: readonly string[]) =>
          made.must([...prefix, made.coreName, ...argsOf(command)], { env: WITH_BUG });
        await run(APPLY);
        expect(readdirSync(made.path(BOOKS))).toEqual([`${made.instances()["shelf_book.novel"].id}.json`]);
        await run(PLAN);
        return run(DESTROY);
      },
    );
    await made.must(["tfwire", "export", "--session", "all", "-o", "fixture.json"]);
    return made;
  });

  test("are recorded with the same outcome, and have no finding", async () => {
    const made = await recorded();
    expect(await made.calls("method:apply")).toMatchObject([
      { address: "shelf_book.novel", response: { new_state: { pages: 635, tags: ["sea", "whales"] } } },
      { address: "shelf_book.novel", response: { new_state: null } },
    ]);
    expect(await made.findings()).toEqual([]);
    await made.expectNothingLeft();
  });

  test("have their secret masked in the calls and in the fixture", async () => {
    const made = await recorded();
    const [calls, fixture] = [JSON.stringify(await made.calls()), made.read("fixture.json")];
    expect(calls).toContain('"loan_code":"‹secret:1›"');
    expect(fixture).toContain('{"secret": 1}');
    expect(calls + fixture).not.toContain(LOAN_CODE);
    expect(JSON.stringify(await made.calls("--reveal"))).toContain(LOAN_CODE);
  });

  test("are replayed without the provider", async () => {
    const fixture = (await recorded()).path("fixture.json");
    const made = project({ core });
    made.write("main.tf", shelfConfiguration());
    const printed = [];
    for (const command of [["init"], ...COMMANDS]) {
      printed.push((await made.must(["tfwire", "replay", fixture, "--", made.coreName, ...command])).stdout);
    }
    expect(printed.join("")).toMatch(/1 added.*title = "Moby-Dick".*No changes.*1 destroyed/s);
    expect(made.has(BOOKS)).toBe(false);
  });

  test("pass verify, which leaves no object behind", async () => {
    const made = await recorded();
    const command = ["tfwire", "verify", "fixture.json", "--provider", shelfBinary(made), "--apply", "--strict"];
    expect((await made.must(command)).stderr).toMatch(/passed: \d+ calls sent, no findings/);
    expect(readdirSync(made.path(BOOKS))).toEqual([]);
  });
});

describe("an empty list that comes back as null", () => {
  const source = shelfConfiguration([]);
  const FINDING = { rule: "inconsistent-result", blame: "provider", address: "shelf_book.novel", path: ".tags" };

  const recorded = shared(async () => {
    const made = await shelfProject({ source });
    const { stderr } = await made.exec(made.recorded(...APPLY), { env: WITH_BUG });
    expect(errorTitles(stderr)).toEqual([INCONSISTENT_RESULT]);
    await made.must(["tfwire", "export", "-o", "bug.json"]);
    return made;
  });

  async function verify(env = {}) {
    const made = await recorded();
    const command = ["tfwire", "verify", "bug.json", "--provider", shelfBinary(made), "--apply", "--strict", "--json"];
    const { status, stdout } = await made.exec(command, { env });
    return { status, findings: jsonLines(stdout) };
  }

  test("is explained", async () => {
    expect(await (await recorded()).findings()).toMatchObject([
      { ...FINDING, confirmed: true, cause: { kind: "null-or-empty" } },
    ]);
  });

  test("fails in the same way in a replay", async () => {
    const replay = ["tfwire", "replay", (await recorded()).path("bug.json"), "--", "terraform"];
    const made = project();
    made.write("main.tf", source);
    await made.must([...replay, "init"]);
    const { status, stderr } = await made.exec([...replay, ...APPLY]);
    expect([status, errorTitles(stderr)]).toEqual([1, [INCONSISTENT_RESULT]]);
  });

  test("fails verify while the bug is on, and passes it once the bug is off", async () => {
    expect(await verify(WITH_BUG)).toMatchObject({ status: 1, findings: [FINDING] });
    expect(await verify()).toMatchObject({ status: 0, findings: [{ rule: "fixed", address: "shelf_book.novel" }] });
  });
});

test("an import is recorded under its address", async () => {
  const made = await shelfProject();
  await made.must(["terraform", ...APPLY, "-state=other.tfstate"]);
  const { id } = made.instances("other.tfstate")["shelf_book.novel"];
  await made.record("import", "shelf_book.novel", id);
  expect(await made.calls("method:import")).toMatchObject([
    { address: "shelf_book.novel", response: { imported_resources: [{ state: { id, title: "Moby-Dick" } }] } },
  ]);
});

test("an exception in a call is no crash, and its traceback is in the log", async () => {
  const made = await shelfProject();
  made.write(BOOKS, "This file is where the provider wants a directory.");
  expect((await made.run(...APPLY)).status).toBe(1);
  expect(await made.findings()).toMatchObject([{ rule: "rpc-error", address: "shelf_book.novel", confirmed: true }]);
  const { stdout } = await made.tfwire("logs", "--level", "error");
  expect(stdout).toMatch(/Traceback.*store\.py.*FileExistsError/s);
});

test("probe finds the bug from a healthy run, the CLI confirms it, and without the bug it is not reported", async () => {
  const made = await shelfProject();
  await made.must(made.recorded(...APPLY), { env: WITH_BUG });
  await made.record(...DESTROY);
  const args = ["--provider", "shelf", "--apply"];

  const { errors, stdout } = await probed(made, [...args, "-o", "bugs"], WITH_BUG);
  // The provider also raises an exception if its directory is unknown.
  const unknownSetting = { rule: "rpc-error", variation: { edits: [{ kind: "unknown-setting", path: ".directory" }] } };
  expect(errors).toMatchObject([
    { rule: "inconsistent-result", path: ".tags", variation: { description: "a create with .tags = []" } },
    unknownSetting,
  ]);
  expect(stdout).not.toContain(LOAN_CODE);
  for (const { repro } of errors) await expectReproduced(made, repro, WITH_BUG);
  expect((await probed(made, args)).errors).toMatchObject([unknownSetting]);
});
