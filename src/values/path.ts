import { TfwireError } from "../errors.js";

/**
 * The step to an element of a set, which has no index or key. It is written `[*]`. In a pattern, it matches any step.
 */
export const ELEMENT: { readonly element: true } = { element: true };

/** An attribute name, a list index, a map key or a set element. */
export type Step = string | number | { readonly key: string } | typeof ELEMENT;
export type Path = readonly Step[];

const IDENTIFIER = /^[A-Za-z_][\w-]*$/;

/** Whether a name can be written after a dot, without quotes. */
export function isIdentifier(text: string): boolean {
  return IDENTIFIER.test(text);
}

/** The attribute name or map key of a step. */
export function stepName(step: Step): string | undefined {
  if (typeof step === "string") return step;
  return typeof step === "object" && "key" in step ? step.key : undefined;
}

/** Whether a step is `ELEMENT`, or a copy of it that was read back from JSON. */
export function isElement(step: Step): boolean {
  return typeof step === "object" && "element" in step;
}

function formatStep(step: Step): string {
  if (typeof step === "number") return `[${step}]`;
  if (typeof step === "string" && isIdentifier(step)) return `.${step}`;
  return isElement(step) ? "[*]" : `[${JSON.stringify(stepName(step))}]`;
}

/** A path as core's `FormatCtyPath` writes it, such as `.tags["team"]`. The root is the empty string. */
export function formatPath(path: Path): string {
  return path.map(formatStep).join("");
}

/** One step: `.name`, `[0]`, `["key"]` with a valid JSON string, or `[*]`. */
const STEP =
  /\.([A-Za-z_][\w-]*)|\[(-?\d{1,15})\]|\[("(?:[^"\\\p{Cc}]|[\x7f-\x9f]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*")\]|\[\*\]/guy;

function stepFromMatch([, name, index, quotedKey]: RegExpMatchArray): Step {
  if (name !== undefined) return name;
  if (index !== undefined) return Number(index);
  if (quotedKey !== undefined) return { key: String(JSON.parse(quotedKey)) };
  return ELEMENT;
}

/** The inverse of `formatPath`. The leading dot may be left out. */
export function parsePath(text: string): Path {
  const source = /^[A-Za-z_]/.test(text) ? `.${text}` : text;
  const path: Step[] = [];
  let parsedLength = 0;
  for (const match of source.matchAll(STEP)) {
    path.push(stepFromMatch(match));
    parsedLength += match[0].length;
  }
  if (parsedLength < source.length) {
    throw new TfwireError(`${JSON.stringify(text)} is not an attribute path`, 'Write it like .rule[0].tags["team"].');
  }
  return path;
}

function stepMatches(pattern: Step, step: Step): boolean {
  if (isElement(pattern)) return true;
  return typeof pattern === "number" ? pattern === step : stepName(pattern) === stepName(step);
}

/** Whether `path` is at or below `prefix`, in which `[*]` stands for any step. */
export function isWithin(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((step, at) => stepMatches(step, path[at] as Step));
}

/** A path as text with only its attribute names, so that it is the same for all elements of a collection. */
export function formatAttributeNames(path: Path): string {
  return formatPath(path.filter((step) => typeof step === "string"));
}

/** The part of a path that `valueAt` can follow: all of it, or the steps up to its first set. */
export function truncateAtSet(path: Path): Path {
  const firstElement = path.findIndex(isElement);
  return firstElement < 0 ? path : path.slice(0, firstElement);
}

/** A value that does not fit its type or encoding. The reason never quotes data, which may be secret. */
export class ValueError extends TfwireError {
  constructor(
    readonly path: Path,
    readonly reason: string,
  ) {
    super(path.length > 0 ? `${formatPath(path)}: ${reason}` : reason);
  }
}

/**
 * How deeply a value may nest. This is far above any real schema, and far below the depth at which recursion exhausts
 * the stack.
 */
export const MAX_DEPTH = 200;

/** Throws if a path is longer than `MAX_DEPTH`. The error names only its first steps. */
export function checkDepth(path: Path): void {
  if (path.length > MAX_DEPTH) throw new ValueError(path.slice(0, 3), `nested more than ${MAX_DEPTH} levels deep`);
}
