/** The fields that calls can be filtered by. filter-syntax.ts has the syntax. */
import { unique } from "../collections.js";
import { TfwireError } from "../errors.js";
import { METHODS, namesOf } from "../protocol/methods.js";
import { DROPPED, PENDING, STATUSES } from "../protocol/status.js";
import { stepName } from "../values/path.js";
import { didYouMean } from "../values/suggestion.js";
import { childrenOf, type Value } from "../values/value.js";
import {
  compileTextPattern,
  foldCase,
  parseAlternatives,
  splitOutsideQuotes,
  type Term,
  unquote,
} from "./filter-syntax.js";
import { SEVERITIES, STORY_STEPS } from "./findings.js";
import { INJECTION_KINDS } from "./injection.js";
import type { Recording } from "./recording.js";
import { type Call, durationOf } from "./records.js";
import { addressText, bestAddress } from "./subject.js";
import { namesOfTest } from "./tests.js";

export type Filter = (call: Call, recording: Pick<Recording, "decode">) => boolean;

interface FilterField {
  readonly example: string;
  readonly help: string;
  /** Whether the filter has to decode the call, which is slow. */
  readonly decodesCall?: boolean;
  /** The values to offer when a term is completed. */
  readonly choices?: readonly string[];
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

/** A text field with a fixed set of values. An alternative that could match none of them is an error. */
function choiceField(
  example: string,
  help: string,
  choices: readonly string[],
  read: (call: Call) => (string | null)[],
): FilterField {
  const field = textField(example, help, read);
  const compile = (operator: string, operand: string): Filter => {
    const filter = field.compile(operator, operand);
    for (const alternative of splitOutsideQuotes(operand, ",")) {
      if (choices.some(compileTextPattern(alternative, operator === "=" ? "whole" : "part"))) continue;
      const name = example.slice(0, example.indexOf(":"));
      const hint = didYouMean(unquote(alternative), choices) ?? `Use one of ${choices.join(", ")}.`;
      throw new TfwireError(`no call can have the ${name} ${JSON.stringify(unquote(alternative))}`, hint);
    }
    return filter;
  };
  return { ...field, choices, compile };
}

/** Parts of method names, which are quicker to type. */
const SHORT_METHOD_NAMES = ["plan", "apply", "read", "validate", "configure", "import", "upgrade", "move", "schema"];

/** A provider may have methods that tfwire does not know. So only a near miss of a known name is an error. */
function methodField(): FilterField {
  const field = textField("method:plan,apply", "the method, by either protocol's name", (call) => namesOf(call.method));
  const choices = unique([...SHORT_METHOD_NAMES, ...METHODS.flatMap(namesOf)]);
  const compile = (operator: string, operand: string): Filter => {
    for (const alternative of splitOutsideQuotes(operand, ",")) {
      const isKnown = choices.some(compileTextPattern(alternative, "part"));
      const hint = isKnown ? undefined : didYouMean(unquote(alternative), choices);
      if (hint) throw new TfwireError(`no method is named like ${alternative}`, hint);
    }
    return field.compile(operator, operand);
  };
  return { ...field, choices, compile };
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
export function numberField(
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

function injectionKinds({ injections = [] }: Call): string[] {
  return injections.map(({ kind }) => kind);
}

function sizeInBytes(call: Call): number {
  return call.requestBytes + call.responseBytes;
}

const MS_PER_UNIT = { ms: 1, s: 1000, m: 60_000 };
const BYTES_PER_UNIT = { b: 1, kb: 1024, mb: 1024 ** 2 };

/** Every field, by name. The parser, `--help` and the docs all read this table. */
export const FILTER_FIELDS: ReadonlyMap<string, FilterField> = new Map([
  ["method", methodField()],
  ["type", textField("type:random_*", "the resource type, action or function", (call) => [call.typeName])],
  ["address", textField("address:module.db", "the resource's address, certain or likely", addressNames)],
  [
    "test",
    textField("test:TestAccThing/2", "the test or test file, or NAME/STEP with its step or run block", testNames),
  ],
  ["provider", textField("provider:random", "the provider's address", (call) => [call.provider])],
  [
    "step",
    choiceField(
      "step:create",
      "what the call does for its resource: `re-plan`, `update`, `delete` and so on",
      STORY_STEPS,
      (call) => [call.step],
    ),
  ],
  [
    "status",
    choiceField(
      "status:error",
      "the gRPC status; `error` is any failure, error diagnostics included",
      ["error", ...[PENDING, ...STATUSES, DROPPED].map((status) => status.toLowerCase())],
      statusNames,
    ),
  ],
  [
    "finding",
    choiceField("finding:tolerated", "the severity of the call's worst finding", SEVERITIES, (call) => [call.severity]),
  ],
  [
    "injected",
    choiceField("injected:*", "what tfwire did to the call: `error`, `set` and so on", INJECTION_KINDS, injectionKinds),
  ],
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

/** The name of a term's field. A bare word searches the text. */
export function fieldNameOf(term: Term): string {
  return term.field?.toLowerCase() ?? "text";
}

function noSuchField(term: Term): TfwireError {
  if (fieldNameOf(term) === "nth") {
    return new TfwireError("nth counts calls as they arrive", "It is only for --inject and --break.");
  }
  const question = didYouMean(fieldNameOf(term), FILTER_FIELDS.keys());
  const fields = question ? `${question} Or` : `Use one of ${[...FILTER_FIELDS.keys()].join(", ")}, or`;
  return new TfwireError(
    `there is no filter field ${JSON.stringify(term.field)}`,
    `${fields} search with text:${term.source}.`,
  );
}

export function compileTerm(term: Term, field = FILTER_FIELDS.get(fieldNameOf(term))): Filter {
  if (!field) throw noSuchField(term);
  if (unquote(term.operand) === "") {
    throw new TfwireError(`the filter ${term.source} lacks a value`, `Write it like ${field.example}.`);
  }
  const comparison =
    term.operator === "!=" ? negate(field.compile("=", term.operand)) : field.compile(term.operator, term.operand);
  return term.isNegated ? negate(comparison) : comparison;
}

/** A filter that a call passes if it matches every term. */
export function compileTerms(terms: readonly Term[]): Filter {
  const isSlow = (term: Term): number => Number(FILTER_FIELDS.get(fieldNameOf(term))?.decodesCall ?? false);
  // The quick terms go first, so that a call which they rule out is never decoded.
  const filters = terms.toSorted((a, b) => isSlow(a) - isSlow(b)).map((term) => compileTerm(term));
  return (call, recording) => filters.every((filter) => filter(call, recording));
}

/** Compiles a filter. A call must match every term on one side of any `or`. */
export function parseFilter(text: string): Filter {
  const alternatives = parseAlternatives(text).map(compileTerms);
  return (call, recording) => alternatives.some((filter) => filter(call, recording));
}
