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
  help: "tells core that the object does not exist. It acts on reads, or on applies if the filter rules out reads, as `step:create` does",
  parse: (argument) => {
    if (argument !== "") throw new TfwireError("nothing may follow vanish");
    return { label: "vanish", chooseMethods, falsifiesState: () => true, response: (call) => call.vanish() };
  },
};
