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

/** A string of any length. It is cut into rows by count, not measured, so that megabytes cost nothing until shown. */
export class StringView extends View {
  readonly contexts = ["nested"] as const;

  constructor(
    host: Host,
    private readonly title: string,
    private readonly text: () => string,
  ) {
    super(host);
  }

  protected override stamp(): unknown {
    return this.host.source.isRevealed;
  }

  protected build(width: number): Content {
    const text = this.text();
    // Anything but plain ASCII may take two cells, or be spelt out.
    const perRow = /[^\n -~]/.test(text) ? Math.max(1, width >> 1) : width;
    const starts: number[] = [];
    for (let start = 0, newline = -1; start <= text.length; ) {
      if (newline < start) newline = (text.indexOf("\n", start) + 1 || text.length + 1) - 1;
      starts.push(start);
      const isSplitPair = /[\udc00-\udfff]/.test(text.charAt(start + perRow));
      start = newline - start <= perRow ? newline + 1 : start + perRow + Number(isSplitPair);
    }
    const row = (index: number): Row => ({
      line: line(text.slice(starts[index], starts[index + 1]).replace(/\n$/, "")),
      path: this.title,
      value: () => text,
    });
    return { heading: [[bold(this.title)]], count: starts.length, row };
  }
}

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
