import { TfwireError } from "../../errors.js";
import type { Method } from "../../protocol/methods.js";
import { canVanish } from "../editable-call.js";
import type { ActionDefinition } from "./action.js";

/** An object that vanishes in a read is created again, and that create must not vanish too. */
function chooseMethods(ofFilter: readonly Method[]): Method[] {
  const reads = ofFilter.filter(({ kind }) => kind === "ReadResource");
  return reads.length > 0 ? reads : ofFilter.filter(canVanish);
}

export const vanish: ActionDefinition = {
  usage: "vanish",
  help: "has a read answer that the object does not exist. With a filter that rules out reads, such as `step:create`, an apply does",
  parse: (argument) => {
    if (argument !== "") throw new TfwireError("nothing may follow vanish");
    return { label: "vanish", chooseMethods, falsifiesState: () => true, response: (call) => call.vanish() };
  },
};
