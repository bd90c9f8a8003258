import { TfwireError } from "../../errors.js";
import { splitOutsideQuotes } from "../../model/filter-syntax.js";
import { findField } from "../../protocol/descriptors.js";
import type { Method } from "../../protocol/methods.js";
import { stepName } from "../../values/path.js";
import { exact } from "../../values/plain.js";
import type { CallInFlight } from "../addon-api.js";
import { parseMessagePath } from "../message-path.js";
import { decidesState } from "../real-state.js";
import { parseTypedValue } from "../typed-value.js";
import type { ActionDefinition } from "./action.js";

export const set: ActionDefinition = {
  usage: "set PATH=JSON",
  help: "replaces a value, as in `set response.planned_state.length=3`",
  parse: (argument) => {
    const [left = "", ...right] = splitOutsideQuotes(argument, "=");
    if (right.length === 0)
      throw new TfwireError("set lacks a value", "Write it like set response.planned_state.length=3.");
    const path = left.trim();
    const { side, steps } = parseMessagePath(path);
    const value = exact(parseTypedValue(right.join("=")));
    const fieldName = stepName(steps[0] ?? 0) ?? "";
    const isHeld = (method: Method): boolean => side === "request" || !method.responseStream;
    return {
      label: `set ${path}`,
      chooseMethods: (methods) => methods.filter((method) => isHeld(method) && findField(method[side], fieldName)),
      falsifiesState: decidesState,
      [side]: (call: CallInFlight) => call.set(path, value),
    };
  },
};
