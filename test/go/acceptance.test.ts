/** The acceptance tests of test/go/provider, run by `go test` under `tfwire run`. */
import { existsSync, readdirSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { OPENTOFU, program } from "../../scripts/toolbox.js";
import { eventually, type Project, shared } from "../support/harness.js";
import { go, goProject, unasked } from "./support.js";

/** The provider's token, from internal/acctest. */
const TOKEN = "tok-5f1c9a7e3b2d4c68";
const ONE_TEST = ["./internal/note", "-run", "TestAccNote_many"];

const goTest = (...args: string[]) => go("test", ...args, "-count=1");
const recorded = (command: string[]) => ["tfwire", "run", "--", ...command];
const withoutTimes = (output: string) => output.replace(/\d+\.\d+s/g, "");
const label = (step) => (step ? [step.name, step.step].filter(Boolean).join(" ") : "no test");

/** Each create, update and delete, with the test of its session. The objects' values show which test they are from. */
async function changes(made: Project) {
  const sessions = await made.json("sessions");
  const described = (await made.calls("method:apply")).map(({ session, request }) => {
    const { title, body, description } = request.planned_state ?? request.prior_state;
    const object = JSON.stringify([title, body, description].filter(Boolean).join(": "));
    const { test: step } = sessions.find(({ id }) => id === session);
    return `${label(step)} ${request.planned_state ? "writes" : "deletes"} ${object}`;
  });
  return described.sort();
}

const manyNotes = (written: string, deleted: string) =>
  [0, 1, 2, 3, 4]
    .flatMap((index) => [`${written} writes "Note ${index}"`, `${deleted} deletes "Note ${index}"`])
    .sort();
const MANY_NOTES = manyNotes("TestAccNote_many 1", "TestAccNote_many");

async function httpRequests(made: Project, ...filter: string[]) {
  const lines = await made.json("logs", ...filter);
  return lines.filter(({ fields }) => fields.tf_http_op_type === "request").map(({ fields }) => fields);
}

describe("two packages with parallel tests, subtests and a name in common", () => {
  const passing = shared(async () => {
    const made = goProject();
    const outcome = await made.must(recorded(goTest("./...", "-p=2", "-parallel=3")));
    return { made, outcome };
  });

  test("pass with their usual output and only the changes that they ask for, and leave nothing behind", async () => {
    const { made, outcome } = await passing();
    const direct = await made.must(goTest("./..."));
    expect(withoutTimes(outcome.stdout)).toBe(withoutTimes(direct.stdout));
    expect(outcome.stderr).toMatch(/^tfwire: recorded \d+ calls[^\n]*\n$/);
    expect(unasked(await made.findings())).toEqual([]);
    expect(readdirSync(made.env.TMPDIR)).toEqual([]);
    await made.expectNothingLeft();
  });

  test("give each session its test and step", async () => {
    const { made } = await passing();
    const expected = [
      'TestAccLifecycle 1 writes "DIY"',
      'TestAccLifecycle 2 writes "Repairs"',
      'TestAccLifecycle deletes "Repairs"',
      'TestAccLifecycle 1 writes "TODO: milk"',
      'TestAccLifecycle 2 writes "Weekly Shopping: milk"',
      'TestAccLifecycle deletes "Weekly Shopping: milk"',
      'TestAccNote_body/one_line 1 writes "Recipe: eggs"',
      'TestAccNote_body/one_line deletes "Recipe: eggs"',
      'TestAccNote_body/two_lines 1 writes "Recipe: flour\\nsugar\\n"',
      'TestAccNote_body/two_lines deletes "Recipe: flour\\nsugar\\n"',
      ...MANY_NOTES,
    ];
    expect(await changes(made)).toEqual(expected.sort());
    const sessions = await made.json("sessions");
    expect(sessions.filter(({ test: step }) => !step)).toEqual([]);
    const imports = sessions.filter(({ command }) => command.includes("import"));
    expect(imports.map(({ test: step }) => step)).toEqual([{ name: "TestAccLifecycle", step: 3 }]);
  });

  test("give each launch the log of its own requests", async () => {
    const { made } = await passing();
    const calls = (await made.calls()).filter(({ type }) => type);
    const starts = (await made.json("logs")).filter(
      ({ message, fields }) => message === "Received request" && fields.tf_resource_type,
    );
    expect(calls.length).toBeGreaterThan(200);
    expect(starts.map(({ launch, fields }) => [launch, fields.tf_rpc, fields.tf_resource_type]).sort()).toEqual(
      calls.map(({ launch, method, type }) => [launch, method, type]).sort(),
    );
  });

  test("show the HTTP request of a call, with its token masked", async () => {
    const { made } = await passing();
    const writes = (await made.calls("method:apply")).filter(
      ({ request }) => request.planned_state && !request.planned_state.title?.startsWith("Note"),
    );
    expect(writes).toHaveLength(6);
    for (const { id, request } of writes) {
      const { id: _, ...planned } = request.planned_state;
      const sent = await httpRequests(made, "--call", String(id));
      expect(sent.map(({ tf_http_req_body: body }) => JSON.parse(body))).toEqual([planned]);
      const [{ http }] = await made.json("show", String(id));
      expect(http.map(({ request_body: body }) => JSON.parse(body))).toEqual([planned]);
    }
    expect((await made.tfwire("logs")).stdout).not.toContain(TOKEN);
    expect((await made.tfwire("logs", "--reveal")).stdout).toContain(TOKEN);
  });
});

test("the test, the step and the log are there while the command is still running", async () => {
  const made = goProject();
  const gate = made.write("gate", "");
  const { done } = made.start(recorded(goTest("./internal/folder")), { env: { NOTES_API_GATE: gate } });
  const { session, id } = await eventually(async () => {
    const [pending] = await made.calls("method:apply", "status:pending");
    expect(await httpRequests(made, "--launch", String(pending.launch))).toHaveLength(1);
    return pending;
  });
  expect((await made.json("sessions")).find((each) => each.id === session).test).toEqual({
    name: "TestAccLifecycle",
    step: 1,
  });
  await made.must(["rm", gate]);
  expect((await done).status).toBe(0);
  // This line is from Go's standard logger, and has no request id.
  expect(await made.json("logs", "--call", String(id))).toContainEqual(
    expect.objectContaining({ level: "info", message: "Creating the folder Home" }),
  );
});

test("OpenTofu is recorded through TF_ACC_TERRAFORM_PATH", async () => {
  const made = goProject();
  const env = {
    TF_ACC_TERRAFORM_PATH: program(OPENTOFU),
    TF_ACC_PROVIDER_HOST: "registry.opentofu.org",
    TF_ACC_PROVIDER_NAMESPACE: "hashicorp",
  };
  await made.must(recorded(goTest(...ONE_TEST)), { env });
  expect(await changes(made)).toEqual(MANY_NOTES);
  expect(await httpRequests(made)).not.toEqual([]);
  expect(new Set((await made.json("sessions")).map(({ core_version }) => core_version))).toEqual(new Set(["1.11.5"]));
});

test("within a script, only go test gets log settings, and its log is removed", async () => {
  const made = goProject();
  const saveSettings = (file: string) => `env | grep -E '^TF_(ACC_)?LOG.*=.' >>${made.path(file)}`;
  const core = made.write(
    "terraform",
    `#!/bin/sh\n${saveSettings("of-core")}\nexec ${program("terraform=1.5.7")} "$@"\n`,
    0o755,
  );
  const runner = made.write("runner", `#!/bin/sh\n${saveSettings("of-test")}\nexec "$@"\n`, 0o755);
  const script = ["sh", "-c", `${saveSettings("of-script")}; "$@"`, "sh", ...goTest(...ONE_TEST, `-exec=${runner}`)];
  await made.must(recorded(script), { env: { TF_ACC_TERRAFORM_PATH: core } });

  expect(await changes(made)).toEqual(MANY_NOTES);
  expect([made.read("of-script"), made.read("of-core")]).toEqual(["", ""]);
  const [, log] = /^TF_ACC_LOG_PATH=(.*)$/m.exec(made.read("of-test"));
  expect(existsSync(dirname(log))).toBe(false);
});

describe("the user's own log settings", () => {
  const PROVIDER_ENTRY = "Sending HTTP Request";
  const CORE_ENTRY = "Terraform version: 1.15.5";

  test.each([
    ["TF_ACC_LOG_PATH", "acc.log", {}, [PROVIDER_ENTRY, CORE_ENTRY], MANY_NOTES],
    ["TF_LOG_PATH", "acc.log", { TF_LOG: "debug" }, [PROVIDER_ENTRY], MANY_NOTES],
    ["TF_LOG_PATH_MASK", "%s.log", { TF_LOG: "json" }, [PROVIDER_ENTRY, CORE_ENTRY], MANY_NOTES],
    ["TF_LOG_PATH_MASK", "%s.log", {}, [CORE_ENTRY], manyNotes("TestAccNote_many", "TestAccNote_many")],
  ])("%s=%s with %j fills the user's file, which tfwire reads", async (name, file, env, entries, expected) => {
    const made = goProject();
    await made.must(recorded(goTest(...ONE_TEST)), { env: { ...env, [name]: made.path(file) } });
    const log = made.read(file.replace("%s", "TestAccNote_many"));
    expect([PROVIDER_ENTRY, CORE_ENTRY].filter((entry) => log.includes(entry))).toEqual(entries);
    expect(await changes(made)).toEqual(expected);
    expect(await httpRequests(made)).toHaveLength(log.split(PROVIDER_ENTRY).length - 1);
  });

  test("TF_LOG, set within the command, still logs to the tests' output", async () => {
    const made = goProject();
    const { stdout } = await made.must(recorded(["env", "TF_LOG=debug", ...goTest(...ONE_TEST, "-v")]));
    expect(stdout).toContain(PROVIDER_ENTRY);
    expect(await changes(made)).toEqual(manyNotes("no test", "no test"));
  });
});
