import { wrap } from "../../src/render/layout.js";
import { bold, type Line, line, span } from "../../src/render/styled.js";
import { BINDINGS, CONTEXTS, keyLabel } from "../keys.js";
import { type Content, type Host, type Row, textRows, View } from "./view.js";

/** Lines to read and search. */
export class TextView extends View {
  readonly contexts = ["nested"] as const;

  constructor(
    host: Host,
    private readonly lines: (width: number) => readonly Line[],
  ) {
    super(host);
  }

  protected build(width: number): Content {
    return textRows(this.lines(width));
  }
}

/** The offsets at which the rows of `text` start. A row ends at a newline, or after `rowLength` code units. */
function rowStarts(text: string, rowLength: number): number[] {
  const starts: number[] = [];
  let lineStart = 0;
  while (lineStart <= text.length) {
    const newline = text.indexOf("\n", lineStart);
    const lineEnd = newline < 0 ? text.length : newline;
    let start = lineStart;
    starts.push(start);
    while (lineEnd - start > rowLength) {
      start += rowLength;
      const splitsSurrogatePair = /[\udc00-\udfff]/.test(text.charAt(start));
      if (splitsSurrogatePair) start++;
      starts.push(start);
    }
    lineStart = lineEnd + 1;
  }
  return starts;
}

/** One string in full. Rows are cut by length and not by measured width, which would be slow for megabytes of text. */
export class StringView extends View {
  readonly contexts = ["nested"] as const;

  constructor(
    host: Host,
    private readonly title: string,
    private readonly text: () => string,
  ) {
    super(host);
  }

  protected override cacheKey(): unknown {
    return this.host.source.isRevealed;
  }

  protected build(width: number): Content {
    const text = this.text();
    // A character that is not plain ASCII may take two cells or be escaped, so such text gets shorter rows.
    const isPlainAscii = !/[^\n -~]/.test(text);
    const starts = rowStarts(text, isPlainAscii ? width : Math.max(1, Math.floor(width / 2)));
    const row = (index: number): Row => ({
      line: line(text.slice(starts[index], starts[index + 1]).replace(/\n$/, "")),
      path: this.title,
      value: () => text,
    });
    return { heading: [[bold(this.title)]], count: starts.length, row };
  }
}

/** The help screen: every key, starting with those that work everywhere. */
export function helpLines(width: number): Line[] {
  const keyWidth = Math.max(...BINDINGS.map(({ keys }) => keyLabel(keys).length)) + 2;
  return Object.entries(CONTEXTS)
    .reverse()
    .flatMap(([context, title]) => [
      [bold(title)],
      ...BINDINGS.filter((binding) => binding.context === context).flatMap(({ keys, help }) =>
        wrap(line("  ", span(keyLabel(keys).padEnd(keyWidth), "accent"), help), width, keyWidth),
      ),
      [],
    ]);
}
