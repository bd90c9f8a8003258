/** Values as HCL-like text. */
import { quote } from "../values/json.js";
import { formatPath, isIdentifier, type Path, stepName } from "../values/path.js";
import { placeholder } from "../values/template.js";
import { formatType } from "../values/type.js";
import {
  asBuffer,
  type Bound,
  childrenOf,
  isContainer,
  type Refinements,
  type StringValue,
  sizeOf,
  type Value,
} from "../values/value.js";
import { widthOf } from "./layout.js";
import { dim, type Line, line, type Span, span } from "./styled.js";
import { formatSize } from "./units.js";

/** How much of a string or of bytes is shown unless more is asked for. */
export const DEFAULT_MAX_LENGTH = 2000;

const BRACKETS: Readonly<Record<string, readonly [string, string]>> = {
  list: ["[", "]"],
  tuple: ["[", "]"],
  set: ["toset([", "])"],
  map: ["{", "}"],
  object: ["{", "}"],
};
const PACKINGS = { text: "bytes", json: "jsonencode", base64_json: "base64json" } as const;

export function describeRefinements({ nullable, prefix, min, max, minLength, maxLength }: Refinements): string[] {
  const bound = (sign: string, limit: Bound | undefined): string | undefined =>
    limit && `${sign}${limit.inclusive ? "=" : ""} ${limit.value}`;
  const length =
    minLength === undefined && maxLength === undefined
      ? undefined
      : `length ${minLength ?? 0}${maxLength === undefined ? " or more" : ` to ${maxLength}`}`;
  return [
    nullable === false ? "not null" : undefined,
    prefix === undefined ? undefined : `starts ${quote(prefix)}`,
    bound(">", min),
    bound("<", max),
    length,
  ].flatMap((part) => part ?? []);
}

function stringSpans({ value, template }: StringValue, room: number): Line {
  // Saying how much was cut takes room too.
  const maxLength = value.length <= room + 16 ? value.length : room;
  const shown = quote(value.slice(0, maxLength).replace(/[\ud800-\udbff]$/, ""));
  const spans = shown.split(/(‹secret:\d+›)/).map((piece, index) => span(piece, index % 2 ? "secret" : "string"));
  const [part] = template ?? [];
  const encodings: string[] = [];
  for (
    let inner = template?.length === 1 ? part : undefined;
    typeof inner === "object" && "encoding" in inner;
    inner = inner.of.length === 1 ? inner.of[0] : undefined
  )
    encodings.push(inner.encoding);
  return line(
    spans,
    value.length > maxLength && dim(`… (${formatSize(Buffer.byteLength(value))} in all)`),
    encodings.length > 0 && dim(` # as ${encodings.join(" of ")}`),
  );
}

function bytesSpans(data: Uint8Array, maxLength: number): Line {
  const shown = asBuffer(data).subarray(0, maxLength >> 1);
  return line(
    dim("bytes("),
    span(shown.toString("hex"), "number"),
    shown.length < data.length && dim(`… ${formatSize(data.length)} in all`),
    dim(")"),
  );
}

function keySpan(name: string): Span {
  return span(isIdentifier(name) ? name : quote(name));
}

/** A value on one line. Past about `maxLength` characters it is cut short. */
export function inlineValue(value: Value | undefined, maxLength: number = DEFAULT_MAX_LENGTH): Line {
  if (!value) return [dim("(absent)")];
  switch (value.kind) {
    case "null":
      return [dim("null")];
    case "unknown":
      return [span(`(${["unknown", ...describeRefinements(value.refinements)].join(", ")})`, "unknown")];
    case "bool":
    case "number":
      return [span(String(value.value), "number")];
    case "string":
      return stringSpans(value, maxLength);
    case "secret":
      return [span(placeholder(value.id), "secret")];
    case "bytes":
      return bytesSpans(value.bytes, maxLength);
    case "packed":
      return line(dim(`${PACKINGS[value.packing]}(`), inlineValue(value.content, maxLength), dim(")"));
    case "undecodable":
      return line(
        span(`(cannot be decoded${value.path && ` at ${value.path}`}: ${value.reason}) `, "error"),
        inlineValue(value.data, maxLength),
      );
    default:
      return inlineContainer(value, maxLength);
  }
}

