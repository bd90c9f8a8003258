/** Draws the UI, or one of its components, into a terminal that is only a string. */
import { EventEmitter } from "node:events";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { render } from "ink";
import { createElement } from "react";
import { expect, onTestFinished, vi } from "vitest";
import { ROOT } from "../../scripts/toolbox.js";
import { openIndexed } from "../../src/fixture/open.js";
import { Observable } from "../../src/observable.js";
import { App } from "../../ui/app.js";
import { Area } from "../../ui/components/area.js";
import { ShellContext, SnapshotContext } from "../../ui/context.js";
import { EMPTY_SNAPSHOT } from "../../ui/data/snapshot.js";
import { Source } from "../../ui/data/source.js";
import { KeyRouter } from "../../ui/input/key-router.js";
import { scratch } from "../support/scratch.js";

const SEQUENCES = {
  enter: "\r",
  tab: "\t",
  backspace: "\x7f",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
  home: "\x1b[H",
  end: "\x1b[F",
  delete: "\x1b[3~",
};

export const soon = (check) => vi.waitFor(check, { timeout: 20_000, interval: 2 });

export function mount(element, columns = 80, rows = 24) {
  const frames = [];
  const copied = [];
  const stdout = Object.assign(new EventEmitter(), {
    columns,
    rows,
    write(text, done) {
      if (text.startsWith("\x1b]52;"))
        copied.push(Buffer.from(text.slice("\x1b]52;c;".length, -1), "base64").toString());
      else if (text !== "") frames.push(text);
      done?.();
      return true;
    },
  });
  const stdin = new PassThrough();
  const ink = render(element, { stdout, stdin, debug: true, patchConsole: false, exitOnCtrlC: false });
  onTestFinished(() => ink.unmount());
  const frame = () => stripVTControlCharacters(frames.at(-1) ?? "").replace(/ +$/gm, "");
  return {
    frames,
    copied,
    frame,
    rerender: ink.rerender,
    /** Returns the frame once it shows `pattern`. */
    async shows(pattern) {
      await soon(() => expect(frame()).toMatch(pattern));
      return frame();
    },
    /** Each key is a name such as `enter` or `ctrl-a`, or else text to type. */
    async press(...keys) {
      await soon(() => expect(stdin.listenerCount("keypress")).toBe(1));
      for (const key of keys) {
        const control = /^ctrl-(\w)$/.exec(key)?.[1];
        // Node waits for a moment after a lone Escape, so this sends the event that would follow.
        if (key === "esc") stdin.emit("keypress", undefined, { name: "escape", sequence: "\x1b" });
        else stdin.write(control ? String.fromCharCode(control.charCodeAt(0) - 96) : (SEQUENCES[key] ?? key));
        await nextTurn();
      }
    },
    resize(newColumns, newRows) {
      Object.assign(stdout, { columns: newColumns, rows: newRows }).emit("resize");
    },
  };
}

/** One component in an area, with a snapshot that has these members. */
export function mountComponent(component, props, { width = 60, height = 10, snapshot = {} } = {}) {
  const shell = { keys: new KeyRouter(), position: new Observable("") };
  const within = (each) =>
    createElement(
      ShellContext,
      { value: shell },
      createElement(
        SnapshotContext,
        { value: { ...EMPTY_SNAPSHOT, ...snapshot } },
        createElement(Area, { width, height }, createElement(component, each)),
      ),
    );
  const mounted = mount(within(props), width);
  return {
    ...mounted,
    shell,
    text: () => mounted.frame().trimEnd(),
    setProps: (each) => mounted.rerender(within(each)),
  };
}

/** An indexed copy of a sample, so that the UI needs no child process. v6.db has two applies, the second with injections. */
export async function sample(name = "test/compatibility/v6.db") {
  const path = scratch().path("sample");
  copyFileSync(join(ROOT, name), path);
  (await openIndexed(path)).close();
  return path;
}

/** The whole application. `options` are those of its source. */
export async function mountApp({ path = undefined, columns = 80, rows = 24, options = {}, ...props } = {}) {
  const source = new Source({ path: path ?? (await sample()), ...options });
  onTestFinished(() => source.close());
  await source.start();
  const events = [];
  const handlers = { onQuit: () => events.push("quit"), onInterrupt: () => events.push("interrupt") };
  return { ...mount(createElement(App, { source, ...handlers, ...props }), columns, rows), source, events };
}
