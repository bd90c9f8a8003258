import { attemptAnything, reasonOf, TfwireError } from "../src/errors.js";
import { splitAt, truncate } from "../src/render/layout.js";
import { dim, type Line, line, plainText, span } from "../src/render/styled.js";
import { hintsLine, statusLine, tabsLine, waitingLines } from "./chrome.js";
import type { CommandOutput } from "./command-output.js";
import { type Action, bindingsFor, type KeyContext } from "./keys.js";
import { Source, type SourceOptions } from "./source.js";
import { copy } from "./terminal.js";
import { CallsView } from "./views/calls.js";
import { FindingsView } from "./views/findings.js";
import { LaunchesView } from "./views/launches.js";
import { OutputView } from "./views/output.js";
import { ResourcesView } from "./views/resources.js";
import { SessionsView } from "./views/sessions.js";
import { helpLines, TextView } from "./views/text.js";
import { TimelineView } from "./views/timeline.js";
import type { Host, Screen } from "./views/view.js";

const VIEWS = {
  Sessions: SessionsView,
  Calls: CallsView,
  Resources: ResourcesView,
  Findings: FindingsView,
  Timeline: TimelineView,
  Launches: LaunchesView,
};
const TITLES = Object.keys(VIEWS);

/** How often a running timer is drawn. */
const TICK_MS = 200;

interface Question {
  readonly label: string;
  readonly accept: (text: string) => void;
  readonly isHidden?: boolean;
  text: string;
}

/** One screenful, in its parts. */
export interface Frame {
  readonly header: readonly Line[];
  readonly body: readonly Line[];
  readonly pane: readonly Line[];
  readonly footer: Line;
}

/** The UI's state, and what each key does to it. It knows nothing of Ink. */
export class Controller implements Host {
  readonly source: Source;
  marked: number | undefined;
  /** Goes up whenever the screen may need drawing. */
  revision = 0;
  readonly finished: Promise<void>;
  quit = (): void => {};
  private readonly views: readonly Screen[];
  private current = TITLES.indexOf("Calls");
  private stack: Screen[] = [];
  private question: Question | undefined;
  private message = "";
  private sought = "";
  private lastAction: Action | undefined;
  private lastPrompt: number | undefined;
  private tick: NodeJS.Timeout | undefined;
  private pending: NodeJS.Timeout | undefined;
  private readonly listeners = new Set<() => void>();

