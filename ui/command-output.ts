import type { ChildProcess } from "node:child_process";
import { stripVTControlCharacters } from "node:util";
import { Observable } from "../src/observable.js";
import { type Line, line } from "../src/render/styled.js";
import { logFailure } from "../src/system/debug.js";

const PROMPT = "Enter a value: ";
/** Output comes in bursts. All that comes within this time is drawn together. */
const PUBLISH_DELAY_MS = 30;
/** No pane is higher than this. */
const MAX_TAIL_LINES = 200;

/** A question that core is waiting at. */
export interface Prompt {
  /** Such as `var.password`. It is undefined for an approval. */
  readonly subject: string | undefined;
}

export interface CommandState {
  readonly title: string;
  readonly lineCount: number;
  /** The last lines. */
  readonly tail: readonly Line[];
  readonly prompt?: Prompt;
  /** How it ended, such as `exit 0`. It is undefined while the command runs. */
  readonly outcome?: string;
}

/** A command that runs under the UI: what it has printed, and the way to answer its prompts. */
export class CommandOutput {
  readonly state: Observable<CommandState>;
  onVariableTyped = (_name: string, _text: string): void => {};
  private outcome: string | undefined;
  /** The last line may be unfinished. */
  private readonly lines: string[] = [""];
  /** The output as it came, for `release` to print. */
  private chunks: { stream: NodeJS.WritableStream; text: string }[] = [];
  /** Whether the UI has gone, so that output goes straight to the terminal. */
  private isReleased = false;
  private child: ChildProcess | undefined;
  private publishTimer: NodeJS.Timeout | undefined;

  /** `waitingText` is shown until the command has a session. */
  constructor(
    private readonly title: string,
    readonly waitingText = "Waiting for a provider to start…",
  ) {
    this.state = new Observable<CommandState>({ title, lineCount: 0, tail: [] });
  }

  attach(child: ChildProcess): void {
    this.child = child;
    child.stdin?.on("error", logFailure("write to the command's stdin"));
    child.stdout?.setEncoding("utf8").on("data", (text: string) => this.add(process.stdout, text));
    child.stderr?.setEncoding("utf8").on("data", (text: string) => this.add(process.stderr, text));
    if (this.isReleased && child.stdin) process.stdin.pipe(child.stdin);
  }

  add(stream: NodeJS.WritableStream, text: string): void {
    if (this.isReleased) {
      stream.write(text);
      return;
    }
    this.chunks.push({ stream, text });
    const unfinished = this.lines.pop() ?? "";
    for (const each of (unfinished + text).split(/\r?\n/)) this.lines.push(each);
    this.publishTimer ??= setTimeout(() => this.publish(), PUBLISH_DELAY_MS);
  }

  end(outcome: string): void {
    this.outcome = outcome;
    this.publish();
  }

  textAt(index: number): string {
    return stripVTControlCharacters(this.lines[index] ?? "");
  }

  answer(text: string): void {
    const subject = this.prompt?.subject;
    if (subject?.startsWith("var.")) this.onVariableTyped(subject.slice("var.".length), text);
    // The value of a variable may be a secret, so it is not echoed.
    this.add(process.stdout, subject ? "\n" : `${text}\n`);
    this.publish();
    this.child?.stdin?.write(`${text}\n`);
  }

  /** Leaves the command to the plain terminal: what it has printed so far is printed there, and the rest follows. */
  release(): void {
    clearTimeout(this.publishTimer);
    for (const { stream, text } of this.chunks) stream.write(text);
    this.chunks = [];
    this.isReleased = true;
    if (!this.outcome && this.child?.stdin) process.stdin.pipe(this.child.stdin);
  }

  private get prompt(): Prompt | undefined {
    const isWaiting = !this.outcome && this.textAt(this.lines.length - 1).endsWith(PROMPT);
    return isWaiting ? { subject: this.promptSubject() } : undefined;
  }

  /** Core prints the subject, and then a description of any length, above its prompt. */
  private promptSubject(): string | undefined {
    for (let index = this.lines.length - 2; index >= 0; index--) {
      const text = this.textAt(index);
      if (/^(var|provider)\./.test(text)) return text.trim();
      // The lines of a description are indented. Any other belongs to another question, or to an earlier prompt.
      if (/^\S/.test(text) || text.includes(PROMPT)) break;
    }
    return undefined;
  }

  private publish(): void {
    clearTimeout(this.publishTimer);
    this.publishTimer = undefined;
    const { title, lines, prompt, outcome } = this;
    const lineCount = lines.at(-1) === "" ? lines.length - 1 : lines.length;
    const last = lines.slice(Math.max(0, lineCount - MAX_TAIL_LINES), lineCount);
    const tail = last.map((text) => line(stripVTControlCharacters(text)));
    this.state.set({ title, lineCount, tail, prompt, outcome });
  }
}
