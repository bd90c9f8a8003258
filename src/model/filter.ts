/** The fields that calls can be filtered by. filter-syntax.ts has the syntax. */
import { TfwireError } from "../errors.js";
import { namesOf } from "../protocol/methods.js";
import { stepName } from "../values/path.js";
import { childrenOf, type Value } from "../values/value.js";
import { compileTextPattern, foldCase, parseTerms, type Term, unquote } from "./filter-syntax.js";
import type { Recording } from "./recording.js";
import { type Call, durationOf } from "./records.js";
import { addressText, bestAddress } from "./subject.js";
import { namesOfTest } from "./tests.js";

export type Filter = (call: Call, recording: Recording) => boolean;

interface FilterField {
  readonly example: string;
  readonly help: string;
  /** Whether the filter has to decode the call, which is slow. */
  readonly decodesCall?: boolean;
  /** `operand` still has its quotes. */
  readonly compile: (operator: string, operand: string) => Filter;
}

/** A field that matches if any of the texts that `read` returns does. `:` finds a part, and `=` matches the whole. */
function textField(example: string, help: string, read: (call: Call) => (string | null)[]): FilterField {
  const compile = (operator: string, operand: string): Filter => {
    if (operator !== ":" && operator !== "=") {
      throw new TfwireError(`${operator} compares numbers, and this field is text`, "Use : or =.");
    }
    const matches = compileTextPattern(operand, operator === "=" ? "whole" : "part");
    return (call) => read(call).some((text) => text !== null && matches(text));
  };
  return { example, help, compile };
}

function compare(amount: number, operator: string, limit: number): boolean {
  switch (operator) {
    case ">":
      return amount > limit;
    case ">=":
      return amount >= limit;
    case "<":
      return amount < limit;
    case "<=":
      return amount <= limit;
    default:
      return amount === limit;
  }
}

/** `units` gives the factor that converts each unit to the one that `read` returns. */
function numberField(
  example: string,
  help: string,
  units: Readonly<Record<string, number>>,
  read: (call: Call) => number | null,
): FilterField {
  const compile = (operator: string, operand: string): Filter => {
    const text = unquote(operand);
    const [, digits, unit = ""] = /^(\d+(?:\.\d+)?)([a-z]*)$/i.exec(text) ?? [];
    const factor = unit === "" ? 1 : units[unit.toLowerCase()];
    if (!digits || typeof factor !== "number") {
      throw new TfwireError(`${JSON.stringify(text)} is not an amount`, `Write it like ${example}.`);
    }
    const limit = Number(digits) * factor;
    return (call) => {
      const amount = read(call);
      return amount !== null && compare(amount, operator, limit);
    };
  };
  return { example, help, compile };
}

/** Whether any key or leaf of a value passes the test. */
function hasMatchingText(value: Value, matches: (text: string) => boolean): boolean {
  if (value.kind === "packed") return hasMatchingText(value.content, matches);
  if ("value" in value) return matches(String(value.value));
  return childrenOf(value).some(([step, child]) => matches(stepName(step) ?? "") || hasMatchingText(child, matches));
}

function compileTextSearch(_operator: string, operand: string): Filter {
  const wanted = foldCase(unquote(operand));
  const matches = (text: string): boolean => foldCase(text).includes(wanted);
  return (call, recording) => {
    const summary = [...namesOf(call.method), call.typeName, bestAddress(call) ?? "", call.statusMessage];
    if (summary.some(matches)) return true;
    // Schemas are not searched, because their descriptions contain nearly every word.
    if (call.method.role === "schema") return false;
    const { request, response } = recording.decode(call);
    return [...request, ...response].some((message) => hasMatchingText(message, matches));
  };
}

/** The gRPC status, and also `error` for any failure. It is normal for go-plugin's own calls to be cut off. */
function statusNames({ status, failed, method }: Call): string[] {
  const hasErrorStatus = status !== "OK" && status !== "PENDING" && method.role !== "plumbing";
  return failed || hasErrorStatus ? [status, "error"] : [status];
}

/** A likely address can be given as it is shown, with its `?`. */
function addressNames(call: Call): (string | null)[] {
  return [call.address, call.likelyAddress, addressText(call) ?? null];
}

function testNames({ test }: Call): string[] {
  return test ? namesOfTest(test) : [];
}

function sizeInBytes(call: Call): number {
  return call.requestBytes + call.responseBytes;
}

const MS_PER_UNIT = { ms: 1, s: 1000, m: 60_000 };
const BYTES_PER_UNIT = { b: 1, kb: 1024, mb: 1024 ** 2 };

/** Every field, by name. The parser, `--help` and the docs all read this table. */
export const FILTER_FIELDS: ReadonlyMap<string, FilterField> = new Map([
  ["method", textField("method:plan,apply", "the method, by either protocol's name", (call) => namesOf(call.method))],
  ["type", textField("type:random_*", "the resource type, action or function", (call) => [call.typeName])],
  ["address", textField("address:module.db", "the resource's address, certain or likely", addressNames)],
  [
    "test",
    textField("test:TestAccThing/2", "the test or test file, or NAME/STEP with its step or run block", testNames),
  ],
  ["provider", textField("provider:random", "the provider's address", (call) => [call.provider])],
  [
    "status",
    textField("status:error", "the gRPC status; `error` is any failure, error diagnostics included", statusNames),
  ],
  ["finding", textField("finding:tolerated", "the severity of the call's worst finding", (call) => [call.severity])],
  ["duration", numberField("duration>100ms", "time taken, in ms, s or m", MS_PER_UNIT, durationOf)],
  ["size", numberField("size>1mb", "bytes both ways, in b, kb or mb", BYTES_PER_UNIT, sizeInBytes)],
  ["launch", numberField("launch=3", "the launch's id", {}, (call) => call.launch)],
  [
    "text",
    {
      example: 'text:"two words"',
      help: "any name, key or shown value; a bare word does the same",
      decodesCall: true,
      compile: compileTextSearch,
    },
  ],
]);

function negate(filter: Filter): Filter {
  return (call, recording) => !filter(call, recording);
}

function compileTerm(term: Term): { filter: Filter; decodesCall: boolean } {
  const field = FILTER_FIELDS.get(term.field?.toLowerCase() ?? "text");
  if (!field) {
    const fieldNames = [...FILTER_FIELDS.keys()].join(", ");
    throw new TfwireError(
      `there is no filter field ${JSON.stringify(term.field)}`,
      `Use one of ${fieldNames}, or search with text:${term.source}.`,
    );
  }
  if (unquote(term.operand) === "") {
    throw new TfwireError(`the filter ${term.source} lacks a value`, `Write it like ${field.example}.`);
  }
  const comparison =
    term.operator === "!=" ? negate(field.compile("=", term.operand)) : field.compile(term.operator, term.operand);
  return { filter: term.isNegated ? negate(comparison) : comparison, decodesCall: field.decodesCall ?? false };
}

/** Compiles a filter. A call must match every one of its terms. */
export function parseFilter(text: string): Filter {
  const terms = parseTerms(text).map(compileTerm);
  // The quick terms go first, so that a call which they rule out is never decoded.
  terms.sort((a, b) => Number(a.decodesCall) - Number(b.decodesCall));
  return (call, recording) => terms.every(({ filter }) => filter(call, recording));
}
