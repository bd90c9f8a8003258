/** The frames of the UI around a command: its output, its prompts, its pending calls and its breakpoints. */
import { PassThrough } from "node:stream";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { openIndexed } from "../../src/fixture/open.js";
import { Breakpoints } from "../../src/inject/breakpoints.js";
import { EditableCall } from "../../src/inject/editable-call.js";
import { formatNotation } from "../../src/values/notation.js";
import { CommandOutput } from "../../ui/command-output.js";
import { mountApp, sample, soon } from "./support.js";

function running() {
  const child = { stdin: new PassThrough(), stdout: new PassThrough() };
  const command = new CommandOutput("terraform apply");
  command.attach(child);
  return { command, print: (text) => child.stdout.write(text), sent: () => child.stdin.read()?.toString() };
}

test("a prompt is announced, and gets nothing until the user chooses to answer", async () => {
  const { command, print, sent } = running();
  const app = await mountApp({ command });
  print("var.password\n  A description.\n\n  Enter a value: ");
  await app.shows(/Enter a value:\n[\s\S]*Press i to answer: core asks for var\.password\./);
  await app.press("k", "k", "enter", "esc", "i", "oops", "esc", "i", "hunter2");
  await app.shows(/^ answer: \*{7}$/m);
  expect(sent()).toBeUndefined();
  await app.press("enter");
  await soon(() => expect(app.frame()).not.toMatch(/answer/));
  expect(sent()).toBe("hunter2\n");
  expect(app.frames.join()).not.toContain("hunter2");
});

test("the pane shrinks to its title, grows again, and opens whole", async () => {
  const { command, print } = running();
  const app = await mountApp({ command });
  const paneRows = () =>
    app
      .frame()
      .split("\n")
      .reverse()
      .findIndex((each) => each.startsWith("── running"));
  print(Array.from({ length: 40 }, (_, index) => `line ${index}\n`).join(""));
  await app.shows(/line 39/);
  expect(paneRows()).toBe(5);
  await app.press("-", "-", "-");
  await soon(() => expect(paneRows()).toBe(1));
  await app.press("+");
  await soon(() => expect(paneRows()).toBe(3));
  await app.press("o", "g");
  await app.shows(/ 1\/40\nline 0\n/);
});

test("one Ctrl-C only warns while the command runs, and quits once it has ended", async () => {
  const { command } = running();
  const app = await mountApp({ command });
  await app.press("ctrl-c");
  await app.shows(/It is still running/);
  await app.press("ctrl-c");
  await soon(() => expect(app.events).toEqual(["interrupt"]));
  command.end("exit 1");
  await app.shows(/── exit 1: terraform apply/);
  await app.press("ctrl-c");
  await soon(() => expect(app.events).toEqual(["interrupt", "quit"]));
});

/** The sample as it was while session 2 ran, and one of its calls had no answer yet. */
async function withPendingCall(id) {
  const path = await sample();
  const db = new Database(path);
  const message = db.prepare("SELECT data FROM messages WHERE call = ? AND side = ?").pluck();
  const [request, response] = ["request", "response"].map((side) => message.get(id, side));
  db.exec(`UPDATE sessions SET ended_at = NULL, exit_code = NULL, recorder_pid = ${process.pid} WHERE id = 2;
    UPDATE launches SET ended_at = NULL WHERE id = (SELECT launch FROM calls WHERE id = ${id});
    UPDATE calls SET ended_at = NULL, status = NULL, started_at = ${Date.now() - 2000} WHERE id = ${id};
    DELETE FROM messages WHERE call = ${id} AND side != 'request';
    DROP TABLE index_state`);
  db.close();
  const stored = await openIndexed(path);
  const call = stored.call(id);
  const schemas = stored.schemas(call.launch);
  stored.close();
  return { path, call, schemas, request, response };
}

test("a pending call that has scrolled out of sight is counted, named, and one key away", async () => {
  const { path } = await withPendingCall(54);
  const app = await mountApp({ path, rows: 14 });
  const frame = await app.shows(/● live .*1 pending.*\nPending for \S+: ReadResource random_password\.db/);
  expect(frame).not.toMatch(/ pending$/m);
  await app.press("p");
  await app.shows(/ReadResource +random_password\.db +\S+ +pending/);
});

test("a held call is masked, edited with the schema's checks, and let go", async () => {
  const { path, call, schemas, request, response } = await withPendingCall(58);
  const notes = [];
  const held = {
    call: { ...call, launch: call },
    request,
    released: new AbortController().signal,
    note: ({ description }) => notes.push(description),
    noteWait: (_injection, wait) => wait,
  };
  const editable = new EditableCall(held, schemas, true);
  const breakpoints = new Breakpoints();
  const app = await mountApp({ path, breakpoints, command: running().command, rows: 70 });

  editable.heldSide = "request";
  const atRequest = breakpoints.stop(editable, "request");
  await app.shows(
    /random_password\.db +\S+ +held[\s\S]*Press b to open the held call: PlanResourceChange random_password\./,
  );
  // The held call is shown whichever session the user is looking at.
  await app.press("1", "j", "enter", "b");
  await app.shows(
    /Held at its request[\s\S]*result += "‹secret:\d›"[\s\S]*c continue {2}a to response {2}e edit {2}E fail/,
  );
  await app.press("a");
  await atRequest;
  await app.shows(/Waiting for the provider's response/);

  held.answer = { messages: [response], status: "OK", statusMessage: "" };
  editable.heldSide = "response";
  const atResponse = breakpoints.stopIfAwaited(editable);
  await app.shows(/Held at its response[\s\S]*planned_state/);
  await app.press("e");
  await app.shows(/the provider has the request already/);
  await app.press("/", "min_lower ", "enter", "e", "ctrl-u", "true", "enter");
  await app.shows(/\.planned_state\.min_lower: expected number, found bool\.\n value: true/);
  await app.press("ctrl-u", "9007199254740993", "enter");
  await app.shows(/edited[\s\S]*min_lower += 9007199254740993/);
  await app.press("c");
  await atResponse;
  await app.shows(/METHOD/);

  expect(formatNotation(editable.get("response.planned_state.min_lower"))).toBe("9007199254740993");
  expect(editable.get("response.planned_state.result").value).toBe("6jYn4$N@3TyH");
  expect(notes.at(-1)).toBe("set response.planned_state.min_lower");
  expect(app.frames.join()).not.toContain("6jYn4$N@3TyH");
});
