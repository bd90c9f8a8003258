/** Log lines as terraform-plugin-go writes them. Times are milliseconds since the epoch, to the microsecond. */

export function jsonLine(at: number, message: string, fields = {}) {
  const microseconds = Math.round(at * 1000);
  const fraction = String(microseconds % 1000).padStart(3, "0");
  const timestamp = new Date(Math.floor(microseconds / 1000)).toISOString().replace("Z", `${fraction}Z`);
  return { at, text: JSON.stringify({ "@level": "trace", "@message": message, "@timestamp": timestamp, ...fields }) };
}

/** The lines of one request. It `ends` as `returned`, `unwound` by a panic, or `unfinished`. `says` is its own line. */
export function requestLines(
  id: string,
  from: number,
  to: number,
  { ends = "returned", says = undefined, errors = 0, rpc = "ReadResource", type = "scripted_thing" } = {},
) {
  const fields = { tf_req_id: id, tf_rpc: rpc, tf_resource_type: type };
  const library = (at, message, more = {}) => jsonLine(at, message, { ...fields, "@module": "sdk.proto", ...more });
  return [
    library(from, "Received request"),
    library(from, "Sending request downstream"),
    says && jsonLine(from, says, fields),
    ends === "returned" && library(to, "Received downstream response", { diagnostic_error_count: errors }),
    ends !== "unfinished" && library(to, "Served request"),
  ].filter(Boolean);
}

/** The lines of several requests, in order of time. */
export const logText = (...lines) =>
  lines
    .flat()
    .toSorted((a, b) => a.at - b.at)
    .map(({ text }) => `${text}\n`)
    .join("");