  constructor(
    options: SourceOptions,
    private readonly command?: CommandOutput,
  ) {
    this.source = new Source(options, () => this.redrawSoon());
    this.views = Object.values(VIEWS).map((view) => new view(this));
    this.finished = new Promise((resolve) => {
      this.quit = resolve;
    });
    if (command) command.onChange = () => this.onOutput(command);
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  close(): void {
    this.listeners.clear();
    clearTimeout(this.tick);
    this.source.close();
  }

  redraw(): void {
    clearTimeout(this.tick);
    this.revision++;
    // Timers run only while something does, so an idle UI does nothing.
    this.tick =
      this.listeners.size > 0 && attemptAnything(() => this.source.isLive)
        ? setTimeout(() => this.redraw(), TICK_MS)
        : undefined;
    for (const listener of this.listeners) listener();
  }

  push(view: Screen): void {
    this.stack.push(view);
  }

  goTo(view: "calls" | number): void {
    [this.current, this.stack] = [
      view === "calls" ? TITLES.indexOf("Calls") : (view + TITLES.length) % TITLES.length,
      [],
    ];
  }

  ask(label: string, text: string, accept: (text: string) => void, isHidden = false): void {
    this.question = { label, text, accept, isHidden };
  }

  say(message: string): void {
    this.message = message;
    this.redraw();
  }

  /** `key` is a character, or a name such as `enter` or `ctrl-c`. */
  press(key: string): void {
    this.message = "";
    try {
      if (this.question) this.edit(this.question, key);
      else this.perform(bindingsFor(this.contexts).find(({ keys }) => keys.includes(key))?.action, key);
    } catch (error) {
      this.message = `${reasonOf(error)}. ${error instanceof TfwireError ? (error.hint ?? "") : ""}`;
    }
    this.redraw();
  }

  frame(width: number, height: number): Frame {
    const { source, command, screen } = this;
    const paneHeight =
      command && !(screen instanceof OutputView) ? Math.floor(height * (command.prompt ? 0.6 : 0.35)) : 0;
    const bodyHeight = Math.max(1, height - 3 - paneHeight);
    const fill = (lines: readonly Line[], length: number): Line[] =>
      Array.from({ length }, (_, index) => truncate(lines[index] ?? [], width));
    const pane =
      command && paneHeight > 0
        ? [
            splitAt([dim(`── ${command.ending ?? "running"}: ${command.title} ${"─".repeat(width)}`)], width)[0],
            ...command.tail(width, paneHeight - 1),
          ]
        : [];
    const tabs = tabsLine(TITLES, this.current, source, width);
    try {
      const waiting = command ? [[], [dim("  Waiting for a provider to start…")]] : waitingLines(source, width);
      const body = screen?.render(width, bodyHeight) ?? waiting;
      return {
        header: fill([tabs, statusLine(source, screen?.position ?? "", width)], 2),
        body: fill(body, bodyHeight),
        pane: fill(pane, paneHeight),
        footer: truncate(this.footer(width), width),
      };
    } catch (error) {
      // A recording that has become unreadable must not take the user's command down with the UI.
      const body = [[], [span(`  This cannot be shown: ${reasonOf(error)}`, "error")]];
      return {
        header: fill([tabs], 2),
        body: fill(body, bodyHeight),
        pane: fill(pane, paneHeight),
        footer: hintsLine(this.contexts, false, width),
      };
    }
  }

  /** Undefined while there is nothing to show. */
  private get screen(): Screen | undefined {
    const hasSessions =
      this.current === TITLES.indexOf("Sessions") ? this.source.sessions.length > 0 : this.source.selected.length > 0;
    return this.stack.at(-1) ?? (this.source.stored && hasSessions ? this.views[this.current] : undefined);
  }

  private get contexts(): KeyContext[] {
    return [
      ...(this.command ? (["command"] as const) : []),
      ...(attemptAnything(() => this.screen?.contexts) ?? ["top"]),
      "all",
    ];
  }

  private footer(width: number): Line {
    const { question, message } = this;
    if (!question)
      return message
        ? line(" ", span(message, "warning"))
        : hintsLine(this.contexts, this.source.findingIds.length > 0 && TITLES[this.current] !== "Findings", width);
    const text = question.isHidden
      ? "*".repeat(question.text.length)
      : question.text.slice(-Math.max(10, width - question.label.length - 8));
    return line(
      " ",
      span(`${question.label}: `, "accent"),
      text,
      span(" ", "inverse"),
      message ? span(`  ${message}`, "error") : dim("  enter to send, esc to leave"),
    );
  }

  private edit(question: Question, key: string): void {
    // If the text is refused, the question stays, with the reason beside it.
    if (key === "enter") question.accept(question.text);
    if (key === "enter" || key === "esc" || key === "ctrl-c") this.question = undefined;
    else if (key === "backspace") question.text = [...question.text].slice(0, -1).join("");
    else if (key === "ctrl-u") question.text = "";
    else if (key === "space" || [...key].length === 1) question.text += key === "space" ? " " : key;
  }

  private perform(action: Action | undefined, key: string): void {
    const isRepeat = action === this.lastAction;
    this.lastAction = action;
    const { screen, command } = this;
    if (!action || screen?.act(action)) return;
    const search = (direction: 1 | -1): void =>
      void (this.sought && screen?.search(this.sought, direction).catch((error: unknown) => this.say(reasonOf(error))));
    const row = (): Screen["selected"] => screen?.selected;
    const actions: Partial<Record<Action, () => void>> = {
      back: () => this.stack.pop(),
      view: () => this.goTo(Number(key) - 1),
      findings: () => this.goTo(TITLES.indexOf("Findings")),
      nextView: () => this.goTo(this.current + 1),
      previousView: () => this.goTo(this.current - 1),
      search: () =>
        this.ask("search", "", (text) => {
          this.sought = text;
          search(1);
        }),
      nextMatch: () => search(1),
      previousMatch: () => search(-1),
      copyValue: () => this.say(copy(row()?.value?.() ?? plainText(row()?.line ?? []).trim())),
      copyPath: () => this.say(row()?.path ? copy(row()?.path ?? "") : "This row has no path"),
      reveal: () => this.source.toggleReveal(),
      help: () => (isRepeat ? this.stack.pop() : this.push(new TextView(this, helpLines))),
      answer: () => command && this.askForAnswer(command),
      output: () =>
        screen instanceof OutputView ? this.stack.pop() : command && this.push(new OutputView(this, command)),
      quit: this.quit,
      interrupt: () => this.interrupt(isRepeat),
    };
    actions[action]?.();
    if (isRepeat && (action === "help" || action === "interrupt")) this.lastAction = undefined;
  }

  private interrupt(isConfirmed: boolean): void {
    if (!this.command || this.command.ending) this.quit();
    else if (!isConfirmed) this.say("It is still running. Ctrl-C again interrupts it; q leaves it running.");
    // To the whole process group, as the terminal would have.
    else process.kill(0, "SIGINT");
  }

  private askForAnswer(command: CommandOutput): void {
    if (command.ending) this.say("The command has ended");
    else this.ask("answer", "", (text) => command.answer(text), command.asksForVariable);
  }

  private onOutput(command: CommandOutput): void {
    const { prompt } = command;
    if (prompt !== undefined && prompt !== this.lastPrompt && !this.question) this.askForAnswer(command);
    if (command.ending && this.question?.label === "answer") this.question = undefined;
    this.lastPrompt = prompt;
    this.redrawSoon();
  }

  /** Changes from outside come in bursts, and are drawn together. */
  private redrawSoon(): void {
    this.pending ??= setTimeout(() => {
      this.pending = undefined;
      if (this.listeners.size > 0) this.redraw();
    }, 30);
  }
}
