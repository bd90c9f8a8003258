/**
 * Masked strings. A template lists the parts of such a string, so that it can be rebuilt from the text of its secrets.
 * A placeholder is what is shown in place of a secret.
 */
import { stepName } from "./path.js";
import { forEachLeaf, type Part, type StringValue, type Value } from "./value.js";

const PLACEHOLDER_START = "‹secret:";
const PLACEHOLDER = /‹secret:(\d{1,15})›/;
const REPLACEMENT_CHARACTER = "\uFFFD";

export function placeholder(id: number): string {
  return `${PLACEHOLDER_START}${id}›`;
}

export function hasPlaceholder(text: string): boolean {
  return text.includes(PLACEHOLDER_START);
}

/** The same text with another id in each placeholder. */
export function mapPlaceholders(text: string, change: (id: number) => number): string {
  if (!hasPlaceholder(text)) return text;
  const pieces = text.split(PLACEHOLDER);
  return pieces.map((piece, index) => (index % 2 === 1 ? placeholder(change(Number(piece))) : piece)).join("");
}

/** Whether a search for `text` in a masked string might match some part of a placeholder. */
export function mayMatchPlaceholder(text: string): boolean {
  const hasDelimiter = text.includes("‹") || text.includes("›");
  const fitsBetweenDelimiters = /^[secret]*:?\d*$/.test(text);
  return hasDelimiter || fitsBetweenDelimiters;
}

/** The ids of the secrets in a template, in order. */
export function secretsIn(parts: readonly Part[]): number[] {
  return parts.flatMap((part) => {
    if (typeof part === "string" || "bytes" in part) return [];
    return "secret" in part ? [part.secret] : secretsIn(part.of);
  });
}

/** The same template, with neighbouring literals joined and empty ones left out. */
export function joinLiterals<Other>(template: readonly (string | Other)[]): (string | Other)[] {
  const parts: (string | Other)[] = [];
  for (const part of template) {
    const previous = parts.at(-1);
    if (typeof part === "string" && typeof previous === "string") parts[parts.length - 1] = previous + part;
    else if (part !== "") parts.push(part);
  }
  return parts;
}

function showPart(part: Part): string {
  if (typeof part === "string") return part;
  if ("bytes" in part) return REPLACEMENT_CHARACTER;
  return secretsIn([part]).map(placeholder).join("");
}

/** The masked string of a template. An encoded part is shown as just the placeholders of the secrets in it. */
export function masked(template: readonly Part[]): StringValue {
  return { kind: "string", value: template.map(showPart).join(""), template };
}

/** The template of text that has placeholders but no template of its own, such as a masked map key. */
export function parsePlaceholders(text: string): Part[] {
  // Splitting puts each captured id between the pieces of literal text.
  const pieces = text.split(PLACEHOLDER);
  const parts = pieces.map((piece, index): Part => (index % 2 === 1 ? { secret: Number(piece) } : piece));
  return parts.filter((part) => part !== "");
}

export function secretsOfText(text: string | undefined): number[] {
  return text !== undefined && hasPlaceholder(text) ? secretsIn(parsePlaceholders(text)) : [];
}

function secretsOfLeaf(leaf: Value): number[] {
  switch (leaf.kind) {
    case "secret":
      return [leaf.id];
    case "undecodable":
      return secretsOfLeaf(leaf.data);
    case "unknown":
      return secretsOfText(leaf.refinements.prefix);
    case "string":
      return secretsIn(leaf.template ?? []);
    default:
      return [];
  }
}

/** The ids of the secrets in a value, once for each place. A secret in a key counts for each leaf below that key. */
export function secretsOfValue(value: Value): number[] {
  const ids: number[] = [];
  forEachLeaf(value, (leaf, path) => {
    for (const id of secretsOfLeaf(leaf)) ids.push(id);
    for (const step of path) {
      for (const id of secretsOfText(stepName(step))) ids.push(id);
    }
  });
  return ids;
}
