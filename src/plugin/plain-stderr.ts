import { StringDecoder } from "node:string_decoder";

/** Enough for a Go panic with the stacks of many goroutines. */
const MAX_CHARACTERS = 256 * 1024;

/** Keeps the end of a plugin's stderr, without the JSON log lines. What remains is mostly crash reports. */
export class PlainStderr {
  text = "";
  private readonly decoder = new StringDecoder();
  private isAtLineStart = true;
  private isInJsonLine = false;

  write(data: Buffer): void {
    let kept = "";
    for (const piece of this.decoder.write(data).split(/(?<=\n)/)) {
      if (piece === "") continue;
      if (this.isAtLineStart) this.isInJsonLine = piece.startsWith("{");
      if (!this.isInJsonLine) kept += piece;
      this.isAtLineStart = piece.endsWith("\n");
    }
    if (kept !== "") this.text = (this.text + kept).slice(-MAX_CHARACTERS);
  }
}
