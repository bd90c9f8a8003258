/** Code in Markdown, inside which text from the wire stays text. */
import { visible } from "./report.js";

/** A run of backticks that is longer than any in the text, and so cannot be closed by it. */
function fenceFor(text: string, minLength: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 0);
  return "`".repeat(Math.max(minLength, longest + 1));
}

export function code(text: string): string {
  const shown = visible(text);
  const fence = fenceFor(shown, 1);
  const padding = fence.length > 1 ? " " : "";
  return fence + padding + shown + padding + fence;
}

export function codeBlock(text: string, language = "text"): string {
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}
