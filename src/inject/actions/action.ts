import type { Method } from "../../protocol/methods.js";
import type { Addon } from "../addon-api.js";

/** What follows `=>` in an `--inject` rule. Its hooks get only the calls that the rule's filter matches. */
export interface Action extends Pick<Addon, "request" | "response"> {
  /** The action as messages show it. It has no value in it, since that may be a secret. */
  readonly label: string;
  /** Which of the filter's methods it acts on. Calls of the others neither match nor count for `nth`. The default is all. */
  chooseMethods?(ofFilter: readonly Method[]): Method[];
  /** Whether doing this to a call of the method would make a real state differ from reality. */
  falsifiesState?(method: Method): boolean;
}

export interface ActionDefinition {
  /** Such as `delay TIME`. */
  readonly usage: string;
  readonly help: string;
  /** `argument` is what follows the action's name, without white space around it. Throws if that is malformed. */
  parse(argument: string): Action;
}
