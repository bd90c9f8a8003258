/** Each action of `--inject`, with a real CLI and real providers, live and under replay. */
import { describe, expect, test } from "vitest";
import { OPENTOFU, providerBinary } from "../../scripts/toolbox.js";
import {
  APPLY,
  configured,
  DESTROY,
  errorTitles,
  eventually,
  type Project,
  requiring,
  shared,
} from "../support/harness.js";
import { exported, freshReplay, replaying } from "../support/replaying.js";

const PLAN = ["plan", "-no-color"];

const CONFIGURATION = `${requiring({ random: "3.9.0", local: "2.9.0" })}
resource "random_pet" "name" {
  length = 2
}
resource "local_file" "note" {
  filename = "note.txt"
  content  = random_pet.name.id
}
`;
const BOTH = ["local_file.note", "random_pet.name"];

const fixture = shared(async () => {
  const made = await (await configured(CONFIGURATION)).record(...APPLY);
  await made.record(...APPLY);
  return exported(made);
});

const flagsOf = (rules: string[]) => rules.flatMap((rule) => (rule.startsWith("--") ? [rule] : ["--inject", rule]));
const addresses = (made: Project) => (made.has("terraform.tfstate") ? Object.keys(made.instances()).sort() : []);

/** The two ways to run a command with rules. Both leave a recording of it. */
const MODES = {
  live: {
    start: () => configured(CONFIGURATION),
    command: (made: Project, args: readonly string[], ...rules: string[]) => [
      "tfwire",
      "run",
      ...flagsOf(rules),
      "--",
      made.coreName,
      ...args,
    ],
    force: ["--force"],
  },
  replay: {
    start: async () => freshReplay(await fixture(), { read: () => CONFIGURATION }),
    command: (made: Project, args: readonly string[], ...rules: string[]) =>
      replaying(made, args, ...flagsOf(rules), "--db", ".tfwire/recording.db"),
    force: [],
  },
};

describe.each(Object.entries(MODES))("%s", (mode, { start, command, force }) => {
  const applied = shared(async () => {
    const made = await start();
    await made.must(command(made, APPLY));
    return made;
  });

  test.each([
    ["error the disk is full", "the disk is full", "diagnostic"],
    ["crash", "Plugin did not respond", "rpc-error"],
  ])(
    "%s: the provider never gets the create, nobody is blamed, and a plain apply converges",
    async (action, title, rule) => {
      const made = await start();
      const failed = await made.exec(
        command(made, APPLY, `type:local_file step:create => ${action}`, "type:absent => error"),
      );
      expect([failed.status, errorTitles(failed.stderr)]).toEqual([1, [title]]);
      expect(failed.stderr).toContain("--inject 'type:absent => error' matched no call");
      expect(addresses(made)).toEqual(["random_pet.name"]);
      expect(made.has("note.txt")).toBe(false);
      expect(await made.errors()).toMatchObject([
        { rule, address: "local_file.note", blame: "injection", injection: { certain: true }, confirmed: true },
      ]);

      await made.must(command(made, APPLY));
      expect(addresses(made)).toEqual(BOTH);
      expect((await made.must(command(made, PLAN))).stdout).toContain("No changes.");
      expect(made.has("note.txt")).toBe(mode === "live");
    },
  );

  test("delay: the call takes at least that long, and the outcome is the same", async () => {
    const made = await start();
    const { stdout } = await made.must(command(made, APPLY, "step:create nth=2 => delay 1200ms"));
    expect(stdout).toMatch(/local_file\.note: Creation complete after [1-9]/);
    expect(addresses(made)).toEqual(BOTH);
    expect(await made.calls("injected:delay")).toMatchObject([
      { address: "local_file.note", injections: [{ kind: "delay", description: "a delay of 1.2s" }] },
    ]);
  });

  test("vanish: a plan leaves the object in the state, and an apply creates it again", async () => {
    const made = await applied();
    const { stdout } = await made.must(command(made, PLAN, "type:local_file => vanish", ...force));
    expect(stdout).toMatch(/local_file\.note will be created[\s\S]*1 to add, 0 to change, 0 to destroy/);
    expect(addresses(made)).toEqual(BOTH);
    const [call] = await made.json("calls", "injected:vanish");
    expect(call).toMatchObject({
      response: { new_state: null },
      provider_response: { new_state: { filename: "note.txt" } },
    });
    expect(await made.json("explain")).toMatchObject([{ address: "local_file.note", blame: "injection" }]);

    const again = await made.must(command(made, APPLY, "type:local_file => vanish", ...force));
    expect(again.stdout).toContain("1 added, 0 changed, 0 destroyed");
    expect(addresses(made)).toEqual(BOTH);
  });

  test("set response: core refuses the edited plan, and the provider's own plan is kept", async () => {
    const made = await start();
    const failed = await made.exec(command(made, APPLY, "type:random_pet => set response.planned_state.length=3"));
    expect([failed.status, errorTitles(failed.stderr)]).toEqual([1, ["Provider produced invalid plan"]]);
    expect(addresses(made)).toEqual([]);
    expect(await made.calls("injected:set")).toMatchObject([
      { response: { planned_state: { length: 3 } }, provider_response: { planned_state: { length: 2 } } },
    ]);
    expect(await made.errors()).toMatchObject([{ rule: "invalid-plan", blame: "injection", expected: 2, actual: 3 }]);

    const { stderr } = await made.must(["tfwire", "export", "-o", "changed.json"]);
    expect(stderr).toMatch(/warning: tfwire changed 1 call[\s\S]*set response\.planned_state\.length/);
    expect(await made.errors("--db", "changed.json")).toMatchObject([{ blame: "injection" }]);
  });

  test("set request: the provider gets the edited request, and a value that does not fit is not sent", async () => {
    const made = await applied();
    const edit = "method:validate type:local_file nth=1 => set request.config.file_permission=";
    const failed = await made.exec(command(made, PLAN, `${edit}"9999"`));
    const title = mode === "live" ? "Invalid File Permission String Value" : "tfwire replay: unmatched call";
    expect(errorTitles(failed.stderr)).toEqual([title]);
    expect(await made.json("calls", "injected:set")).toMatchObject([
      { request: { config: { file_permission: null } }, provider_request: { config: { file_permission: "9999" } } },
    ]);
    expect(await made.json("explain")).toMatchObject([{ rule: "diagnostic", blame: "injection" }]);
    expect(addresses(made)).toEqual(BOTH);

    const unchanged = await made.must(command(made, PLAN, `${edit}[1]`));
    expect(unchanged.stdout).toContain("No changes.");
    expect(unchanged.stderr).toContain("left 1 unchanged: .config.file_permission: expected string, found tuple.");
  });
});

