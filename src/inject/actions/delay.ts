import { parseTime } from "../../system/timers.js";
import type { ActionDefinition } from "./action.js";

export const delay: ActionDefinition = {
  usage: "delay TIME",
  help: "waits before the provider gets the call, as in `delay 1m30s`. If core is interrupted meanwhile, the call fails",
  parse: (argument) => {
    const milliseconds = parseTime(argument);
    return { label: `delay ${argument}`, request: (call) => call.delay(milliseconds) };
  },
};
