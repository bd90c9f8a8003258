/** The frames of each screen, in the whole application, on a recording of two applies. */
import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import stringWidth from "string-width";
import { expect, test, vi } from "vitest";
import { StoredRecording } from "../../src/store/stored-recording.js";
import { scratch } from "../support/scratch.js";
import { mountApp, sample, soon } from "./support.js";

const PASSWORD = "6jYn4$N@3TyH";

const pasted = (text: string) => `\x1b[200~${text}\x1b[201~`;

/** Opens the only call that a filter finds, in any session. */
async function openCall(filter, options = {}) {
  const app = await mountApp({ options: { session: "all" }, ...options });
  await app.press("f", pasted(filter), "enter");
  await app.shows(/ 1\/1\nfilter: /);
  await app.press("enter");
  await app.shows(/^Call \d+/m);
  return app;
}

test.each([
  [80, 24],
  [200, 50],
  [40, 10],
])("every screen fills %i by %i exactly", async (columns, rows) => {
  const app = await mountApp({ columns, rows });
  const tour = "1 c esc 3 enter esc 4 w esc enter tab tab tab tab tab tab esc 5 6 enter esc ? esc 2 f".split(" ");
  let before = await app.shows(/METHOD/);
  for (const key of tour) {
    await app.press(key);
    await soon(() => expect(app.frame(), key).not.toBe(before));
    await sleep(5);
    before = app.frame();
    const lines = before.split("\n");
    expect([key, lines.length, lines[0]]).toEqual([key, rows - 1, expect.stringContaining("1 Sessions")]);
    expect(Math.max(...lines.map((each) => stringWidth(each)))).toBeLessThanOrEqual(columns);
    expect(before).not.toContain("cannot be shown");
  }
});

test("with no recording it says how to make one", async () => {
  await (await mountApp({ path: scratch().path("absent.db") })).shows("Nothing is recorded yet");
});

test("Calls tells a plan from its re-plan at any width, and marks a changed call", async () => {
  const app = await mountApp();
  await app.shows(/Plan \(replacement\) +random_id\.tag[\s\S]*Plan \(re-plan\) +random_id\.tag[\s\S]*✗ .* error\*/);
  app.resize(200, 50);
  await app.shows(/79 .*PlanResourceChange +random_id\.tag +re-plan/);
});

test("Calls keeps its cursor on its call when the list changes, and while another view is shown", async () => {
  const app = await mountApp({ columns: 120 });
  await app.shows(/ 21\/21$/m);
  await app.press("k", "k", "v", "3", "2", "enter");
  await app.shows(/^Call 77 /m);
});

test("the filter line is edited in place, completes, refuses a typo, has a history, and is cleared by Escape", async () => {
  const app = await mountApp();
  await app.press("f", "xstatus:eror junk", "ctrl-w", "backspace", "home", "delete", "enter");
  await app.shows(' no call can have the status "eror". Did you mean error?\n filter: status:eror');
  await app.press("end", "left", "left", "r", "ctrl-e", " or addr", "tab", "random_p");
  await app.shows(" tab  random_password.db  random_pet.name");
  await app.press("tab", "tab", " step:del", "tab", "enter");
  await app.shows(/ 2\/2\nfilter: status:error or address:random_pet\.name step:delete\n/);
  await app.press("f", "esc");
  expect(await app.shows(/ 21\/21$/m)).not.toContain("filter:");
  await app.press("f", "draft", "up");
  await app.shows(/^ filter: status:error or/m);
  await app.press("down");
  await app.shows(/^ filter: draft$/m);
});

test("a search counts its matches, and goes through them", async () => {
  const app = await mountApp();
  await app.shows(/METHOD/);
  await app.press("/", "RANDOM_PASS", "enter");
  await app.shows(/match 1 of 3 {2}3\/21/);
  await app.press("N");
  await app.shows(/match 3 of 3/);
  await app.press("j");
  await app.shows(/ 3 matches /);
  await app.press("/", "absent", "enter");
  await app.shows(/no match/);
});

