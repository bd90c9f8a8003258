import { TfwireError } from "../errors.js";

/** Some element of a set, which has no address. In a pattern, any element or key. */
export const ELEMENT: { readonly element: true } = { element: true };

/** An attribute name, a list index, a map key or a set element. */
export type Step = string | number | { readonly key: string } | typeof ELEMENT;
export type Path = readonly Step[];

const IDENTIFIER = /^[A-Za-z_][\w-]*$/;

export function isIdentifier(text: string): boolean {
  return IDENTIFIER.test(text);
}

/** The attribute name or map key of a step. */
export function stepName(step: Step): string | undefined {
  return typeof step === "string" ? step : typeof step === "object" && "key" in step ? step.key : undefined;
}

export function isElement(step: Step): boolean {
  return typeof step === "object" && "element" in step;
}

function formatStep(step: Step): string {
  if (typeof step === "number") return `[${step}]`;
  if (typeof step === "string" && isIdentifier(step)) return `.${step}`;
  return isElement(step) ? "[*]" : `[${JSON.stringify(stepName(step))}]`;
}

/** A path as core writes it, such as `.tags["team"]`. The root is the empty string. */
export function formatPath(path: Path): string {
  return path.map(formatStep).join("");
}

/** The inverse of `formatPath`. The leading dot may be left out. */
export function parsePath(text: string): Path {
  const source = /^[A-Za-z_]/.test(text) ? `.${text}` : text;
  const pattern =
    /\.([A-Za-z_][\w-]*)|\[(-?\d{1,15})\]|\[("(?:[^"\\\p{Cc}]|[\x7f-\x9f]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*")\]|\[\*\]/uy;
  const path: Step[] = [];
  while (pattern.lastIndex < source.length) {
    const match = pattern.exec(source);
    if (!match) {
      throw new TfwireError(`${JSON.stringify(text)} is not an attribute path`, 'Write it like .rule[0].tags["team"].');
    }
    const [, name, index, key] = match;
    path.push(name ?? (index ? Number(index) : key ? { key: String(JSON.parse(key)) } : ELEMENT));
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

/** The part of a path that can be addressed: all of it, or up to its first set. */
export function addressable(path: Path): Path {
  const at = path.findIndex(isElement);
  return at < 0 ? path : path.slice(0, at);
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

/** Far above any real schema, and far below the depth at which recursion exhausts the stack. */
export const MAX_DEPTH = 200;

export function checkDepth(path: Path): void {
  if (path.length > MAX_DEPTH) throw new ValueError(path.slice(0, 3), `nested more than ${MAX_DEPTH} levels deep`);
}
