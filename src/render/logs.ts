import type { CallLogLine } from "../model/call-logs.js";
import type { LogLine } from "../model/logs.js";
import { dim, type Line, line, type Style, span } from "./styled.js";
import { formatClock } from "./units.js";

const LEVEL_STYLES: Readonly<Record<string, Style>> = {
  trace: "dim",
  debug: "dim",
  info: "accent",
  warn: "warning",
  error: "error",
};

/** These fields are the same on every line of a launch or a call, or are of no use to a reader. `--json` has them. */
const HIDDEN_FIELDS = new Set([
  "@caller",
  "@module",
  "tf_provider_addr",
  "tf_proto_version",
  "tf_req_id",
  "tf_mux_provider",
  "timestamp",
]);

/** One line of a provider's log: the time, the level, the message, and its fields as `name=value`. */
export function logLine({ at, level, message, fields, stream }: LogLine): Line {
  const extras = Object.entries(fields)
    .filter(([name]) => !HIDDEN_FIELDS.has(name))
    .map(([name, value]) => ` ${name}=${JSON.stringify(value)}`);
  const label = stream === "stdout" ? dim("out  ") : span(level.padEnd(5), LEVEL_STYLES[level]);
  return line(dim(formatClock(at)), " ", label, " ", message, dim(extras.join("")));
}

/** What the mark of `callLogLine` means. */
export const GUESS_LEGEND = "? marks a guess: only its time links the line to this call";

/** One line of a call's log, after a `?` if it could be another call's. */
export function callLogLine(entry: CallLogLine): Line {
  return line(entry.guess ? span("? ", "warning") : "  ", logLine(entry));
}
