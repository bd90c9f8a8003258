import { unique } from "../collections.js";
import { explanationOf, TfwireError } from "../errors.js";
import type { Method } from "../protocol/methods.js";
import type { Side } from "../protocol/slots.js";
import { count } from "../render/units.js";
import { didYouMean } from "../values/suggestion.js";
import type { Action } from "./actions/action.js";
import { ACTIONS } from "./actions/index.js";
import type { EditableCall } from "./editable-call.js";
import { LiveFilter } from "./live-filter.js";
import { needsForce } from "./real-state.js";

/** All that comes before the first `=>` outside double quotes, and all that comes after it. */
const RULE = /^((?:"[^"]*"|[^"])*?)=>(.*)$/s;
const ACTION = /^(\S*)(.*)$/s;

const MAX_LISTED_METHODS = 3;

/** A filter, and what to do with the calls that it matches. */
export class Rule {
  private readonly matched = new WeakSet<EditableCall>();
  private readonly methods: readonly Method[];
  private matchCount = 0;
  private doneCount = 0;
  /** Why the action could not be done, without repeats. */
  private readonly failures = new Set<string>();

  /** `name` is the option as messages show it. */
  constructor(
    readonly name: string,
    private readonly filter: LiveFilter,
    private readonly action: Action,
  ) {
    const ofFilter = filter.methods;
    this.methods = action.chooseMethods?.(ofFilter) ?? ofFilter;
    if (this.methods.length > 0) return;
    const filtered = unique(ofFilter.map((method) => method.name));
    if (filtered.length === 0) throw new TfwireError("its filter matches no method that can be changed");
    const which = filtered.length > MAX_LISTED_METHODS ? "any method" : filtered.join(" or ");
    throw new TfwireError(`${action.label} is not possible for ${which}`, "`tfwire show ID` prints a call's fields.");
  }

  get hasMatched(): boolean {
    return this.matchCount > 0;
  }

  /** Whether the action was done to some call, and was refused for none. */
  get hasWorked(): boolean {
    return this.doneCount > 0 && this.failures.size === 0;
  }

  /** What became of the rule, as a message for the user. */
  get summary(): string {
    if (this.matchCount === 0) return `${this.name} matched no call`;
    const matched = `${this.name} matched ${count(this.matchCount, "call")}`;
    const undoneCount = this.matchCount - this.doneCount;
    if (undoneCount === 0) return matched;
    const reasons =
      this.failures.size > 0 ? [...this.failures].join(" ") : "The call had failed before this rule's turn.";
    return `${matched}, and left ${undoneCount} unchanged: ${reasons}`;
  }

  /** Throws if the rule could make a real state differ from reality. */
  requireSafe(): void {
    const unsafe = unique(this.methods.flatMap((method) => (this.action.falsifiesState?.(method) ? method.name : [])));
    if (unsafe.length === 0) return;
    const { message, hint } = needsForce(`${this.action.label} in ${unsafe.slice(0, MAX_LISTED_METHODS).join(" or ")}`);
    const hasSafeMethod = this.methods.some((method) => !this.action.falsifiesState?.(method));
    throw new TfwireError(message, hasSafeMethod ? `To change only plans, add method:plan. ${hint}` : hint);
  }

  /** Call this once for each call, as it arrives. */
  consider(call: EditableCall): void {
    if (!this.methods.some(({ kind }) => kind === call.method) || !this.filter.countAndMatch(call)) return;
    this.matched.add(call);
    this.matchCount++;
  }

  /** Whether `consider` has found that the call matches. */
  matches(call: EditableCall): boolean {
    return this.matched.has(call);
  }

  async act(side: Side, call: EditableCall): Promise<void> {
    const hook = this.action[side];
    if (!hook || !this.matches(call)) return;
    try {
      await hook(call);
      this.doneCount++;
    } catch (error) {
      if (!(error instanceof TfwireError)) throw error;
      this.failures.add(explanationOf(error));
    }
  }
}

/** Reads the text of an `--inject` option. */
export function parseRule(text: string): Rule {
  const [, filterText, actionText] = RULE.exec(text) ?? [];
  if (filterText === undefined || actionText === undefined) {
    throw new TfwireError("it lacks =>", "Write it like --inject 'type:random_pet step:create => error'.");
  }
  const [, actionName = "", argument = ""] = ACTION.exec(actionText.trim()) ?? [];
  const action = ACTIONS.get(actionName)?.parse(argument.trim());
  if (!action) {
    const usages = [...ACTIONS.values()].map(({ usage }) => usage).join(", ");
    throw new TfwireError(
      `there is no action ${JSON.stringify(actionName)}`,
      didYouMean(actionName, ACTIONS.keys()) ?? `Use one of ${usages}.`,
    );
  }
  return new Rule(`--inject '${filterText.trim()} => ${action.label}'`, new LiveFilter(filterText), action);
}
