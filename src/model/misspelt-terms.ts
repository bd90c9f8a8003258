/** Finds what a user may have meant by a filter that matches no call. */
import { unique } from "../collections.js";
import { namesOf, wordsOfName } from "../protocol/methods.js";
import { meantName } from "../values/suggestion.js";
import { compileTextPattern, parseAlternatives, splitOutsideQuotes, type Term } from "./filter-syntax.js";
import type { Call } from "./records.js";
import { namesInAddress } from "./selection.js";
import { bestAddress } from "./subject.js";

/** For each field that takes a name, the names by which a user would ask for a call. */
const NAMES_BY_FIELD: ReadonlyMap<string, (call: Call) => string[]> = new Map([
  ["type", ({ typeName }: Call) => [typeName]],
  ["address", (call: Call) => namesInAddress(bestAddress(call) ?? "")],
  ["method", ({ method }: Call) => [...namesOf(method), ...wordsOfName(method.name)]],
  ["provider", ({ provider }: Call) => provider.split("/").map((_, index, parts) => parts.slice(index).join("/"))],
]);

/** The term with each name that no call has replaced by the nearest. Undefined if that changes nothing. */
function corrected({ field = "", operator, operand, isNegated }: Term, calls: readonly Call[]): string | undefined {
  const namesOfCall = NAMES_BY_FIELD.get(field.toLowerCase());
  if (!namesOfCall || isNegated || operator === "!=" || operand.includes("*")) return undefined;
  const names = unique(calls.flatMap(namesOfCall)).filter((name) => name !== "");
  const alternatives = splitOutsideQuotes(operand, ",").map((word) => {
    const isKnown = names.some(compileTextPattern(word, operator === "=" ? "whole" : "part"));
    return isKnown ? word : (meantName(word, names) ?? word);
  });
  const meant = alternatives.join(",");
  return meant === operand ? undefined : `${field}${operator}${meant}`;
}

/** The corrections for the terms of a filter that name a type, address, method or provider which no call has. */
export function correctedTerms(filter: string, calls: readonly Call[]): string[] {
  return parseAlternatives(filter)
    .flat()
    .flatMap((term) => corrected(term, calls) ?? []);
}
