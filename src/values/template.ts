import { stepName } from "./path.js";
import { forEachLeaf, type Part, type StringValue, type Value } from "./value.js";

export function placeholder(id: number): string {
  return `‹secret:${id}›`;
}

/** The ids of the secrets in a template, in order. */
export function secretsIn(parts: readonly Part[]): number[] {
  return parts.flatMap((part) =>
    typeof part === "string" || "bytes" in part ? [] : "secret" in part ? [part.secret] : secretsIn(part.of),
  );
}

/** A masked string. Each secret, and each encoded stretch that holds any, reads as placeholders. */
export function masked(template: readonly Part[]): StringValue {
  const shown = template.map((part) =>
    typeof part === "string" ? part : "bytes" in part ? "\uFFFD" : secretsIn([part]).map(placeholder).join(""),
  );
  return { kind: "string", value: shown.join(""), template };
}

/** The template of a string that has placeholders and no encodings, such as a masked map key. */
export function parsePlaceholders(text: string): Part[] {
  const pieces = text.split(/‹secret:(\d{1,15})›/);
  return pieces
    .map((piece, index): Part => (index % 2 ? { secret: Number(piece) } : piece))
    .filter((part) => part !== "");
}

function secretsOfLeaf(leaf: Value): number[] {
  if (leaf.kind === "secret") return [leaf.id];
  if (leaf.kind === "undecodable") return secretsOfLeaf(leaf.data);
  if (leaf.kind === "unknown") return secretsIn(parsePlaceholders(leaf.refinements.prefix ?? ""));
  return leaf.kind === "string" ? secretsIn(leaf.template ?? []) : [];
}

/** The secrets in a value, in its keys too, once for each place. */
export function secretsOfValue(value: Value): number[] {
  const ids: number[] = [];
  forEachLeaf(value, (leaf, path) => {
    ids.push(...secretsOfLeaf(leaf));
    for (const step of path)
      if (stepName(step)?.includes("‹")) ids.push(...secretsIn(parsePlaceholders(stepName(step) ?? "")));
  });
  return ids;
}
