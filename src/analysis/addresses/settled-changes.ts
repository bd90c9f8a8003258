/** The actions that core settled on in each plan walk of a session. They outrank what the provider planned. */
import { append } from "../../collections.js";
import { parseAddress } from "../../model/address.js";
import { type CoreFactOf, type CoreLog, factsOfKind } from "../../model/core-log.js";

export type SettledChange = CoreFactOf<"change">;

/** The changes of one plan walk. */
export interface WalkChanges {
  readonly startedAt: number;
  /** Core's name for the action, such as `NoOp` or `DeleteThenCreate`, by the address of the instance. */
  readonly actions: Map<string, string>;
  /** Those that are not `NoOp`, by the address of the block. */
  readonly pending: Map<string | undefined, SettledChange[]>;
}

export function isReplacement(action: string | undefined): boolean {
  return action === "DeleteThenCreate" || action === "CreateThenDelete" || action === "CreateThenForget";
}

/** In order of time. */
export function changesByWalk(log: CoreLog | undefined): WalkChanges[] {
  const walks: WalkChanges[] = [];
  for (const fact of factsOfKind(log, "walk", "change")) {
    const walk = walks.at(-1);
    if (fact.kind === "walk") {
      if (fact.walk === "plan") walks.push({ startedAt: fact.at, actions: new Map(), pending: new Map() });
    } else if (walk && !walk.actions.has(fact.address)) {
      walk.actions.set(fact.address, fact.action);
      if (fact.action !== "NoOp") append(walk.pending, parseAddress(fact.address)?.block, fact);
    }
  }
  return walks;
}
