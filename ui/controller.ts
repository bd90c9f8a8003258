import { reasonOf, TfwireError } from "../src/errors.js";
import { splitAt, truncate } from "../src/render/layout.js";
import { dim, type Line, line, plainText, span } from "../src/render/styled.js";
import { tryOrLog } from "../src/system/debug.js";
import { hintsLine, statusLine, tabsLine, waitingLines } from "./chrome.js";
import type { CommandOutput } from "./command-output.js";
import { type Action, bindingsFor, type KeyContext } from "./keys.js";
import { Source, type SourceOptions } from "./source.js";
import { copyToClipboard } from "./terminal.js";
import { CallsView } from "./views/calls.js";
import { FindingsView } from "./views/findings.js";
import { LaunchesView } from "./views/launches.js";
import { OutputView } from "./views/output.js";
import { ResourcesView } from "./views/resources.js";
import { SessionsView } from "./views/sessions.js";
import { helpLines, TextView } from "./views/text.js";
import { TimelineView } from "./views/timeline.js";
import type { Host, Row, Screen } from "./views/view.js";

const VIEWS = {
  Sessions: SessionsView,
  Calls: CallsView,
  Resources: ResourcesView,
  Findings: FindingsView,
  Timeline: TimelineView,
  Launches: LaunchesView,
};
const TITLES = Object.keys(VIEWS);
const SESSIONS_INDEX = TITLES.indexOf("Sessions");
const CALLS_INDEX = TITLES.indexOf("Calls");
const FINDINGS_INDEX = TITLES.indexOf("Findings");

/** How often a running timer is drawn. */
const TICK_MS = 200;
/** Changes from outside come in bursts. Those within this time of the first are drawn together. */
const REDRAW_DELAY_MS = 30;

/** The header's two lines and the footer. */
const CHROME_HEIGHT = 3;

/** The share of the screen for the command's output. It is larger at a prompt, so that the plan can be read. */
const PANE_SHARE = 0.35;
const PANE_SHARE_AT_PROMPT = 0.6;

/** A line of text that the user is typing in the footer. */
interface Question {
  readonly label: string;
  readonly accept: (text: string) => void;
  /** Whether the text is shown as asterisks. */
  readonly isHidden?: boolean;
  text: string;
}

/** One screenful, in its parts. */
export interface Frame {
  readonly header: readonly Line[];
  readonly body: readonly Line[];
  /** The end of the command's output, under `run --ui`. */
  readonly pane: readonly Line[];
  readonly footer: Line;
}

/** Exactly `height` lines, none wider than `width`. */
function fitLines(lines: readonly Line[], width: number, height: number): Line[] {
  return Array.from({ length: height }, (_, index) => truncate(lines[index] ?? [], width));
}

function paneLines(command: CommandOutput, width: number, height: number): Line[] {
  const rule = dim(`── ${command.outcome ?? "running"}: ${command.title} ${"─".repeat(width)}`);
  const [title] = splitAt([rule], width);
  return fitLines([title, ...command.tail(width, height - 1)], width, height);
}

