import { TfwireError } from "../errors.js";
import { namesOf } from "../protocol/methods.js";
import { stepName } from "../values/path.js";
import { childrenOf, type Value } from "../values/value.js";
import type { Recording } from "./recording.js";
import { type Call, durationOf } from "./records.js";

export type Filter = (call: Call, recording: Recording) => boolean;

interface FilterField {
  readonly example: string;
  readonly help: string;
  readonly compile: (operator: string, operand: string) => Filter;
}

/** `:` finds a part, in any case. `=` and patterns with `*` must match the whole. Commas give alternatives. */
function textTest(operator: string, operand: string): (text: string) => boolean {
  if (operator !== ":" && operator !== "=")
    throw new TfwireError(`${operator} compares numbers, and this field is text`, "Use : or =.");
  const patterns = operand.split(",").map((alternative) => {
    const source = alternative.replace(/[\\^$.+?()[\]{}|]/g, "\\$&").replace(/\*+/g, ".*");
    return operator === "=" || alternative.includes("*") ? `^${source}$` : source;
  });
  const pattern = new RegExp(patterns.join("|"), "is");
  return (text) => pattern.test(text);
}

function textField(example: string, help: string, read: (call: Call) => (string | null)[]): FilterField {
  const compile = (operator: string, operand: string): Filter => {
    const test = textTest(operator, operand);
    return (call) => read(call).some((text) => text !== null && test(text));
  };
  return { example, help, compile };
}

const COMPARISONS: Readonly<Record<string, (a: number, b: number) => boolean>> = {
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
};

function numberField(
  example: string,
  help: string,
  units: Readonly<Record<string, number>>,
  read: (call: Call) => number | null,
): FilterField {
  const compile = (operator: string, operand: string): Filter => {
    const [, digits, unit = ""] = /^(\d+(?:\.\d+)?)([a-z]*)$/i.exec(operand) ?? [];
    const scale = unit === "" ? 1 : units[unit.toLowerCase()];
    if (!digits || typeof scale !== "number")
      throw new TfwireError(`${JSON.stringify(operand)} is not an amount`, `Write it like ${example}.`);
    const compare = COMPARISONS[operator] ?? ((a: number, b: number): boolean => a === b);
    return (call) => {
      const amount = read(call);
      return amount !== null && compare(amount, Number(digits) * scale);
    };
  };
  return { example, help, compile };
}

function holdsText(value: Value, test: (text: string) => boolean): boolean {
  if (value.kind === "packed") return holdsText(value.content, test);
  if ("value" in value) return test(String(value.value));
  return childrenOf(value).some(([step, child]) => test(stepName(step) ?? "") || holdsText(child, test));
}

function containsText(_operator: string, operand: string): Filter {
  const test = (text: string): boolean => text.toLowerCase().includes(operand.toLowerCase());
  return (call, recording) => {
    if ([...namesOf(call.method), call.typeName, call.address ?? "", call.statusMessage].some(test)) return true;
    // A schema mentions nearly every word.
    if (call.method.role === "schema") return false;
    const { request, response } = recording.decode(call);
    return [...request, ...response].some((message) => holdsText(message, test));
  };
}

function isError({ status, failed, method }: Call): boolean {
  return failed || (status !== "OK" && status !== "PENDING" && method.role !== "plumbing");
}

/** The filter language. It drives the parser, `--help` and the docs. */
export const FILTER_FIELDS: ReadonlyMap<string, FilterField> = new Map([
  ["method", textField("method:plan,apply", "the method, by either protocol's name", (call) => namesOf(call.method))],
  ["type", textField("type:random_*", "the resource type, action or function", (call) => [call.typeName])],
  ["address", textField("address:module.db", "the resource's address", (call) => [call.address])],
  ["provider", textField("provider:random", "the provider's address", (call) => [call.provider])],
  [
    "status",
    textField("status:error", "the gRPC status; `error` is any failure, error diagnostics included", (call) => [
      call.status,
      isError(call) ? "error" : null,
    ]),
  ],
  ["finding", textField("finding:tolerated", "the severity of the call's worst finding", (call) => [call.severity])],
  ["duration", numberField("duration>100ms", "time taken, in ms, s or m", { ms: 1, s: 1000, m: 60_000 }, durationOf)],
  [
    "size",
    numberField(
      "size>1mb",
      "bytes both ways, in b, kb or mb",
      { b: 1, kb: 1024, mb: 1024 ** 2 },
      (call) => call.requestBytes + call.responseBytes,
    ),
  ],
  ["launch", numberField("launch=3", "the launch's id", {}, (call) => call.launch)],
  [
    "text",
    {
      example: 'text:"two words"',
      help: "any name, key or shown value; a bare word does the same",
      compile: containsText,
    },
  ],
]);

const NEGATION = /^[!-](?=.)/;

/** Splits typed text into terms. Double quotes keep spaces. */
function splitTerms(text: string): string[] {
  return text.match(/(?:"[^"]*"?|[^\s"])+/g) ?? [];
}

function compileTerm(term: string): { filter: Filter; isSlow: boolean } {
  const [, name, operator = ":", operand = term] = /^([a-z]+)(?::(?=[<>]))?(>=|<=|!=|[:=<>])(.*)$/is.exec(term) ?? [];
  const field = FILTER_FIELDS.get(name?.toLowerCase() ?? "text");
  if (!field) {
    const fields = [...FILTER_FIELDS.keys()].join(", ");
    throw new TfwireError(
      `there is no filter field ${JSON.stringify(name)}`,
      `Use one of ${fields}, or search with text:${term}.`,
    );
  }
  const text = operand.replace(/^"(.*?)"?$/s, "$1");
  if (text === "") throw new TfwireError(`the filter ${term} lacks a value`, `Write it like ${field.example}.`);
  const filter = field.compile(operator === "!=" ? "=" : operator, text);
  return { filter: operator === "!=" ? negate(filter) : filter, isSlow: field.compile === containsText };
}

function negate(filter: Filter): Filter {
  return (call, recording) => !filter(call, recording);
}

/** A call must match every term. `!`, `-` or `not` before a term negates it. */
export function parseFilter(text: string): Filter {
  const terms = splitTerms(text.replace(/(^|\s)not\s+/gi, "$1!")).map((term) => {
    const compiled = compileTerm(term.replace(NEGATION, ""));
    return NEGATION.test(term) ? { ...compiled, filter: negate(compiled.filter) } : compiled;
  });
  // Text search decodes the call, so it goes last.
  terms.sort((a, b) => Number(a.isSlow) - Number(b.isSlow));
  return (call, recording) => terms.every(({ filter }) => filter(call, recording));
}
