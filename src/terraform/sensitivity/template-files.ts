/** A file that `templatefile` reads is not part of the configuration, but it can call `sensitive` too. */
import { resolve } from "node:path";
import { isFile } from "../../system/files.js";
import type { Expression } from "../blocks/syntax.js";
import { readOptionalText } from "../optional-file.js";

/** The directories that `path.module` and `path.root` stand for. */
export interface Directories {
  readonly module: string;
  readonly root: string;
}

/** Undefined unless the path is written with only literal text and those two. */
function pathOf(expression: Expression | undefined, directories: Directories): string | undefined {
  if (expression?.kind === "text") return expression.text;
  if (expression?.kind === "reference" && expression.name === "path.module") return directories.module;
  if (expression?.kind === "reference" && expression.name === "path.root") return directories.root;
  const parts =
    expression?.kind === "template" ? expression.parts.map((part) => pathOf(part, directories)) : [undefined];
  return parts.includes(undefined) ? undefined : parts.join("");
}

export function callsSensitive(path: Expression | undefined, directories: Directories): boolean {
  const file = resolve(directories.root, pathOf(path, directories) ?? "");
  return isFile(file) && /\bsensitive\(/.test(readOptionalText(file) ?? "");
}