/** The UI's state, and what each key does to it. It knows nothing of Ink. */
export class Controller implements Host {
  readonly source: Source;
  markedCall: number | undefined;
  /** Goes up whenever the screen may need drawing. */
  revision = 0;
  /** Resolves when `quit` is called. */
  readonly finished: Promise<void>;
  quit = (): void => {};
  private readonly views: readonly Screen[];
  private viewIndex = CALLS_INDEX;
  /** The screens that were opened on top of the main view. */
  private stack: Screen[] = [];
  private question: Question | undefined;
  private message = "";
  private searchText = "";
  private lastAction: Action | undefined;
  private lastPromptLine: number | undefined;
  private tickTimer: NodeJS.Timeout | undefined;
  private redrawTimer: NodeJS.Timeout | undefined;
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
    clearTimeout(this.tickTimer);
    this.source.close();
  }

  redraw(): void {
    clearTimeout(this.tickTimer);
    this.revision++;
    // The screen is redrawn on a timer only while a session is live, so an idle UI uses no CPU.
    const isTicking = this.listeners.size > 0 && tryOrLog("read the sessions", () => this.source.isLive);
    this.tickTimer = isTicking ? setTimeout(() => this.redraw(), TICK_MS) : undefined;
    for (const listener of this.listeners) listener();
  }

  push(view: Screen): void {
    this.stack.push(view);
  }

  showCalls(filter?: string): void {
    const calls = this.views[CALLS_INDEX];
    if (filter !== undefined && calls instanceof CallsView) calls.setFilter(filter);
    this.showView(CALLS_INDEX);
  }

  ask(label: string, text: string, accept: (text: string) => void, isHidden = false): void {
    this.question = { label, text, accept, isHidden };
  }

  showMessage(message: string): void {
    this.message = message;
    this.redraw();
  }

  /** `key` is a character, or a name such as `enter` or `ctrl-c`. */
  press(key: string): void {
    this.message = "";
    try {
      if (this.question) this.edit(this.question, key);
      else this.perform(key);
    } catch (error) {
      const hint = error instanceof TfwireError ? error.hint : undefined;
      this.message = `${reasonOf(error)}. ${hint ?? ""}`;
    }
    this.redraw();
  }

  frame(width: number, height: number): Frame {
    const { source, command, screen } = this;
    const paneHeight = this.paneHeight(height);
    const bodyHeight = Math.max(1, height - CHROME_HEIGHT - paneHeight);
    const pane = command && paneHeight > 0 ? paneLines(command, width, paneHeight) : [];
    const tabs = tabsLine(TITLES, this.viewIndex, source, width);
    try {
      const waiting = command ? [[], [dim("  Waiting for a provider to start…")]] : waitingLines(source, width);
      const body = screen?.render(width, bodyHeight) ?? waiting;
      return {
        header: fitLines([tabs, statusLine(source, screen?.position ?? "", width)], width, 2),
        body: fitLines(body, width, bodyHeight),
        pane,
        footer: truncate(this.footer(width), width),
      };
    } catch (error) {
      // The UI must survive a recording that has become unreadable, because the user's command runs under it.
      const body = [[], [span(`  This cannot be shown: ${reasonOf(error)}`, "error")]];
      return {
        header: fitLines([tabs], width, 2),
        body: fitLines(body, width, bodyHeight),
        pane,
        footer: hintsLine(this.contexts, false, width),
      };
    }
  }

  private paneHeight(height: number): number {
    if (!this.command || this.screen instanceof OutputView) return 0;
    return Math.floor(height * (this.command.promptLine ? PANE_SHARE_AT_PROMPT : PANE_SHARE));
  }

  /** Undefined while there is nothing to show. */
  private get screen(): Screen | undefined {
    const { source, viewIndex } = this;
    const sessions = viewIndex === SESSIONS_INDEX ? source.sessions : source.selected;
    const mainView = source.stored && sessions.length > 0 ? this.views[viewIndex] : undefined;
    return this.stack.at(-1) ?? mainView;
  }

  /** The groups of keys that work now. Keys must still work if the recording has become unreadable. */
  private get contexts(): KeyContext[] {
    const ofScreen = tryOrLog("find the current screen", () => this.screen?.contexts) ?? ["top"];
    return this.command ? ["command", ...ofScreen, "all"] : [...ofScreen, "all"];
  }

  private footer(width: number): Line {
    if (this.question) return this.questionLine(this.question, width);
    if (this.message) return line(" ", span(this.message, "warning"));
    const offersFindings = this.source.findingIds.length > 0 && this.viewIndex !== FINDINGS_INDEX;
    return hintsLine(this.contexts, offersFindings, width);
  }

  private questionLine({ label, text, isHidden }: Question, width: number): Line {
    // Of a text that is too long, the end is shown, since that is where the user is typing.
    const room = Math.max(10, width - label.length - 8);
    const shown = isHidden ? "*".repeat(text.length) : text.slice(-room);
    const cursor = span(" ", "inverse");
    const note = this.message ? span(`  ${this.message}`, "error") : dim("  enter to send, esc to leave");
    return line(" ", span(`${label}: `, "accent"), shown, cursor, note);
  }

  private edit(question: Question, key: string): void {
    // If `accept` throws, the question stays open, and `press` shows the reason beside it.
    if (key === "enter") question.accept(question.text);
    const isCharacter = [...key].length === 1;
    if (key === "enter" || key === "esc" || key === "ctrl-c") this.question = undefined;
    else if (key === "backspace") question.text = [...question.text].slice(0, -1).join("");
    else if (key === "ctrl-u") question.text = "";
    else if (key === "space") question.text += " ";
    else if (isCharacter) question.text += key;
  }

  /** Does what a key is bound to. The current screen gets the action first, and the rest are handled here. */
  private perform(key: string): void {
    const action = bindingsFor(this.contexts).find(({ keys }) => keys.includes(key))?.action;
    const isRepeat = action === this.lastAction;
    this.lastAction = action;
    const { screen } = this;
    if (!action) return;
    const wasHandled = screen?.act(action);
    if (wasHandled) return;

    const handlers: Partial<Record<Action, () => void>> = {
      back: () => this.stack.pop(),
      view: () => this.showView(Number(key) - 1),
      findings: () => this.showView(FINDINGS_INDEX),
      nextView: () => this.showView(this.viewIndex + 1),
      previousView: () => this.showView(this.viewIndex - 1),
      search: () => this.askForSearch(screen),
      nextMatch: () => this.search(screen, 1),
      previousMatch: () => this.search(screen, -1),
      copyValue: () => this.copyValue(screen?.selected),
      copyPath: () => this.copyPath(screen?.selected),
      reveal: () => this.source.toggleReveal(),
      help: () => (isRepeat ? this.stack.pop() : this.push(new TextView(this, helpLines))),
      answer: () => this.askForAnswer(),
      output: () => this.toggleOutput(),
      quit: this.quit,
      interrupt: () => this.interrupt(isRepeat),
    };
    handlers[action]?.();
    // These two act on every second press, so a third press counts as a first one.
    if (isRepeat && (action === "help" || action === "interrupt")) this.lastAction = undefined;
  }

  /** Goes to a main view. An index past either end wraps around. */
  private showView(index: number): void {
    this.viewIndex = (index + TITLES.length) % TITLES.length;
    this.stack = [];
  }

  private askForSearch(screen: Screen | undefined): void {
    this.ask("search", "", (text) => {
      this.searchText = text;
      this.search(screen, 1);
    });
  }

  private search(screen: Screen | undefined, direction: 1 | -1): void {
    if (!screen || this.searchText === "") return;
    screen.search(this.searchText, direction).catch((error: unknown) => this.showMessage(reasonOf(error)));
  }

  private copyValue(row: Row | undefined): void {
    const text = row?.value ? row.value() : plainText(row?.line ?? []).trim();
    this.showMessage(copyToClipboard(text));
  }

  private copyPath(row: Row | undefined): void {
    if (row?.path) this.showMessage(copyToClipboard(row.path));
    else this.showMessage("This row has no path");
  }

  private toggleOutput(): void {
    if (this.screen instanceof OutputView) this.stack.pop();
    else if (this.command) this.push(new OutputView(this, this.command));
  }

  private interrupt(isConfirmed: boolean): void {
    if (!this.command || this.command.outcome) {
      this.quit();
    } else if (isConfirmed) {
      // In raw mode the terminal sends no SIGINT for Ctrl-C. This sends it as the terminal would, to the process group.
      process.kill(0, "SIGINT");
    } else {
      this.showMessage("It is still running. Ctrl-C again interrupts it; q leaves it running.");
    }
  }

  private askForAnswer(): void {
    const { command } = this;
    if (!command) return;
    if (command.outcome) this.showMessage("The command has ended");
    else this.ask("answer", "", (text) => command.answer(text), command.asksForVariable);
  }

  private onOutput({ promptLine, outcome }: CommandOutput): void {
    const isNewPrompt = promptLine !== undefined && promptLine !== this.lastPromptLine;
    if (isNewPrompt && !this.question) this.askForAnswer();
    if (outcome && this.question?.label === "answer") this.question = undefined;
    this.lastPromptLine = promptLine;
    this.redrawSoon();
  }

  private redrawSoon(): void {
    if (this.redrawTimer) return;
    this.redrawTimer = setTimeout(() => {
      this.redrawTimer = undefined;
      if (this.listeners.size > 0) this.redraw();
    }, REDRAW_DELAY_MS);
  }
}
