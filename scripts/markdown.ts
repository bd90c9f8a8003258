/** Helpers for the generated parts of the docs. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./toolbox.js";

export function markdownTable(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  const row = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  const rule = `|${"---|".repeat(headings.length)}`;
  return [row(headings), rule, ...rows.map(row)].join("\n");
}

/** The text of a document, with `content` in place of what is between its `<!-- NAME -->` and `<!-- /NAME -->`. */
export function withSection(file: string, name: string, content: string): string {
  const text = readFileSync(join(ROOT, file), "utf8");
  const section = new RegExp(`(?<=<!-- ${name} -->\\n)[^]*?(?=<!-- /${name} -->)`);
  if (!section.test(text)) throw new Error(`${file} has no section ${name}`);
  return text.replace(section, () => `${content}\n`);
}
