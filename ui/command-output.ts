import type { ChildProcess } from "node:child_process";
import { stripVTControlCharacters } from "node:util";
import { splitAt } from "../src/render/layout.js";
import { type Line, line } from "../src/render/styled.js";
import { logFailure } from "../src/system/debug.js";

const PROMPT = "Enter a value: ";

/** A command that runs under the UI: what it has printed, and the way to answer its prompts. */
export class CommandOutput {
  /** How it ended, such as `exit 0`, or undefined while it runs. */
  outcome: string | undefined;
  /** The last line may be unfinished. */
  private readonly lines: string[] = [""];
  /** The output as it came, for `release` to print. */
  private chunks: { stream: NodeJS.WriteStream; text: string }[] = [];
  /** Whether the UI has gone, so that output goes straight to the terminal. */
  private isReleased = false;
  private child: ChildProcess | undefined;
  onChange = (): void => {};
  onVariableTyped = (_name: string, _text: string): void => {};

  constructor(readonly title: string) {}

  attach(child: ChildProcess): void {
    this.child = child;
    child.stdin?.on("error", logFailure("write to the command's stdin"));
    child.stdout?.setEncoding("utf8").on("data", (text: string) => this.add(process.stdout, text));
    child.stderr?.setEncoding("utf8").on("data", (text: string) => this.add(process.stderr, text));
    if (this.isReleased && child.stdin) process.stdin.pipe(child.stdin);
  }

  add(stream: NodeJS.WriteStream, text: string): void {
    if (this.isReleased) {
      stream.write(text);
      return;
    }
    this.chunks.push({ stream, text });
    const unfinished = this.lines.pop() ?? "";
    for (const each of (unfinished + text).split(/\r?\n/)) this.lines.push(each);
    this.onChange();
  }

  get lineCount(): number {
    return this.lines.length;
  }

  lineAt(index: number): Line {
    return line(stripVTControlCharacters(this.lines[index] ?? ""));
  }

  /** The last `height` rows, with long lines broken. */
  tail(width: number, height: number): Line[] {
    const rows: Line[] = [];
    const endsWithNewline = this.lines.at(-1) === "";
    const lastIndex = this.lines.length - (endsWithNewline ? 2 : 1);
    for (let index = lastIndex; index >= 0 && rows.length < height; index--) {
      const pieces: Line[] = [];
      let rest = this.lineAt(index);
      while (rest.length > 0 && pieces.length < height) {
        const [head, tail] = splitAt(rest, width);
        pieces.push(head);
        rest = tail;
      }
      rows.unshift(...pieces);
    }
    return rows.slice(-height);
  }

  /** The line number of the prompt that core is waiting at, if there is one. It tells one prompt from the next. */
  get promptLine(): number | undefined {
    if (this.outcome) return undefined;
    const lastLine = stripVTControlCharacters(this.lines.at(-1) ?? "");
    return lastLine.endsWith(PROMPT) ? this.lines.length : undefined;
  }

  /** Whether the prompt is for a variable, whose value may be secret, and not for an approval. */
  get asksForVariable(): boolean {
    return this.promptSubject !== undefined;
  }

  answer(text: string): void {
    const subject = this.promptSubject;
    if (subject?.startsWith("var.")) this.onVariableTyped(subject.slice("var.".length), text);
    this.add(process.stdout, subject ? "\n" : `${text}\n`);
    this.child?.stdin?.write(`${text}\n`);
  }

  /** Such as `var.password`. Core prints it, and then a description of any length, above its prompt. */
  private get promptSubject(): string | undefined {
    for (let index = this.lines.length - 2; index >= 0; index--) {
      const text = stripVTControlCharacters(this.lines[index] ?? "");
      if (/^(var|provider)\./.test(text)) return text.trim();
      // The lines of a description are indented. Any other belongs to another question, or to an earlier prompt.
      if (/^\S/.test(text) || text.includes(PROMPT)) break;
    }
    return undefined;
  }

  /** Leaves the command to the plain terminal: what it has printed so far is printed there, and the rest follows. */
  release(): void {
    for (const { stream, text } of this.chunks) stream.write(text);
    this.chunks = [];
    this.isReleased = true;
    if (this.outcome || !this.child?.stdin) return;
    process.stdin.ref().setEncoding("utf8").pipe(this.child.stdin);
  }
}