test("replay --strict fails for a rule that matched nothing, and not for one that did", async () => {
  const made = await MODES.replay.start();
  const status = async (rule: string) => (await made.exec(replaying(made, APPLY, "--strict", "--inject", rule))).status;
  expect([await status("step:create => error"), await status("type:absent => error")]).toEqual([1, 125]);
});

test("what would make the real state untrue is refused before core starts", async () => {
  const made = await configured(CONFIGURATION);
  for (const rule of ["type:local_file => vanish", 'type:local_file => set request.config.content="x"']) {
    const { status, stdout, stderr } = await made.exec(MODES.live.command(made, APPLY, rule));
    expect({ status, stdout }).toEqual({ status: 125, stdout: "" });
    expect(stderr).toMatch(/would make the real state differ from reality\n.*--force/);
  }
  expect(addresses(made)).toEqual([]);
});

test("OpenTofu: a crash loses no create that the provider already has, and a failed destroy keeps its object", async () => {
  const made = await configured(
    `${requiring({ time: "0.14.0" })}
resource "time_sleep" "slow" { create_duration = "3s" }
resource "time_sleep" "first" { create_duration = "1s" }
resource "time_static" "last" { depends_on = [time_sleep.first] }
`,
    { core: OPENTOFU },
  );
  const crashed = await made.exec(MODES.live.command(made, APPLY, "type:time_static step:create => crash"));
  expect(errorTitles(crashed.stderr)).toEqual(["Plugin did not respond"]);
  expect(addresses(made)).toEqual(["time_sleep.first", "time_sleep.slow"]);

  const before = made.instances();
  const refused = await made.exec(MODES.live.command(made, DESTROY, "step:delete => error"));
  expect(errorTitles(refused.stderr)).toEqual(["Injected error", "Injected error"]);
  expect(made.instances()).toEqual(before);
  await made.expectNothingLeft();
});

test("Ctrl-C ends a delay, and the provider never gets the call", async () => {
  const made = await configured();
  const started = made.start(MODES.live.command(made, APPLY, "step:create => delay 1h"));
  await eventually(() => expect(started.output()).toContain("random_pet.a: Creating..."));
  await eventually(async () => expect(await made.calls("injected:delay")).toHaveLength(1));
  process.kill(-started.child.pid, "SIGINT");
  expect(errorTitles((await started.done).stderr)).toContain("Interrupted while tfwire held the call");
  expect(addresses(made)).toEqual([]);
});

test("an edited id is not stored, and an addon's stray error or open timer does not harm the run", async () => {
  const made = await configured();
  made.write(
    "late.mjs",
    "setInterval(() => {}, 1000);\nexport const request = () => void Promise.reject(new Error('Too late'));\n",
  );
  const { stderr } = await made.must(["tfwire", "run", "--addon", "late.mjs", "--", made.coreName, ...APPLY]);
  expect(stderr).toMatch(/uncaught errors, probably from an addon, and the command went on\. First: Too late/);

  const before = made.instances();
  const refused = await made.exec(MODES.live.command(made, APPLY, '=> set response.planned_state.id="fake"'));
  expect(errorTitles(refused.stderr)).toEqual(["Updating from an edited plan needs --force"]);
  expect(made.instances()).toEqual(before);
});

test("attach: an injected crash leaves the provider under the debugger running", async () => {
  const made = await configured();
  const printedValue = (started) => eventually(() => /TF_REATTACH_PROVIDERS='(.*)'/.exec(started.output())[1]);
  const provider = made.start([providerBinary("random", "3.9.0"), "-debug"], { env: { TMPDIR: made.root } });
  const attached = made.start([
    "tfwire",
    "attach",
    "--inject",
    "step:create nth=1 => crash",
    await printedValue(provider),
  ]);
  const env = { TF_REATTACH_PROVIDERS: await printedValue(attached) };

  expect(errorTitles((await made.exec(["terraform", ...APPLY], { env })).stderr)).toEqual(["Plugin did not respond"]);
  await made.must(["terraform", ...APPLY], { env });
  expect(addresses(made)).toEqual(["random_pet.a"]);
  attached.child.kill("SIGINT");
  expect((await attached.done).stderr).toContain("=> crash' matched 1 call");
});
