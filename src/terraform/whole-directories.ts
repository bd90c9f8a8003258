/**
 * Finds where a configuration seems to archive or read a whole directory that holds a given file. It goes by the names
 * of arguments and by paths that are known before core runs, so it is a guess, good for a warning.
 */
import { isAbsolute, relative, resolve } from "node:path";
import { attempt } from "../errors.js";
import { blocksCalled, type Module, placeOf, type TopBlock } from "./configuration.js";
import { callsTo, expressionIn, type Item, templateText } from "./configuration-syntax.js";

/** The usual names of an argument that takes a directory to archive, build, render or upload. */
const DIRECTORY_ARGUMENT = /^(?:(?:source|src)_(?:dir|directory|path|folder)|base_dir|(?:\w+_)?context|chart)$/;
const EXCLUDES_ARGUMENT = /^exclude/;
/** A value can refer to itself, which core reports. */
const MAX_REFERENCE_DEPTH = 10;

const GLOB_PARTS = /\*\*\/?|\[[^[\]]*\]|[^\w/]/g;
const GLOB_MEANINGS = new Map([
  ["**/", "(?:.*/)?"],
  ["**", ".*"],
  ["*", "[^/]*"],
  ["?", "[^/]"],
  ["{", "(?:"],
  ["}", ")"],
]);

/** Whether a path matches a pattern of `fileset`. One that is malformed matches nothing. */
function matchesGlob(path: string, glob: string): boolean {
  const translate = (part: string): string => {
    if (part === ",") return glob.includes("{") ? "|" : ",";
    return GLOB_MEANINGS.get(part) ?? (part.length > 1 ? part.replace("[!", "[^") : `\\${part}`);
  };
  const pattern = attempt(
    [SyntaxError],
    () => new RegExp(`^${glob.replace(/\*{3,}/g, "**").replace(GLOB_PARTS, translate)}$`),
  );
  return pattern?.test(path) ?? false;
}

/** The expression that a reference such as `local.source` stands for, and the module that it is written in. */
function definitionOf(reference: string, module: Module): [expression: string | undefined, module: Module] {
  const [, kind, name = ""] = /^(local|var)\.([\w-]+)$/.exec(reference) ?? [];
  const passed = kind === "var" && module.call && expressionIn(module.call.block, name);
  if (passed && module.call) return [passed, module.call.caller];

  const variables = blocksCalled(module, "variable").filter(({ labels }) => labels[0] === name);
  const defaults = variables.map((block) => expressionIn(block, "default"));
  const locals = blocksCalled(module, "locals").map((block) => expressionIn(block, name));
  return [kind && (kind === "var" ? defaults : locals).findLast(Boolean), module];
}

/** Finds the places in one configuration that read `file`. */
class ReaderSearch {
  constructor(
    private readonly root: string,
    private readonly file: string,
  ) {}

  /** `parent` is the block that `item` stands in. */
  readersIn(item: Item, parent: Item, module: Module): Item[] {
    const nested = item.body.flatMap((child) => this.readersIn(child, item, module));
    if (nested.length > 0 || item.expression === undefined) return nested;
    const listsFile = callsTo("fileset", item.expression).some((args) => this.isListedBy(args, module));
    return listsFile || this.isArchivedBy(item, parent, module) ? [item] : [];
  }

  private isListedBy([directory, pattern]: readonly string[], module: Module): boolean {
    const path = this.pathWithin(directory, module);
    return path !== undefined && matchesGlob(path, this.evaluate(pattern, module) ?? "**");
  }

  private isArchivedBy({ name, expression }: Item, parent: Item, module: Module): boolean {
    const takesDirectory = DIRECTORY_ARGUMENT.test(name) || (parent.name === "provisioner" && name === "source");
    const path = takesDirectory ? this.pathWithin(expression, module) : undefined;
    if (path === undefined) return false;
    const excludes = parent.body.filter((sibling) => EXCLUDES_ARGUMENT.test(sibling.name));
    const globs = excludes
      .flatMap((each) => each.expression?.match(/"[^"\n]*"/g) ?? [])
      .map((glob) => glob.slice(1, -1));
    return !globs.some((glob) => matchesGlob(path, glob) || matchesGlob(path, `${glob}/**`));
  }

  /** The file's path within the directory that an expression gives. Undefined if it is not known to be in there. */
  private pathWithin(expression: string | undefined, module: Module): string | undefined {
    const directory = this.evaluate(expression, module);
    // Many arguments take "/" to mean something other than a directory.
    if (!directory || directory === "/") return undefined;
    const path = relative(resolve(this.root, directory), this.file);
    return path.startsWith("../") || isAbsolute(path) ? undefined : path;
  }

  /** The value of an expression that is made of strings, `path.*`, `abspath`, locals and variables. */
  private evaluate(expression: string | undefined, module: Module, depth = 0): string | undefined {
    if (expression === undefined || depth > MAX_REFERENCE_DEPTH) return undefined;
    if (expression === "path.module") return module.directory;
    if (expression === "path.root" || expression === "path.cwd") return this.root;
    if (expression.startsWith("abspath("))
      return this.evaluate(callsTo("abspath", expression)[0]?.[0], module, depth + 1);

    const template = templateText(expression);
    if (template === undefined) return this.evaluate(...definitionOf(expression, module), depth + 1);
    // Splitting at a group puts each interpolation at an odd index.
    const parts = template.split(/\$\{([^{}]*)\}/);
    const values = parts.map((part, index) => (index % 2 === 0 ? part : this.evaluate(part.trim(), module, depth + 1)));
    return values.includes(undefined) ? undefined : values.join("");
  }
}

/** The first argument that seems to read `file`, as in `source_dir at main.tf:11`. `modules` starts with the root. */
export function findDirectoryReader(modules: readonly Module[], file: string): string | undefined {
  const root = modules[0]?.directory ?? "";
  const search = new ReaderSearch(root, file);
  const describe = (block: TopBlock, item: Item): string => `${item.name} at ${placeOf(block, item, root)}`;
  for (const module of modules) {
    for (const block of module.blocks) {
      const [reader] = search.readersIn(block, block, module);
      if (reader) return describe(block, reader);
    }
  }
  return undefined;
}
