import type { CommandOutput } from "../command-output.js";
import { type Content, type Host, View } from "./view.js";

/** Everything that the command has printed. While the cursor is on the last line, it follows new output. */
export class OutputView extends View {
  readonly contexts = ["nested"] as const;
  private previousLineCount = 0;

  constructor(
    host: Host,
    private readonly output: CommandOutput,
  ) {
    super(host);
  }

  protected override cacheKey(): unknown {
    return this.output.lineCount;
  }

  protected build(): Content {
    const { output } = this;
    if (this.cursor >= this.previousLineCount - 1) this.cursor = output.lineCount - 1;
    this.previousLineCount = output.lineCount;
    return { count: output.lineCount, row: (index) => ({ line: output.lineAt(index) }) };
  }
}
