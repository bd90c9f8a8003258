import { bold, line } from "../../src/render/styled.js";
import type { Content, Row } from "./content.js";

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
export function stringContent(title: string, text: string, width: number): Content {
  // A character that is not plain ASCII may take two cells or be escaped, so such text gets shorter rows.
  const isPlainAscii = !/[^\n -~]/.test(text);
  const starts = rowStarts(text, isPlainAscii ? width : Math.max(1, Math.floor(width / 2)));
  const row = (index: number): Row => ({
    line: line(text.slice(starts[index], starts[index + 1]).replace(/\n$/, "")),
    path: title,
    value: () => text,
  });
  return { heading: [[bold(title)]], count: starts.length, row };
}
