import { sum } from "../../collections.js";
import { TfwireError } from "../../errors.js";
import { MAX_DELAY_MS } from "../editable-call.js";
import type { ActionDefinition } from "./action.js";

const MS_PER_UNIT: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const PART = /(\d{1,15}(?:\.\d{1,15})?)(ms|s|m|h)/gy;

/** Reads a time as Terraform's `timeouts` have it, such as `500ms` or `1m30s`. */
function parseTime(text: string): number {
  const parts = [...text.matchAll(PART)];
  if (parts.length === 0 || parts.map(([part]) => part).join("") !== text) {
    throw new TfwireError(`${JSON.stringify(text)} is not a time`, "Write it like 500ms, 30s or 1m30s.");
  }
  const milliseconds = sum(parts.map(([, amount, unit = ""]) => Number(amount) * (MS_PER_UNIT[unit] ?? 0)));
  if (milliseconds > MAX_DELAY_MS) throw new TfwireError(`${text} is longer than the limit of ${MAX_DELAY_MS}ms`);
  return milliseconds;
}

export const delay: ActionDefinition = {
  usage: "delay TIME",
  help: "waits before the provider gets the call, as in `delay 1m30s`. If core is interrupted meanwhile, the call fails",
  parse: (argument) => {
    const milliseconds = parseTime(argument);
    return { label: `delay ${argument}`, request: (call) => call.delay(milliseconds) };
  },
};