function inlineContainer(value: Value, maxLength: number): Line {
  const [open = "", close = ""] = BRACKETS[value.kind] ?? [];
  const spans: Span[] = [];
  let room = maxLength;
  for (const [step, child] of childrenOf(value)) {
    if (spans.length > 0) spans.push(span(", "));
    const name = stepName(step);
    const member =
      room > 0 ? line(name !== undefined && line(keySpan(name), " = "), inlineValue(child, room)) : [dim("…")];
    spans.push(...member);
    if (room <= 0) break;
    room -= member.reduce((length, { text }) => length + text.length, 2);
  }
  return line(open, spans, close);
}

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
  readonly maxLength?: number;
  readonly isFolded?: (path: Path, value: Value) => boolean;
}

/** Longer names would push every value of their object to the right. */
const MAX_ALIGNED_KEY = 32;
const MAX_INLINE_WIDTH = 60;

function isBranch(value: Value): boolean {
  if (!isContainer(value) || sizeOf(value) === 0) return false;
  return (
    "entries" in value ||
    sizeOf(value) > 8 ||
    childrenOf(value).some(([, child]) => isContainer(child)) ||
    widthOf(inlineValue(value, MAX_INLINE_WIDTH)) > MAX_INLINE_WIDTH
  );
}

/** The rows for the members of a container. */
export function* memberRows(parent: Value, options: TreeOptions = {}, path: Path = [], depth = 0): Generator<ValueRow> {
  const children = childrenOf(parent);
  const keys = children.map(([step]) => stepName(step)).map((name) => (name === undefined ? [] : [keySpan(name)]));
  const keyWidth = keys.reduce(
    (widest, key) => (widthOf(key) > MAX_ALIGNED_KEY ? widest : Math.max(widest, widthOf(key))),
    0,
  );
  const margin = "  ".repeat(depth);

  for (const [index, [step, value]] of children.entries()) {
    const key = keys[index] ?? [];
    const here = [...path, key.length > 0 ? step : index];
    const lead = line(margin, key.length > 0 && line(key, `${" ".repeat(Math.max(0, keyWidth - widthOf(key)))} = `));
    const note =
      value.type &&
      (value.kind === "null" || value.kind === "unknown" || "element" in value.type) &&
      dim(` # ${formatType(value.type).slice(0, 60)}`);
    const inner = value.kind === "packed" ? value.content : value;
    if (!isBranch(inner)) {
      yield { line: line(lead, inlineValue(value, options.maxLength), note), path: here, value, shape: "leaf" };
    } else if (options.isFolded?.(here, value)) {
      yield { line: line(lead, inlineValue(value, 200)), path: here, value, shape: "closed" };
    } else {
      const [open = "", close = ""] = BRACKETS[inner.kind] ?? [];
      const wrapper = value.kind === "packed" && PACKINGS[value.packing];
      yield { line: line(lead, wrapper && dim(`${wrapper}(`), open, note), path: here, value, shape: "open" };
      yield* memberRows(inner, options, here, depth + 1);
      yield { line: line(margin, close, wrapper && dim(")")), path: here, value, shape: "end" };
    }
  }
}

/** The members of a container, one to a line, or any other value by itself. */
export function valueLines(value: Value, maxLength?: number): Line[] {
  return isContainer(value)
    ? Array.from(memberRows(value, { maxLength }), (row) => row.line)
    : [inlineValue(value, maxLength)];
}

/** A path for a column or a heading, with the place inside its JSON if there is one. */
export function pathLabel(path: Path, inner?: Path): Line {
  return line(
    path.length > 0 ? formatPath(path) : dim("(whole object)"),
    inner && line(dim(" in JSON "), formatPath(inner)),
  );
}
