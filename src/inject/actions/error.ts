import { unquote } from "../../model/filter-syntax.js";
import type { ActionDefinition } from "./action.js";

export const error: ActionDefinition = {
  usage: "error [TEXT]",
  help: "answers with an error diagnostic. The provider does not get the call",
  parse: (argument) => ({ label: "error", request: (call) => call.fail(unquote(argument) || undefined) }),
};
