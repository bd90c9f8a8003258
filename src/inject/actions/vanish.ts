import { TfwireError } from "../../errors.js";
import { canVanish } from "../editable-call.js";
import type { ActionDefinition } from "./action.js";

export const vanish: ActionDefinition = {
  usage: "vanish",
  help: "has a read, or an apply, answer that the object does not exist",
  parse: (argument) => {
    if (argument !== "") throw new TfwireError("nothing may follow vanish");
    return { label: "vanish", appliesTo: canVanish, falsifiesState: () => true, response: (call) => call.vanish() };
  },
};
