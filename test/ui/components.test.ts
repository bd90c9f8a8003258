/** The frames of the components that need no recording. */

import { createElement, useState } from "react";
import { expect, test } from "vitest";
import { dim, line } from "../../src/render/styled.js";
import { ErrorBoundary } from "../../ui/components/error-boundary.js";
import { Hints } from "../../ui/components/hints.js";
import { Kept } from "../../ui/components/kept.js";
import { Keyboard } from "../../ui/components/keyboard.js";
import { LineInput } from "../../ui/components/line-input.js";
import { Lines } from "../../ui/components/lines.js";
import { Loaded } from "../../ui/components/loaded.js";
import { HeldNotice, PromptNotice } from "../../ui/components/notices.js";
import { OutputPane } from "../../ui/components/output-pane.js";
import { Paragraph } from "../../ui/components/paragraph.js";
import { RowList } from "../../ui/components/row-list.js";
import { StatusLine } from "../../ui/components/status-line.js";
import { Tabs } from "../../ui/components/tabs.js";
import { Welcome } from "../../ui/components/welcome.js";
import { textRows } from "../../ui/rows/content.js";
import { searchPattern } from "../../ui/rows/highlight.js";
import { viewportOf } from "../../ui/rows/viewport.js";
import { mountComponent, soon } from "./support.js";

const textOf = (component, props, options?) => mountComponent(component, props, options).text();
const linesOf = (...texts: string[]) => texts.map((text) => line(text));

test("Lines cuts to the width, and shows control characters as text", () => {
  const lines = linesOf("\x1b[2Jx", "日本語の文字列", "", "last");
  expect(textOf(Lines, { lines }, { width: 12 })).toBe("\\u001b[2Jx\n日本語の文…\n\nlast");
  expect(textOf(Lines, { lines, height: 1 })).toBe("\\u001b[2Jx");
});

test("Area keeps its height when its content is shorter", () => {
  expect(mountComponent(Lines, { lines: linesOf("one") }, { height: 4 }).frame()).toBe("one\n\n\n");
});

test("Paragraph wraps", () => {
  expect(textOf(Paragraph, { text: line("one two three four") }, { width: 12 })).toBe("\n  one two\n  three four");
});

test("Tabs marks the current tab, and drops a note that has no room", () => {
  const props = {
    titles: ["One", "Two"],
    current: "Two",
    isNumbered: true,
    note: [dim("/a/path/that/is/too/long/recording.db")],
  };
  const wide = mountComponent(Tabs, props, { width: 44 });
  expect(wide.text()).toBe(" 1 One  2 Two   …at/is/too/long/recording.db");
  expect(wide.frames.at(-1)).toContain("\x1b[7m 2 Two ");
  expect(textOf(Tabs, props, { width: 20 })).toBe(" 1 One  2 Two");
});

test("StatusLine counts pending calls and findings, and says when secrets are shown", async () => {
  const snapshot = {
    sessions: [{ id: 3, command: ["terraform", "apply"], live: true }],
    selected: [3],
    isLive: true,
    isRevealed: true,
    pending: [{}, {}],
    findings: [{ severity: "error" }, { severity: "note" }, { severity: "note" }],
  };
  const status = mountComponent(StatusLine, {}, { width: 80, snapshot });
  status.shell.position.set("4/9");
  await status.shows(" Session 3  ● live  terraform apply 2 pending  ✗ 1  i 2   SECRETS SHOWN      4/9");
});

test("Hints lists the keys that do something now, and keeps the essential ones when it is narrow", async () => {
  const hints = mountComponent(Hints, {}, { width: 40 });
  hints.shell.keys.add({ context: "all", actions: ["search", "export", "copyValue", "help", "quit"] });
  await hints.shows(/^ \/ search {2}x export {2}\? help {2}q quit$/m);
  hints.shell.keys.add({ context: "calls", actions: ["filter"] });
  await hints.shows(/^ f filter {2}\/ search {2}\? help {2}q quit$/m);
});

test("LineInput shows help, completions or an error above the line, and keeps the cursor in sight", () => {
  const shown = (typing, question = {}) =>
    textOf(
      LineInput,
      { typing: { question: { label: "filter", help: "Help.", ...question }, ...typing } },
      { width: 30 },
    );
  const typed = { line: { before: "ab", after: "cd" } };
  expect(shown(typed)).toBe(" Help.\n filter: abcd");
  expect(shown(typed, { isHidden: true })).toBe(" Help.\n filter: ****");
  expect(shown({ ...typed, completion: { candidates: ["one", "two"] } })).toBe(" tab  one  two\n filter: abcd");
  expect(shown({ ...typed, error: "That is not a filter at all, sorry." })).toBe(
    " That is not a filter at all,\n sorry.\n filter: abcd",
  );
  expect(shown({ line: { before: `${"x".repeat(50)}end`, after: "" } })).toBe(" Help.\n filter: …xxxxxxxxxend");
});

