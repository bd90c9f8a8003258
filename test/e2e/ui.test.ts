import stringWidth from "string-width";
import { expect, test } from "vitest";
import { Terminal } from "../../scripts/terminal.js";
import {
  APPLY,
  atEnd,
  configured,
  eventually,
  ONE_PET,
  type Project,
  project,
  requiring,
  scenario,
  shared,
} from "../support/harness.js";
import { exported, freshReplay } from "../support/replaying.js";

function open(made: Project, command: string, columns = 80, rows = 24) {
  const terminal = new Terminal(made, columns, rows);
  atEnd(() => terminal.close());
  terminal.type(command);
  return terminal;
}

async function answer(terminal: Terminal, announcement: RegExp, text: string) {
  await terminal.waitFor(announcement);
  await terminal.press("i");
  await terminal.waitFor(/answer:/);
  terminal.type(text);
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
    /ApplyResourceChange +time_sleep\.slow +(\S+) .*pending/.exec(
      await terminal.waitFor(/● live.*1 pending[\s\S]*time_sleep\.slow .*pending/),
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
  await answer(terminal, /core asks for approval/, "yes");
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
  await answer(terminal, /core asks for var\.a_secret/, "Canary-typed");
  await answer(terminal, /core asks for var\.b_open/, "shown-value");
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
  await terminal.waitFor(/Press i to answer/);
  await terminal.press("C-c");
  await terminal.waitFor(/It is still running/);
  await terminal.press("q");
  await eventually(() => expect(isRestored(terminal)).toBe(true));
  terminal.type("yes");
  expect(await terminal.waitFor(/status \d/)).toMatch(/Apply complete![\s\S]*status 0/);
});

test("run --ui: keys that are pressed as a prompt arrives never reach core", async () => {
  const made = await configured(`${ONE_PET}variable "word" {}\noutput "word" { value = var.word }\n`);
  const terminal = open(made, "tfwire run --ui -- terraform apply; echo status $?");
  const pressUntil = async (announcement: RegExp) => {
    const pressKeys = () => terminal.press("j", "k", "y", "e", "s", "Enter", "Escape");
    while (!announcement.test(terminal.screen())) await pressKeys();
    await pressKeys();
  };
  await terminal.waitFor(/1 Sessions/);
  await pressUntil(/core asks for var\.word/);
  await answer(terminal, /core asks for var\.word/, "typed");
  await pressUntil(/core asks for approval/);
  expect(made.has("terraform.tfstate") && made.read("terraform.tfstate")).not.toMatch(/random_pet/);
  await answer(terminal, /core asks for approval/, "yes");
  await terminal.waitFor(/exit 0: terraform apply/);
  await terminal.press("q");
  expect(await terminal.waitFor(/status \d/)).toMatch(/word = "typed"/);
});

test("--break: a planned value is edited at a breakpoint, and core refuses the plan", async () => {
  const made = await configured(ONE_PET.replace("{}", "{ length = 2 }"));
  const terminal = open(
    made,
    "tfwire run --ui --break method:plan -- terraform plan -no-color; echo status $?",
    120,
    40,
  );
  await terminal.waitFor(/PlanResourceChange .* held[\s\S]*Press b to open the held call/);
  await terminal.press("b");
  await terminal.waitFor(/Held at its request[\s\S]*type_name/);
  await terminal.press("a");
  await terminal.waitFor(/Held at its response[\s\S]*planned_state/);
  await terminal.press("/");
  terminal.type("  length ");
  await terminal.waitFor(/response\.planned_state\.length +number/);
  await terminal.press("e", "C-u");
  terminal.type('"many"');
  await terminal.waitFor(/expected number, found string/);
  await terminal.press("C-u");
  terminal.type("7");
  await terminal.waitFor(/edited[\s\S]*length += 7/);
  await terminal.press("c");
  await terminal.waitFor(/OK\*[\s\S]*exit 1: terraform plan/);
  await terminal.press("q");
  expect(await terminal.waitFor(/status \d/)).toMatch(
    /Provider produced invalid plan[\s\S]*NumberIntVal\(7\)[\s\S]*blame: injection[\s\S]*status 1/,
  );
});

test("replay --ui --break: one held create is failed, and quitting lets the other go on", async () => {
  const made = await configured(`${ONE_PET}resource "random_id" "b" { byte_length = 4 }\n`);
  const fresh = await freshReplay(await exported(await made.record(...APPLY)), made);
  const terminal = open(
    fresh,
    "tfwire replay fixture.json --ui --break step:create -- terraform apply -auto-approve; echo status $?",
    80,
    40,
  );
  await terminal.waitFor(/held call: ApplyResourceChange \w+, and 1 more/);
  await terminal.press("b", "E", "C-u");
  terminal.type("Not today");
  await terminal.waitFor(/Held at its request(?!.*of 2)/);
  await terminal.press("q");
  expect(await terminal.waitFor(/status \d/)).toMatch(/Error: Not today[\s\S]*status 1/);
  expect(Object.keys(fresh.instances())).toHaveLength(1);
});

test("a pasted filter is not sent by its line breaks, and x exports the sessions, masked though they are revealed", async () => {
  const made = await values();
  const terminal = open(made, "tfwire ui --reveal", 100, 30);
  await terminal.waitFor(/METHOD/);
  await terminal.press("f");
  terminal.tmux("set-buffer", "step:create\ntype:tls_private_key\n", ";", "paste-buffer", "-p");
  await terminal.waitFor(/ filter: step:create type:tls_private_key/);
  await terminal.press("Enter");
  await terminal.waitFor(/ 1\/1\nfilter/);
  await terminal.press("x", "Enter");
  await terminal.waitFor(/wrote session 1 to fixture\.json/);
  expect(made.read("fixture.json")).toContain("private_key_pem");
  expect(made.read("fixture.json")).not.toContain(
    made.instances()["tls_private_key.key"].private_key_pem.split("\n")[2],
  );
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
