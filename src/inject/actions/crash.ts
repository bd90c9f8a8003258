import { TfwireError } from "../../errors.js";
import type { ActionDefinition } from "./action.js";

export const crash: ActionDefinition = {
  usage: "crash",
  help: "fails the call, and every later one to that provider process, as a crash does. The provider gets none of them",
  parse: (argument) => {
    if (argument !== "") throw new TfwireError("nothing may follow crash");
    return { label: "crash", request: (call) => call.crash() };
  },
};