test("OutputPane shows the last lines that have text, down to its title alone", () => {
  const command = { title: "tofu plan", tail: linesOf("first", "second", "", "│", "a line that is too long for it") };
  expect(textOf(OutputPane, { command, height: 4 }, { width: 26 })).toBe(
    "── running: tofu plan ────\nsecond\na line that is too long fo\nr it",
  );
  expect(textOf(OutputPane, { command: { ...command, outcome: "exit 1" }, height: 1 }, { width: 26 })).toBe(
    "── exit 1: tofu plan ─────",
  );
});

test("the notices name their key and what waits", () => {
  expect(textOf(PromptNotice, { prompt: {} })).toBe(" Press i to answer: core asks for approval.");
  expect(textOf(PromptNotice, { prompt: { subject: "var.a" } })).toBe(" Press i to answer: core asks for var.a.");
  const held = [{ call: { method: "ReadResource", typeName: "a_b" } }, {}];
  expect(textOf(HeldNotice, { held }, { width: 80 })).toBe(
    " Press b to open the held call: ReadResource a_b, and 1 more.",
  );
});

test("Welcome says how to record", () => {
  expect(textOf(Welcome, { path: "my.db" })).toMatch(
    /Nothing is recorded yet[\s\S]*tfwire run --[\s\S]*Waiting for my\.db/,
  );
});

test("RowList draws the heading, the cursor, matches and a detail that says when it is cut", () => {
  const detail = () => linesOf("d1", "d2", "d3");
  const rows = linesOf("alpha", "beta", "gamma", "delta", "omega");
  const content = {
    heading: linesOf("NAME"),
    count: 5,
    row: (index) => ({ line: rows[index], detail }),
    detailLines: 3,
  };
  const list = { viewport: viewportOf(content, 7, 3, 0), pattern: searchPattern("MM"), height: 7 };
  const mounted = mountComponent(RowList, { list }, { width: 30 });
  expect(mounted.text()).toBe("NAME\nbeta\ngamma\ndelta\n── w shows all of this ───────\nd1\nd2");
  expect(mounted.frames.at(-1)).toContain("\x1b[7mdelta");
  expect(mounted.frames.at(-1)).toMatch(/ga\S*\[4m\S*mm\S+a/);
  expect(textOf(RowList, { list: { viewport: viewportOf(textRows([], "None."), 5, 0, 0), height: 5 } })).toBe(
    "\n  None.",
  );
});

test("Kept mounts its child when it is first shown, and keeps its state while it is hidden", async () => {
  let mounts = 0;
  const Child = () => createElement(Lines, { lines: linesOf(`mount ${useState(() => ++mounts)[0]}`) });
  const props = (isShown) => ({ isShown, children: createElement(Child) });
  const kept = mountComponent(Kept, props(false));
  expect(mounts).toBe(0);
  for (const isShown of [true, false, true]) {
    kept.setProps(props(isShown));
    await soon(() => expect(kept.text()).toBe(isShown ? "mount 1" : ""));
  }
});

test("Loaded hides its child while there is no value, and keeps its state", async () => {
  const Child = ({ value }) => createElement(Lines, { lines: linesOf(`${useState(value)[0]} then ${value}`) });
  const props = (value) => ({ value, children: (loaded) => createElement(Child, { value: loaded }) });
  const loaded = mountComponent(Loaded, props(undefined));
  for (const [value, text] of [
    ["a", "a then a"],
    [undefined, ""],
    ["b", "a then b"],
  ]) {
    loaded.setProps(props(value));
    await soon(() => expect(loaded.text()).toBe(text));
  }
});

test("ErrorBoundary shows why its child failed, and tries it again later", async () => {
  const Child = ({ fails }) => {
    if (fails) throw new Error("the file is damaged");
    return createElement(Lines, { lines: linesOf("fine") });
  };
  const props = (attempt, fails) => ({ attempt, children: createElement(Child, { fails }) });
  const boundary = mountComponent(ErrorBoundary, props(1, true));
  await boundary.shows("This cannot be shown: the file is damaged");
  boundary.setProps(props(2, false));
  await boundary.shows(/^fine/);
});

test("Keyboard gives each of many quick keys the state that the last one left, and a paste as one", async () => {
  const Echo = () => {
    const [names, setNames] = useState("");
    const onPress = ({ name, text }) => setNames(`${names} ${name === "paste" ? JSON.stringify(text) : name}`);
    return [createElement(Keyboard, { key: 1, onPress }), createElement(Lines, { key: 2, lines: linesOf(names) })];
  };
  const echo = mountComponent(Echo, {}, { width: 100 });
  await echo.press("aÜ \x7f\x1b[3~\x01\x1b[Z\x1b[1;5D\x1b[200~q\rr\x1b[201~\x1bj\r");
  await echo.shows(' a Ü space backspace delete ctrl-a shift-tab ctrl-left "q\\rr" esc j enter');
});
