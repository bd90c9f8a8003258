/** Filters for calls that have only just arrived. They have the syntax of `tfwire calls`, with `nth` and fewer fields. */
import { TfwireError } from "../errors.js";
import { compileTerm, compileTerms, FILTER_FIELDS, type Filter, fieldNameOf, numberField } from "../model/filter.js";
import { parseAlternatives, type Term } from "../model/filter-syntax.js";
import type { StoryStep } from "../model/findings.js";
import { type Call, type DecodedCall, unrecordedCall } from "../model/records.js";
import { METHODS, type Method } from "../protocol/methods.js";
import { NO_SCHEMA } from "../protocol/schema.js";
import { canBeHeld } from "../proxy/held-call.js";
import { possibleSteps } from "./step.js";

/** The terms of these fields depend on nothing but the method and the step. */
const METHOD_FIELDS = ["method", "step"];
const LIVE_FIELDS = [...METHOD_FIELDS, "type", "provider", "text", "nth"];

const PLAN_STEPS: readonly StoryStep[] = ["plan", "re-plan", "replacement plan"];

const HINTS: Readonly<Record<string, string>> = {
  address: "No call holds an address. Choose the resource by type:, by a value with text:, or with nth=.",
};

/** What a filter needs to know of a call. */
export interface FilteredCall {
  readonly provider: string;
  readonly context: DecodedCall["context"];
  readonly step: StoryStep | null;
  readonly decoded: DecodedCall;
}

function callOfMethod(method: Method, step: StoryStep | null): Call {
  return { ...unrecordedCall("", { method, schemas: NO_SCHEMA, typeName: "" }), step };
}

/** For terms that never decode their call. */
const NO_RECORDING: Parameters<Filter>[1] = {
  decode: () => {
    throw new Error("a term about the method tried to decode a call");
  },
};

function refuseIfUnknowable(term: Term): void {
  const name = fieldNameOf(term);
  if (FILTER_FIELDS.has(name) && !LIVE_FIELDS.includes(name)) {
    const hint = HINTS[name] ?? `Use ${LIVE_FIELDS.join(", ")}.`;
    throw new TfwireError(`${term.source} cannot be known while a call is on its way`, hint);
  }
  if (name !== "step") return;
  const filter = compileTerm(term);
  const plan = METHODS.find(({ kind }) => kind === "PlanResourceChange") as Method;
  const answers = new Set(PLAN_STEPS.map((step) => filter(callOfMethod(plan, step), NO_RECORDING)));
  if (answers.size > 1) {
    throw new TfwireError(
      `${term.source} cannot be known while a call is on its way, since a plan and its re-plan look alike`,
      "Use step:plan for both, and nth= to choose one.",
    );
  }
}

/** The terms on one side of any `or`. Each side counts its own calls for `nth`. */
class Alternative {
  private readonly filter: Filter;
  private readonly methodFilter: Filter;
  private readonly nthFilters: readonly Filter[];
  private matchCount = 0;

  constructor(terms: readonly Term[]) {
    for (const term of terms) refuseIfUnknowable(term);
    const nth = numberField("nth=2", "", {}, () => this.matchCount);
    this.nthFilters = terms.filter((term) => fieldNameOf(term) === "nth").map((term) => compileTerm(term, nth));
    this.filter = compileTerms(terms.filter((term) => fieldNameOf(term) !== "nth"));
    this.methodFilter = compileTerms(terms.filter((term) => METHOD_FIELDS.includes(fieldNameOf(term))));
  }

  mayMatch(method: Method): boolean {
    return possibleSteps(method).some((step) => this.methodFilter(callOfMethod(method, step), NO_RECORDING));
  }

  countAndMatch(live: FilteredCall): boolean {
    const call = { ...unrecordedCall(live.provider, live.context), step: live.step };
    const recording = { decode: () => live.decoded };
    if (!this.filter(call, recording)) return false;
    this.matchCount++;
    return this.nthFilters.every((filter) => filter(call, recording));
  }
}

export class LiveFilter {
  private readonly alternatives: readonly Alternative[];

  /** It throws if the text is no filter, or has a term that is known only later. */
  constructor(text: string) {
    this.alternatives = parseAlternatives(text).map((terms) => new Alternative(terms));
  }

  /** The methods of which some call could match. */
  get methods(): Method[] {
    return METHODS.filter((method) => canBeHeld(method) && this.alternatives.some((each) => each.mayMatch(method)));
  }

  /** Give it each call once, in order of arrival, since it counts them. */
  countAndMatch(call: FilteredCall): boolean {
    return this.alternatives.map((each) => each.countAndMatch(call)).includes(true);
  }
}
