import stringWidth from "string-width";
import { expect, test } from "vitest";
import { Terminal } from "../../scripts/terminal.js";
import {
  APPLY,
  atEnd,
  configured,
  eventually,
  type Project,
  project,
  requiring,
  scenario,
  shared,
} from "../support/harness.js";

function open(made: Project, command: string, columns = 80, rows = 24) {
  const terminal = new Terminal(made, columns, rows);
  atEnd(() => terminal.close());
  terminal.type(command);
  return terminal;
}

const sleeping = (seconds: number) =>
  configured(`${requiring({ time: "0.14.0" })}resource "time_sleep" "slow" {\n create_duration = "${seconds}s"\n}\n`);
const isRestored = (terminal: Terminal) =>
  terminal.tmux("display", "-p", "#{alternate_on} #{cursor_flag}").trim() === "0 1";

test("started before a plain terraform apply, it shows the call pending with a running timer, then finished", async () => {
  const made = await sleeping(5);
  await made.must(["tfwire", "wrap", "hashicorp/time", "--write"]);
  const terminal = open(made, "CI=true tfwire ui");
  await terminal.waitFor(/Nothing is recorded yet[\s\S]*tfwire run -- terraform plan/);

  const applied = made.must(["terraform", ...APPLY]);
  const timer = async () =>
    /ApplyResourceChange +time_sleep\S* +(\S+) .*pending/.exec(
      await terminal.waitFor(/● live[\s\S]*time_sleep\S* .*pending/),
    )?.[1];
  const first = await timer();
  await eventually(async () => expect(await timer()).not.toBe(first));
  await applied;
  await terminal.waitFor(/ApplyResourceChange +time_sleep\.slow +5\.\ds .*OK/);

  await made.must(["terraform", "plan"]);
  await terminal.waitFor(/Session 2 .*terraform plan[\s\S]*ReadResource/);
});

test("run --ui: the prompt is answered in the pane, and core's output stays on the screen", async () => {
  const made = await sleeping(1);
  const terminal = open(made, "tfwire run --ui -- terraform apply; echo status $?");
  await terminal.waitFor(/Enter a value:[\s\S]*answer:/);
  terminal.type("yes");
  await terminal.waitFor(/exit 0: terraform apply[\s\S]*Apply complete!/);
  await terminal.press("q");
  expect(await terminal.waitFor(/status \d/)).toMatch(/Apply complete![\s\S]*tfwire: recorded[\s\S]*status 0/);
  expect(isRestored(terminal)).toBe(true);
  expect(Object.keys(made.instances())).toEqual(["time_sleep.slow"]);
});

test("run --ui: what is typed for a sensitive variable is masked in mid-run and afterwards, and no other answer is", async () => {
  const made = await configured(`${requiring({ time: "0.14.0" })}variable "a_secret" {
  sensitive   = true
  description = "${"One line of many.\\n".repeat(14)}"
}
variable "b_open" {}
resource "time_sleep" "slow" {
  create_duration = "10s"
  triggers        = { loud = upper(var.a_secret), copy = nonsensitive(var.a_secret), open = var.b_open }
}
`);
  const terminal = open(made, "tfwire run --ui -- terraform apply -auto-approve; echo status $?", 120, 50);
  await terminal.waitFor(/Enter a value:[\s\S]*answer:/);
  terminal.type("Canary-typed");
  await terminal.waitFor(/var\.b_open[\s\S]*answer:/);
  terminal.type("shown-value");
  await terminal.waitFor(/ApplyResourceChange +time_sleep\S* .*pending/);
  await terminal.press("f");
  terminal.type("method:apply");
  await terminal.waitFor(/ 1\/1\nfilter/);
  await terminal.press("Enter");
  const screen = await terminal.waitFor(
    /pending[\s\S]*copy = "‹secret:\d›"\s+loud = "‹secret:\d›"\s+open = "shown-value"/,
  );
  expect(screen).not.toContain("CANARY-TYPED");
  await terminal.waitFor(/exit 0/);
  await terminal.press("q");
  await terminal.waitFor(/status 0/);
  expect((await made.must(["tfwire", "export", "-o", "-"])).stdout).not.toMatch(/canary/i);
});

test("run --ui: neither quitting nor one Ctrl-C ends the apply, which can still be answered", async () => {
  const made = await sleeping(1);
  const terminal = open(made, "tfwire run --ui -- terraform apply; echo status $?");
  await terminal.waitFor(/answer:/);
  await terminal.press("Escape", "C-c");
  await terminal.waitFor(/It is still running/);
  await terminal.press("q");
  await eventually(() => expect(isRestored(terminal)).toBe(true));
  terminal.type("yes");
  expect(await terminal.waitFor(/status \d/)).toMatch(/Apply complete![\s\S]*status 0/);
});

