/** A value as an indented tree, with one member on each line. */
import { type Path, stepName } from "../values/path.js";
import { formatType } from "../values/type.js";
import { childrenOf, isContainer, sizeOf, type Value } from "../values/value.js";
import { widthOf } from "./layout.js";
import { dim, type Line, line, type Span } from "./styled.js";
import { bracketsOf, inlineValue, keySpan, PACKING_FUNCTIONS } from "./value.js";

/** One line of a value laid out as a tree. */
export interface ValueRow {
  readonly line: Line;
  /** Unlike a finding's path, this numbers the elements of sets. */
  readonly path: Path;
  readonly value: Value;
  /** `open` and `closed` rows can be folded and unfolded. An `end` row has only the closing bracket. */
  readonly shape: "leaf" | "open" | "closed" | "end";
}

export interface TreeOptions {
  /** How much of a long string is shown. */
  readonly maxLength?: number;
  readonly isFolded?: (path: Path, value: Value) => boolean;
}

/** The `=` signs of an object are aligned, but a longer key is ignored: it would push every value to the right. */
const MAX_ALIGNED_KEY_WIDTH = 32;

/** A list of primitive values stays on one line if it is within these limits. */
const MAX_INLINE_ITEMS = 8;
const MAX_INLINE_WIDTH = 60;

const MAX_TYPE_COMMENT_LENGTH = 60;
const FOLDED_PREVIEW_LENGTH = 200;

function needsOwnRows(value: Value): boolean {
  if (!isContainer(value) || sizeOf(value) === 0) return false;
  return (
    "entries" in value ||
    sizeOf(value) > MAX_INLINE_ITEMS ||
    childrenOf(value).some(([, child]) => isContainer(child)) ||
    widthOf(inlineValue(value, MAX_INLINE_WIDTH)) > MAX_INLINE_WIDTH
  );
}

/** A comment with the type of a value in a dynamic position, where the value itself does not show its type. */
function typeComment({ kind, type }: Value): Span | undefined {
  if (!type) return undefined;
  const hidesType = kind === "null" || kind === "unknown" || "element" in type;
  return hidesType ? dim(` # ${formatType(type).slice(0, MAX_TYPE_COMMENT_LENGTH)}`) : undefined;
}

/** The `key = ` that starts each member's row, aligned. The elements of lists and sets have no key, and get nothing. */
function keyLabels(names: readonly (string | undefined)[]): Line[] {
  const keys = names.map((name) => (name === undefined ? undefined : [keySpan(name)]));
  let alignedWidth = 0;
  for (const key of keys) {
    const width = widthOf(key ?? []);
    if (width <= MAX_ALIGNED_KEY_WIDTH) alignedWidth = Math.max(alignedWidth, width);
  }
  return keys.map((key) => {
    if (!key) return [];
    const padding = " ".repeat(Math.max(0, alignedWidth - widthOf(key)));
    return line(key, `${padding} = `);
  });
}

/** The rows for the members of a container, and for their members in turn. */
export function* memberRows(parent: Value, options: TreeOptions = {}, parentPath: Path = []): Generator<ValueRow> {
  const children = childrenOf(parent);
  const names = children.map(([step]) => stepName(step));
  const labels = keyLabels(names);
  const margin = "  ".repeat(parentPath.length);

  for (const [index, [step, value]] of children.entries()) {
    const path = [...parentPath, names[index] === undefined ? index : step];
    const start = line(margin, labels[index]);
    const comment = typeComment(value);
    const content = value.kind === "packed" ? value.content : value;
    if (!needsOwnRows(content)) {
      yield { line: line(start, inlineValue(value, options.maxLength), comment), path, value, shape: "leaf" };
    } else if (options.isFolded?.(path, value)) {
      yield { line: line(start, inlineValue(value, FOLDED_PREVIEW_LENGTH)), path, value, shape: "closed" };
    } else {
      const [open, close] = bracketsOf(content);
      const packing = value.kind === "packed" && PACKING_FUNCTIONS[value.packing];
      yield { line: line(start, packing && dim(`${packing}(`), open, comment), path, value, shape: "open" };
      yield* memberRows(content, options, path);
      yield { line: line(margin, close, packing && dim(")")), path, value, shape: "end" };
    }
  }
}

/** The members of a container, one to a line, or any other value by itself. */
export function valueLines(value: Value, maxLength?: number): Line[] {
  return isContainer(value)
    ? Array.from(memberRows(value, { maxLength }), (row) => row.line)
    : [inlineValue(value, maxLength)];
}
