import type { ChildProcess } from "node:child_process";
import { stripVTControlCharacters } from "node:util";
import { splitAt } from "../src/render/layout.js";
import { type Line, line } from "../src/render/styled.js";

/** A command that runs under the UI: what it has printed, and the way to answer it. */
export class CommandOutput {
  /** How it ended, once it has. */
  ending: string | undefined;
  /** The last may be unfinished. */
  private readonly lines: string[] = [""];
  private chunks: [NodeJS.WriteStream, string][] | undefined = [];
  private child: ChildProcess | undefined;
  onChange = (): void => {};

  constructor(readonly title: string) {}

  attach(child: ChildProcess): void {
    this.child = child;
    child.stdin?.on("error", () => {});
    child.stdout?.setEncoding("utf8").on("data", (text: string) => this.add(process.stdout, text));
    child.stderr?.setEncoding("utf8").on("data", (text: string) => this.add(process.stderr, text));
    if (!this.chunks && child.stdin) process.stdin.pipe(child.stdin);
  }

  add(stream: NodeJS.WriteStream, text: string): void {
    if (!this.chunks) {
      stream.write(text);
      return;
    }
    this.chunks.push([stream, text]);
    for (const each of `${this.lines.pop()}${text}`.split(/\r?\n/)) this.lines.push(each);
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
    for (
      let index = this.lines.length - (this.lines.at(-1) === "" ? 2 : 1);
      index >= 0 && rows.length < height;
      index--
    ) {
      const pieces: Line[] = [];
      for (let rest = this.lineAt(index); rest.length > 0 && pieces.length < height; ) {
        const [head, tail] = splitAt(rest, width);
        pieces.push(head);
        rest = tail;
      }
      rows.unshift(...pieces);
    }
    return rows.slice(-height);
  }

  /** Identifies the prompt that core is waiting at, if it is at one. */
  get prompt(): number | undefined {
    return !this.ending && /Enter a value: $/.test(stripVTControlCharacters(this.lines.at(-1) ?? ""))
      ? this.lines.length
      : undefined;
  }

  /** Whether the prompt is for a variable, whose value may be secret, and not for an approval. */
  get asksForVariable(): boolean {
    return this.lines.slice(-12).some((each) => /^(var|provider)\./.test(stripVTControlCharacters(each)));
  }

  answer(text: string): void {
    this.add(process.stdout, `${this.asksForVariable ? "" : text}\n`);
    this.child?.stdin?.write(`${text}\n`);
  }

  /** Leaves the command to the plain terminal: what it has printed so far is printed there, and the rest follows. */
  release(): void {
    for (const [stream, text] of this.chunks ?? []) stream.write(text);
    this.chunks = undefined;
    if (this.ending || !this.child?.stdin) return;
    process.stdin.ref().setEncoding("utf8").pipe(this.child.stdin);
  }
}
