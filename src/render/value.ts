/** A value on one line, in a notation like HCL. */

import { only } from "../collections.js";
import { quote } from "../values/json.js";
import { formatPath, isIdentifier, type Path, stepName } from "../values/path.js";
import { placeholder } from "../values/template.js";
import { bytesOfText } from "../values/text.js";
import { asBuffer, type Bound, childrenOf, type Refinements, type StringValue, type Value } from "../values/value.js";
import { dim, type Line, line, plainText, type Span, span } from "./styled.js";
import { formatSize } from "./units.js";

/** How much of a string or of bytes is shown unless more is asked for. */
export const DEFAULT_MAX_LENGTH = 2000;

/** A string may be this much longer than its limit, because the note that says it was cut would take as much room. */
const CUT_NOTE_LENGTH = 16;

/** The function that is shown around bytes that hold text or JSON. */
export const PACKING_FUNCTIONS = { text: "bytes", json: "jsonencode", base64_json: "base64json" } as const;

/** What is written before and after the members of a container. */
export function bracketsOf({ kind }: Value): [open: string, close: string] {
  if (kind === "set") return ["toset([", "])"];
  return kind === "list" || kind === "tuple" ? ["[", "]"] : ["{", "}"];
}

function describeBound(operator: ">" | "<", { inclusive, value }: Bound): string {
  return `${operator}${inclusive ? "=" : ""} ${value}`;
}

/** What is known about an unknown value, such as `not null` and `>= 1`. */
function describeRefinements({ nullable, prefix, min, max, minLength, maxLength }: Refinements): string[] {
  const parts: string[] = [];
  if (nullable === false) parts.push("not null");
  if (prefix !== undefined) parts.push(`starts ${quote(prefix)}`);
  if (min) parts.push(describeBound(">", min));
  if (max) parts.push(describeBound("<", max));
  if (maxLength !== undefined) parts.push(`length ${minLength ?? 0} to ${maxLength}`);
  else if (minLength !== undefined) parts.push(`length ${minLength} or more`);
  return parts;
}

/** If a masked string is one encoded value as a whole, the names of its encodings, outermost first. */
function encodingsOf(template: StringValue["template"]): string[] {
  const encodings: string[] = [];
  let part = only(template);
  while (typeof part === "object" && "encoding" in part) {
    encodings.push(part.encoding);
    part = only(part.of);
  }
  return encodings;
}

function stringSpans({ value, template }: StringValue, maxLength: number): Line {
  const isCut = value.length > maxLength + CUT_NOTE_LENGTH;
  const start = isCut ? value.slice(0, maxLength) : value;
  // The cut may have split a surrogate pair.
  const shown = quote(start.replace(/[\ud800-\udbff]$/, ""));
  // Splitting on a capture group puts the placeholders of secrets at the odd indexes.
  const spans = shown.split(/(‹secret:\d+›)/).map((piece, index) => span(piece, index % 2 ? "secret" : "string"));
  const encodings = encodingsOf(template);
  return line(
    spans,
    isCut && dim(`… (${formatSize(bytesOfText(value).length)} in all)`),
    encodings.length > 0 && dim(` # as ${encodings.join(" of ")}`),
  );
}

function bytesSpans(data: Uint8Array, maxLength: number): Line {
  // Each byte takes two hex digits.
  const shown = asBuffer(data).subarray(0, Math.floor(maxLength / 2));
  return line(
    dim("bytes("),
    span(shown.toString("hex"), "number"),
    shown.length < data.length && dim(`… ${formatSize(data.length)} in all`),
    dim(")"),
  );
}

/** An attribute's name or a map's key, in quotes unless it is an identifier. */
export function keySpan(name: string): Span {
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
      return line(dim(`${PACKING_FUNCTIONS[value.packing]}(`), inlineValue(value.content, maxLength), dim(")"));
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
  const [open, close] = bracketsOf(value);
  const separator = ", ";
  const spans: Span[] = [];
  let room = maxLength;
  for (const [step, child] of childrenOf(value)) {
    if (spans.length > 0) spans.push(span(separator));
    if (room <= 0) {
      spans.push(dim("…"));
      break;
    }
    const name = stepName(step);
    const member = line(name !== undefined && line(keySpan(name), " = "), inlineValue(child, room));
    for (const each of member) spans.push(each);
    room -= plainText(member).length + separator.length;
  }
  return line(open, spans, close);
}

/** A path for a column or a heading, with the place inside its JSON if there is one. */
export function pathLabel(path: Path, inner?: Path): Line {
  return line(
    path.length > 0 ? formatPath(path) : dim("(whole object)"),
    inner && line(dim(" in JSON "), formatPath(inner)),
  );
}
