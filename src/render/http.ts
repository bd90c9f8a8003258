/** HTTP exchanges as text. */
import { type Exchange, hasFailed } from "../model/http.js";
import { bold, dim, indent, type Line, line, linesOf, span } from "./styled.js";
import { formatDuration } from "./units.js";
import { DEFAULT_MAX_LENGTH } from "./value.js";

/** Such as `GET /v1/things/7 → 404  3.0ms`. */
export function exchangeTitle(exchange: Exchange): Line {
  const { method, url, operation, status, durationMs } = exchange;
  return line(
    bold(`${method} ${url}`),
    operation !== undefined && ` (${operation})`,
    dim(" → "),
    status === null ? span("no response", "unknown") : span(String(status), hasFailed(exchange) ? "error" : "good"),
    durationMs !== null && dim(`  ${formatDuration(durationMs)}`),
  );
}

function bodyLines(sign: string, body: string, maxLength: number): Line[] {
  if (body === "") return [];
  const lines = linesOf(body.slice(0, maxLength));
  if (body.length > maxLength) lines.push([dim(`… ${body.length - maxLength} more characters`)]);
  return lines.map((each) => line(dim(`${sign} `), each));
}

/** An exchange with its bodies. `>` marks what was sent, and `<` what came back. */
export function exchangeLines(exchange: Exchange, maxLength: number = DEFAULT_MAX_LENGTH): Line[] {
  const { requestBody, responseBody } = exchange;
  const bodies = [...bodyLines(">", requestBody, maxLength), ...bodyLines("<", responseBody, maxLength)];
  return [exchangeTitle(exchange), ...indent(bodies)];
}

export function httpLines(exchanges: readonly Exchange[], maxLength?: number): Line[] {
  return exchanges.flatMap((exchange) => exchangeLines(exchange, maxLength));
}
