/** The HTTP exchanges that a provider logged. */
import { append } from "../collections.js";
import { HttpLogReader, type LoggedHttpRequest, type LoggedHttpResponse } from "../protocol/http-log.js";
import type { Printable } from "../values/json.js";
import type { PrintedLine } from "./logs.js";

/** One request to an API, with its response. */
export interface Exchange {
  readonly method: string;
  /** The path and the query. */
  readonly url: string;
  /** The API's name for the request, such as `EC2/DescribeVpcs`, if the log has one. */
  readonly operation: string | undefined;
  /** Null if the log has no response. */
  readonly status: number | null;
  /** Null if the log does not have the times. */
  readonly durationMs: number | null;
  /** A body is empty if there was none, and if the provider did not log it. */
  readonly requestBody: string;
  readonly responseBody: string;
}

/** An exchange, with the lines that it was read from. Those tell which call it belongs to. */
export interface LoggedExchange {
  readonly exchange: Exchange;
  readonly requestLine: PrintedLine;
  readonly responseLine: PrintedLine | undefined;
}

interface OpenRequest {
  readonly request: LoggedHttpRequest;
  readonly line: PrintedLine;
  response?: { readonly message: LoggedHttpResponse; readonly line: PrintedLine };
  isInDoubt?: boolean;
}

export function hasFailed({ status }: Exchange): boolean {
  return status !== null && status >= 400;
}

function durationOf({ line, response }: OpenRequest): number | null {
  if (!response) return null;
  // The lines of a dump have no times of their own.
  const hasTimes = line.fields.tf_http_op_type !== undefined;
  return response.message.durationMs ?? (hasTimes ? Math.round(response.line.at - line.at) : null);
}

function loggedExchangeOf(open: OpenRequest): LoggedExchange {
  const { request, line, response } = open;
  const exchange: Exchange = {
    method: request.method,
    url: request.url,
    operation: request.operation,
    status: response?.message.status ?? null,
    durationMs: durationOf(open),
    requestBody: request.body,
    responseBody: response?.message.body ?? "",
  };
  return { exchange, requestLine: line, responseLine: response?.line };
}

/**
 * The exchanges in one launch's log, in the order of their requests. A request is left out if a response could as well
 * be another's, which happens when several with the same key wait at once.
 */
export function exchangesIn(lines: Iterable<PrintedLine>): LoggedExchange[] {
  const reader = new HttpLogReader();
  const requests: OpenRequest[] = [];
  const waitingByKey = new Map<string, OpenRequest[]>();

  for (const line of lines) {
    const message = line.stream === "stderr" ? reader.read(line, line.text) : undefined;
    if (message?.side === "request") {
      const open = { request: message, line };
      requests.push(open);
      append(waitingByKey, message.key, open);
    } else if (message) {
      const waiting = waitingByKey.get(message.key) ?? [];
      // Equal requests may take each other's responses. That is also how one that is sent again gets its own.
      const isClear = waiting.every(
        ({ request, isInDoubt }) => !isInDoubt && isSameRequest(request, waiting[0]?.request),
      );
      if (!isClear) for (const open of waiting) open.isInDoubt = true;
      const answered = waiting.pop();
      if (answered) answered.response = { message, line };
    }
  }
  return requests.filter(({ isInDoubt }) => !isInDoubt).map(loggedExchangeOf);
}

function isSameRequest(a: LoggedHttpRequest, b: LoggedHttpRequest | undefined): boolean {
  return a.method === b?.method && a.url === b.url && a.body === b.body;
}

/** An element of a call's `http`. Bodies are long, so only `show` and a finding have them. */
export function exchangeJson(
  exchange: Exchange,
  { hasBodies = false } = {},
): Readonly<Record<string, Printable | undefined>> {
  const { method, url, operation, status, durationMs, requestBody, responseBody } = exchange;
  return {
    method,
    url,
    operation,
    status,
    duration_ms: durationMs,
    request_body: (hasBodies && requestBody) || undefined,
    response_body: (hasBodies && responseBody) || undefined,
  };
}
