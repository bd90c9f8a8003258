import type { CommandOutput } from "../command-output.js";
import { type Content, type Host, View } from "./view.js";

/** All that the command has printed. At the bottom, it follows. */
export class OutputView extends View {
  readonly contexts = ["nested"] as const;
  private seen = 0;

  constructor(
    host: Host,
    private readonly output: CommandOutput,
  ) {
    super(host);
  }

  protected override stamp(): unknown {
    return this.output.lineCount;
  }

  protected build(): Content {
    const { output } = this;
    if (this.cursor >= this.seen - 1) this.cursor = output.lineCount - 1;
    this.seen = output.lineCount;
    return { count: output.lineCount, row: (index) => ({ line: output.lineAt(index) }) };
  }
}