test("Sessions compares a session with the one before it, and selects one", async () => {
  const app = await mountApp();
  await app.press("1");
  await app.shows(/▸ +2 +terraform apply -auto-approve -var words=… .*exit 1\n +1 .*exit 0/);
  await app.press("c");
  await app.shows(/Session 1 against session 2: differences in 3 resources[\s\S]*\.config\.length +2 +3/);
  await app.press("esc", "j", "enter");
  await app.shows(/Session 1 {2}exit 0[\s\S]*METHOD/);
});

test("Resources opens a story, which names what tfwire did", async () => {
  const app = await mountApp({ rows: 50 });
  await app.press("3");
  await app.shows(/random_id\.tag .*\n.*random_password\.db .*\n.*random_pet\.name/);
  await app.press("enter");
  await app.shows(/Session 2: replace[\s\S]*create +call 80 +error\* +an error in the provider's place/);
});

test.each([
  ["a comparison", ["1", "c"], /differences in 3 resources/],
  ["a story", ["3", "enter"], /Session 2: replace/],
])("%s shows no value and no verdict until the recording has been searched for secrets", async (_, keys, content) => {
  const app = await mountApp({ rows: 50 });
  await app.press(...keys);
  await app.shows(content);
  app.source.snapshots.set({ ...app.source.snapshots.value, isIndexed: false });
  expect(await app.shows("Analysing…")).not.toMatch(content);
});

test("Findings shows a finding's whole text at 80 by 24, and leads to its cause and its HTTP tab in one key", async () => {
  const app = await mountApp();
  await app.press("!");
  await app.shows(/✗\* +random_id\.tag[\s\S]*blame: injection\n +This follows from what tfwire did to call 80/);
  await app.press("G");
  const frame = await app.shows(/Cause: upstream[\s\S]*Call 64, session 2, main\.tf:9\./);
  expect(frame).not.toContain("shows all of this");
  await app.press("c");
  await app.shows(/^Call \d+ +\w+ +random_pet\.name/m);
  await app.press("esc", "H");
  await app.shows(/^Call 64 [\s\S]*no exchange/m);
});

test("a text that does not fit below its list opens whole", async () => {
  const app = await mountApp({ path: await sample("recordings/bug-crash.json") });
  await app.press("4");
  await app.shows(/── w shows all of this/);
  await app.press("w", "G");
  await app.shows(/Core says: /);
});

test("Timeline has a lane for each launch, which zooms and folds; Launches has each handshake", async () => {
  const app = await mountApp({ rows: 70 });
  await app.press("5");
  await app.shows(/▾ random launch 5, 2 calls[\s\S]*Re-plan random_id\.tag[\s\S]*\* Apply random_id\.tag/);
  await app.press("j", "enter", "z");
  await app.shows(/Zoomed to launch 5[\s\S]*▸ random launch 5/);
  await app.press("6");
  await app.shows(/hashicorp\/random +3\.9\.0[\s\S]*protocol version +5/);
});

test("a call's diff marks the path that forces replacement, and compares with a marked call", async () => {
  const app = await openCall("step=plan address:random_pet finding:note");
  await app.shows(/prior against planned: 1 difference {3}! forces replacement\n.*\n! +\.length +2 +3/);
  await app.press("<");
  await app.shows(/proposed against planned/);
  await app.press("m", "esc", "f", "ctrl-u", pasted("step=replacement* type:pet"), "enter");
  await app.shows(/filter: step=replacement\* type:pet\n.*\n.*Plan \(replacement\)/);
  await app.press("enter");
  await app.shows(/planned in call 59 against planned/);
});

test("a changed call has both versions in its values, and its other tabs have its bytes, findings and log", async () => {
  const app = await openCall("injected:set", { rows: 120 });
  await app.shows(/OK {2}\* changed by tfwire/);
  await app.press("tab");
  await app.shows(/▾ provider_response += \{[\s\S]*▾ response += \{[\s\S]*legacy_type_system += true/);
  await app.press("enter", "j", "h");
  await app.shows(/▸ request .*\n▸ provider_response .*\n▾ response/);
  for (const pattern of [/of MessagePack/, /no diagnostics[\s\S]*injected +set response\.legacy/, /Received request/]) {
    await app.press("tab");
    await app.shows(pattern);
  }
});

test("a secret is masked in every frame until it is revealed, and in every frame after it is masked again", async () => {
  const app = await openCall("step:create type:password");
  await app.press("/", ".result", "enter");
  await app.shows(/\.result +string +computed, sensitive/);
  await app.press("y", "tab", "G", "/", " result ", "enter", "N");
  await app.shows(/response\.new_state\.result/);
  await app.press("enter");
  await app.shows(/^response\.new_state\.result\n‹secret:\d›/m);
  expect(app.frames.join()).not.toContain(PASSWORD);

  await app.press("R");
  expect(await app.shows(/SECRETS SHOWN/)).toContain(PASSWORD);
  await app.press("esc");
  expect(await app.shows(/Diff +Values/)).toContain(PASSWORD);
  await app.press("?", "R");
  await soon(() => expect(app.frame()).not.toContain("SECRETS SHOWN"));
  const maskedFrom = app.frames.length;
  await app.press("?");
  await app.shows(/^response\.new_state\.result +string/m);
  await app.press("[", "y");
  await soon(() => expect(app.copied).toHaveLength(2));
  expect(app.frames.slice(maskedFrom).join()).not.toContain(PASSWORD);
  expect(app.copied).toEqual([expect.stringMatching(/^‹secret:\d›$/), app.copied[0]]);
});

test("the help lists the keys of every context", async () => {
  const app = await mountApp({ rows: 130 });
  await app.press("?");
  await app.shows(/Everywhere\n +1 to 6[\s\S]*A call at a breakpoint[\s\S]*While typing a line/);
});

test("an export does not replace a file", async () => {
  const existing = scratch({ "a.json": "mine" }).path("a.json");
  const app = await mountApp({ columns: 200 });
  await app.press("x", "ctrl-u", pasted(existing), "enter");
  await app.shows(/a\.json exists already\. Choose another name\./);
});

test("a recording that cannot be read is reported, and the keys still work", async () => {
  const app = await mountApp();
  const failing = vi.spyOn(StoredRecording.prototype, "storyIds").mockImplementation(() => {
    throw new Error("disk I/O error");
  });
  await app.press("3");
  await app.shows("This cannot be shown: disk I/O error").finally(() => failing.mockRestore());
  await app.press("2", "q");
  await app.shows(/METHOD/);
  await soon(() => expect(app.events).toEqual(["quit"]));
});

test("when the recording is deleted, it waits for a new one, whichever sessions were shown", async () => {
  const path = await sample();
  const app = await mountApp({ path });
  await app.press("1", "a");
  await app.shows(/Sessions 1,2/);
  rmSync(path);
  await app.shows(/Nothing is recorded yet/);
});

test("while nothing happens, nothing is drawn", async () => {
  const app = await mountApp();
  await app.shows(/ 21\/21$/m);
  const polls = vi.spyOn(StoredRecording.prototype, "liveSessionIds");
  await soon(() => expect(polls).toHaveBeenCalled());
  const drawn = app.frames.length;
  await soon(() => expect(polls.mock.calls.length).toBeGreaterThan(3)).finally(() => polls.mockRestore());
  expect(app.frames).toHaveLength(drawn);
});

test("no screen queries the recording while React renders it", async () => {
  const app = await mountApp();
  const duringRender = [];
  let queryCount = 0;
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 100;
  const statement = Object.getPrototypeOf(new (await import("better-sqlite3")).default().prepare("SELECT 1"));
  const spies = ["get", "all", "iterate"].map((name) => {
    const original = statement[name];
    return vi.spyOn(statement, name).mockImplementation(function (...args) {
      queryCount++;
      const { stack } = new Error();
      if (stack.includes("renderWithHooks")) duringRender.push(stack);
      return original.apply(this, args);
    });
  });
  try {
    await app.press(..."1 c 3 enter 4 enter tab tab tab tab tab c 5 6 2 v j / a enter R ?".split(" "));
    await app.shows(/Everywhere/);
  } finally {
    for (const spy of spies) spy.mockRestore();
    Error.stackTraceLimit = stackTraceLimit;
  }
  expect(queryCount).toBeGreaterThan(100);
  expect(duringRender).toEqual([]);
});
