import { statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { startObjectStore } from "../../scripts/servers.js";
import { OPENTOFU, TERRAFORM } from "../../scripts/toolbox.js";
import { comparableFiles } from "../support/differential.js";
import { comparableOutput, expectDecodedState } from "../support/expectations.js";
import { APPLY, configured, DESTROY, eventually, type Project, project, scenario } from "../support/harness.js";

const STEPS = {
  lifecycle: [APPLY, [...APPLY, "-var", "step=2"]],
  values: [APPLY],
  "values-large": [APPLY],
  modern: [APPLY, [...APPLY, "-invoke=action.local_command.announce"]],
  protocol6: [APPLY, [...APPLY, "-var", "size=2"]],
};

const summaries = ({ status, stdout }) => ({
  status,
  summary: stdout.match(/^(Plan|Apply complete|Destroy complete).*/gm),
});

async function ready(name: string, core: string) {
  const made = await scenario(name, core);
  return name === "protocol6" ? made.serve(startObjectStore) : made;
}

describe.each([TERRAFORM, OPENTOFU])("%s", (core) => {
  // OpenTofu has no actions.
  test.each(Object.keys(STEPS).filter((name) => core === TERRAFORM || name !== "modern"))(
    "%s ends as it does without tfwire, and decodes",
    async (name) => {
      const [direct, recorded] = await Promise.all([ready(name, core), ready(name, core)]);
      const both = async (step: string[]) => {
        const [expected, actual] = await Promise.all([direct.core(...step), recorded.run(...step)]);
        expect(summaries(actual), actual.stderr).toEqual({ ...summaries(expected), status: 0 });
      };
      for (const step of STEPS[name]) await both(step);
      expect(Object.keys(recorded.instances())).toEqual(Object.keys(direct.instances()));
      expect(comparableFiles(recorded)).toEqual(comparableFiles(direct));
      await expectDecodedState(recorded);
      if (name === "lifecycle" || name === "protocol6") await both([...DESTROY, ...STEPS[name][1].slice(APPLY.length)]);

      expect(await recorded.errors()).toEqual([]);
      const [session] = await recorded.json("sessions");
      expect(session).toMatchObject({
        core_version: core.split("=")[1],
        exit_status: 0,
        directory: recorded.directory,
        gap: null,
      });
      await recorded.expectNothingLeft();
    },
  );

  test("interrupt: Stop arrives beside the running call, which then fails", async () => {
    const interrupted = async (made: Project, command: string[]) => {
      const { child, done, output } = made.start(command);
      await eventually(() => expect(output()).toContain("time_sleep.slow: Creating"));
      if (command[0] === "tfwire")
        await eventually(async () => expect(await made.calls("method:apply", "status:pending")).toHaveLength(1));
      else await new Promise((resolve) => setTimeout(resolve, 500));
      // To this process alone, as `timeout --foreground` does.
      child.kill("SIGINT");
      return comparableOutput(await done);
    };
    const [direct, recorded] = await Promise.all([scenario("interrupt", core), scenario("interrupt", core)]);
    const expected = await interrupted(direct, [direct.coreName, ...APPLY]);
    expect(await interrupted(recorded, recorded.recorded(...APPLY))).toEqual(expected);

    const [apply, stop] = await recorded.calls("method=ApplyResourceChange,Stop");
    expect(stop).toMatchObject({ method: "StopProvider", wire_method: "/tfplugin5.Provider/Stop", status: "OK" });
    expect(apply.response.diagnostics[0].detail).toContain("context canceled");
    await recorded.expectNothingLeft();
  });
});

test("values: numbers, text, unknowns and dynamic values come out exactly", async () => {
  const made = await (await scenario("values")).record(...APPLY);
  const calls = await made.calls();
  const config = (address: string) =>
    calls.find((call) => call.method === "PlanResourceChange" && call.address === address).request.config;

  expect(config("random_integer.above_2_53").min).toEqual({ digits: "9007199254740993" });
  expect(config("random_integer.int64_min").min).toEqual({ digits: "-9223372036854775808" });
  expect(Object.entries(config("null_resource.text").triggers)).toEqual(
    expect.arrayContaining([
      ["__proto__", "an ordinary key"],
      ["", "empty key"],
      ["empty", ""],
      ["absent", null],
      ["control", "tab\t nul\0 \x1b[31mred\x1b[0m\r\n"],
    ]),
  );
  expect(config("null_resource.unknowns").triggers).toEqual({
    plain: { $unknown: {} },
    prefix: { $unknown: { nullable: false, prefix: "https://example.test/" } },
  });
  expect(config("random_string.number_range").length.$unknown).toMatchObject({
    min: { value: 8, inclusive: true },
    max: { value: 16, inclusive: true },
  });
  expect(config("random_shuffle.length_range").input.$unknown).toMatchObject({ min_length: 1, max_length: 3 });
  expect(calls.find(({ type }) => type === "manifest_encode").request.arguments[0].spec).toMatchObject({
    uint64_max: { digits: "18446744073709551615" },
    precise: { digits: "3.1415926535897932384626433832795028841971693993751" },
    tenth: 0.1,
    half: 0.5,
  });

  const { stdout } = await made.tfwire("calls", "--values", "address:null_resource.text");
  expect(stdout).toContain(String.raw`"tab\t nul\u0000 \u001b[31mred\u001b[0m\r\n"`);
  expect(stdout).not.toMatch(/[^\P{Cc}\n]/u);
});

test("Terraform 1.5.7", async () => {
  const made = await (await scenario("lifecycle", "terraform=1.5.7")).record(...APPLY);
  await expectDecodedState(made);
  expect((await made.json("sessions"))[0].core_version).toBe("1.5.7");
});

test("a saved plan is made and applied, and the two sessions make one story", async () => {
  const made = await scenario("lifecycle");
  await made.record("plan", "-out=saved plan");
  expect(await made.calls("method:plan", "address=random_id.aliased")).toHaveLength(1);
  await made.record("apply", "saved plan");
  await expectDecodedState(made);
  const [story] = await made.json("show", "random_id.aliased");
  expect(story.episodes.map(({ calls }) => calls.map(({ step }) => step))).toEqual([
    ["validate", "plan", "validate", "re-plan", "create"],
  ]);
});

test("a script runs init and apply in two fresh directories at once: each core command is a session", async () => {
  const made = project();
  for (const name of ["one", "two"]) made.write(`${name}/main.tf`, (await configured()).read("main.tf"));
  const script =
    "(cd one && terraform init && terraform apply -auto-approve) & terraform -chdir=two init && terraform -chdir=two apply -auto-approve; wait; terraform version; exit 7";
  const { status, stdout, stderr } = await made.tfwire("run", "--", "sh", "-c", script);

  expect(status).toBe(7);
  expect(stdout.match(/Installed hashicorp\/random/g)).toHaveLength(2);
  expect(stderr).toMatch(/^tfwire: recorded \d+ calls in sessions 1,2 of \.tfwire\/recording\.db\..*\n$/);
  expect((await made.json("sessions")).map(({ directory }) => directory).sort()).toEqual([
    made.path("one"),
    made.path("two"),
  ]);
  const applied = (await made.json("calls", "method:apply")).map(({ response }) => response.new_state.id);
  expect(applied.sort()).toEqual(
    ["one", "two"].map((name) => made.instances(`${name}/terraform.tfstate`)["random_pet.a"].id).sort(),
  );
  expect(await made.json("resources")).toHaveLength(2);
  await made.expectNothingLeft();
});

test("a panic is printed as without tfwire, and the recording holds the request, the panic and the exit status", async () => {
  const [direct, recorded] = await Promise.all([scenario("bug-crash"), scenario("bug-crash")]);
  const trace = ({ status, stderr }) => ({
    status,
    trace: /^Stack trace from the (\S+) plugin:\n\n(panic: .*)[\s\S]*^Error: The \1 plugin crashed!/m
      .exec(stderr)
      ?.slice(1),
  });
  const expected = trace(await direct.core(...APPLY));
  expect(expected.trace).toEqual(["terraform-provider-random_v3.6.0", "panic: crypto/rand: argument to Int is <= 0"]);
  expect(trace(await recorded.run(...APPLY))).toEqual(expected);

  expect(await recorded.calls("method:apply", "type:random_string")).toMatchObject([
    { status: "DROPPED", request: { config: { length: 8 } }, response: null },
  ]);
  expect((await recorded.json("sessions"))[0].launches.at(-1).exit_status).toBe(2);
  expect((await recorded.tfwire("logs", "--level", "error")).stdout).toMatch(
    /panic: crypto\/rand[\s\S]*resource_string\.go/,
  );
  await recorded.expectNothingLeft();
});

test("a launch has its binary, handshake and TLS facts; the files are private; variables are not kept", async () => {
  const made = await configured();
  made.write(
    "variables.tf",
    'variable "a" {}\nvariable "b" {}\nvariable "c" {}\nresource "terraform_data" "x" {\n input = var.a\n}\n',
  );
  await made.must(made.recorded(...APPLY, "-var", "a=CANARY-one", "-var=b=CANARY-two"), {
    env: { TF_VAR_c: "CANARY-three" },
  });

  const [{ command, launches }] = await made.json("sessions");
  expect(command).toEqual(["terraform", ...APPLY, "-var", "a=…", "-var=b=…"]);
  expect(launches).toHaveLength(4);
  expect(launches[0]).toMatchObject({
    binary: expect.stringMatching(/terraform-provider-random_v3\.9\.0/),
    version: "3.9.0",
    handshake: expect.stringMatching(/^1\|5\|unix\|.*\|grpc\|MII/),
    tls: { core: { version: "TLSv1.3", alpn: "h2", peer_key: "P-521" }, provider: { alpn: "h2" } },
    exit_status: 0,
  });
  expect([".tfwire", ".tfwire/recording.db"].map((file) => statSync(made.path(file)).mode & 0o777)).toEqual([
    0o700, 0o600,
  ]);
  expect(made.read(".tfwire/.gitignore")).toBe("*\n");
  expect(made.read(".tfwire/recording.db")).not.toContain("CANARY");
});