test("bug-final-plan: two keys from the footer reach the disagreeing plans, side by side", async () => {
  const made = await (await scenario("bug-final-plan")).record(...APPLY);
  await made.run(...APPLY, "-var", "days=40");
  await made.must(["tfwire", "export", "-o", "bug.json"]);
  const terminal = open(made, "tfwire ui bug.json");
  await terminal.waitFor(/! findings/);
  await terminal.press("!");
  await terminal.waitFor(/inconsistent-final-plan[\s\S]*enter open/);
  await terminal.press("Enter");
  expect(await terminal.waitFor(/PLANNED IN CALL \d+ +RE-PLANNED/)).toMatch(
    /\.year +1 +2030[\s\S]*\.day +number +computed[\s\S]*Number day/,
  );
  await terminal.press("<", "Tab", "Tab");
  await terminal.waitFor(/A fixture keeps decoded values, not bytes/);
});

const values = shared(async () => (await scenario("values")).record(...APPLY));

test.each([
  [80, 24],
  [200, 60],
])("every view fits %i by %i, and wire text stays text", async (columns, rows) => {
  const terminal = open(await values(), "NO_COLOR=1 tfwire ui", 120, 30);
  await terminal.waitFor(/ApplyResourceChange/);
  terminal.resize(columns, rows);
  const expectWhole = async (pattern: RegExp) => {
    await terminal.waitFor(pattern);
    await eventually(() => {
      const lines = terminal.screen().split("\n");
      expect([lines[0], lines[rows - 2]]).toEqual([
        expect.stringContaining("1 Sessions"),
        expect.stringMatching(/\? help +q quit/),
      ]);
      expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThanOrEqual(columns);
    });
    expect(terminal.screen("-e")).not.toMatch(/(?<!u001b)\[(\d+;)*3[0-8]m/);
  };
  const views = {
    1: /COMMAND/,
    3: /null_resource\.text/,
    4: /No findings/,
    5: /launch 1, 2 calls/,
    6: /protocol version +[56]/,
    "?": /Everywhere/,
    2: /METHOD/,
  };
  for (const [key, pattern] of Object.entries(views).sort(([a], [b]) => Number(a === "2") - Number(b === "2"))) {
    await terminal.press(key);
    await expectWhole(pattern);
  }
  await terminal.press("f");
  terminal.type("method:plan address:.text");
  await terminal.waitFor(/ 2\/2\nfilter/);
  await terminal.press("Enter");
  await expectWhole(/prior against re-planned/);
  await terminal.press("Tab", "G");
  await expectWhole(/control {6}= "tab\\t nul\\u0000 \\u001b\[31mred[\s\S]*"日本語" {5}= "こんにちは世界"/);
  for (const pattern of [/of MessagePack/, /gave no diagnostics/, /Received request/]) {
    await terminal.press("Tab");
    await expectWhole(pattern);
  }
});

test("secrets are masked until a key reveals them, with a sign; search and copy follow suit", async () => {
  const terminal = open(await values(), "tfwire ui");
  await terminal.waitFor(/METHOD/);
  await terminal.press("f");
  terminal.type("method:apply type:tls_private_key");
  await terminal.waitFor(/ 1\/1\nfilter/);
  await terminal.press("Enter", "/");
  terminal.type("key_pem ");
  expect(await terminal.waitFor(/\.private_key_pem +string +computed, sensitive/)).not.toMatch(
    /BEGIN PRIVATE|SECRETS SHOWN/,
  );
  await terminal.press("y");
  await eventually(() => expect(terminal.tmux("show-buffer")).toMatch(/^‹secret:\d+›$/));
  await terminal.press("Y");
  await eventually(() => expect(terminal.tmux("show-buffer")).toBe(".private_key_pem"));
  await terminal.press("R");
  await terminal.waitFor(/SECRETS SHOWN[\s\S]*BEGIN PRIVATE KEY/);
});

test.each(["SIGTERM", "SIGHUP", "SIGINT"])("the terminal is restored after %s", async (signal) => {
  const made = project();
  const terminal = open(made, "tfwire ui; stty -a | grep -o ' -\\?icanon'");
  await terminal.waitFor(/Nothing is recorded/);
  expect(isRestored(terminal)).toBe(false);
  process.kill(made.processes().find(({ command }) => command.endsWith("tfwire ui")).pid, signal);
  expect(await terminal.waitFor(/^ -?icanon/m)).toMatch(/^ icanon/m);
  expect(isRestored(terminal)).toBe(true);
});

test("without a terminal it points to calls", async () => {
  expect(await project().tfwire("ui")).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining("tfwire calls"),
  });
});
