/**
 * Finds HTTP requests and responses in a provider's log. There are three forms: the fields of the SDK's logging
 * transport, those of the aws provider, and the plain dumps of the SDK's older transport. Headers are never kept,
 * because they hold credentials.
 */
import { isJsonEntry, type LogEntry } from "./log-lines.js";

export interface LoggedHttpRequest {
  readonly side: "request";
  /** Shared by a request and its response. Several requests can have the same key, which may be the empty string. */
  readonly key: string;
  readonly method: string;
  /** The path and the query. */
  readonly url: string;
  /** The API's name for the request, where the URL does not tell. */
  readonly operation?: string;
  readonly body: string;
}

export interface LoggedHttpResponse {
  readonly side: "response";
  readonly key: string;
  readonly status: number;
  /** Set if the provider measured it. */
  readonly durationMs?: number;
  readonly body: string;
}

export type LoggedHttp = LoggedHttpRequest | LoggedHttpResponse;

/** Any log that has HTTP in one of the forms matches this. It is much quicker than reading the lines. */
export const HTTP_MARKER = /"tf_http_op_type"|"http\.method"|---\[ REQUEST \]/;

const DUMP_START = /^---\[ (?:REQUEST|RESPONSE) \]-+$/;
const DUMP_END = /^-{50,}$/;
/** The line before a dump may have an id that pairs the request with its response. */
const DUMP_ID = /\[([\da-f-]{36})\]/;
const CHUNK_SIZE_LINE = /^[\da-f]{1,8}$/;
const SCHEME_AND_HOST = /^[a-z]+:\/\/[^/?]*/;

function textField({ fields }: LogEntry, name: string): string {
  const value = fields[name];
  return typeof value === "string" ? value : "";
}

function numberField({ fields }: LogEntry, name: string): number | undefined {
  const value = fields[name];
  return typeof value === "number" ? value : undefined;
}

function withoutHost(url: string): string {
  return url.replace(SCHEME_AND_HOST, "") || "/";
}

function fromSdkFields(entry: LogEntry): LoggedHttp | undefined {
  const key = textField(entry, "tf_http_trans_id");
  const method = textField(entry, "tf_http_req_method");
  const status = numberField(entry, "tf_http_res_status_code");
  if (status !== undefined) return { side: "response", key, status, body: textField(entry, "tf_http_res_body") };
  if (!method) return undefined;
  const url = withoutHost(textField(entry, "tf_http_req_uri"));
  return { side: "request", key, method, url, body: textField(entry, "tf_http_req_body") };
}

function fromAwsFields(entry: LogEntry): LoggedHttp | undefined {
  const operation = textField(entry, "rpc.method") || undefined;
  const key = `${textField(entry, "tf_req_id")} ${operation}`;
  const method = textField(entry, "http.method");
  const status = numberField(entry, "http.status_code");
  // This logger ends each body with a line break of its own.
  const body = (name: string): string => textField(entry, name).replace(/\n$/, "");
  if (status !== undefined) {
    const durationMs = numberField(entry, "http.duration");
    return { side: "response", key, status, durationMs, body: body("http.response.body") };
  }
  if (!method) return undefined;
  const url = withoutHost(textField(entry, "http.url"));
  return { side: "request", key, method, url, operation, body: body("http.request.body") };
}

/** `lines` are one HTTP/1.1 message as Go's `httputil` dumps it. */
function fromDump(key: string, lines: readonly string[]): LoggedHttp | undefined {
  const headEnd = lines.includes("") ? lines.indexOf("") : lines.length;
  const isChunked = lines.slice(0, headEnd).includes("Transfer-Encoding: chunked");
  const bodyLines = lines.slice(headEnd + 1).filter((line) => !isChunked || !CHUNK_SIZE_LINE.test(line));
  const body = bodyLines.join("\n").trim();
  const [first = "", second = "", third = ""] = (lines[0] ?? "").split(" ");
  if (first.startsWith("HTTP/") && /^\d{3}$/.test(second))
    return { side: "response", key, status: Number(second), body };
  if (!/^[A-Z]+$/.test(first) || !third.startsWith("HTTP/")) return undefined;
  return { side: "request", key, method: first, url: withoutHost(second), body };
}

/** Reads the entries of one log in order. A dump takes many plain lines, or one JSON line that holds them all. */
export class HttpLogReader {
  private previousLine = "";
  private dump: { key: string; lines: string[] } | undefined;

  /** Whether the last line has left a dump open. */
  get isInDump(): boolean {
    return this.dump !== undefined;
  }

  /** The request or response that ends with this line, if one does. `text` is the line as it was written. */
  read(entry: LogEntry, text: string): LoggedHttp | undefined {
    // A line of a dump can be JSON too, if it is a body.
    if (!isJsonEntry(text)) return this.readLine(text);
    const fromFields = fromSdkFields(entry) ?? fromAwsFields(entry);
    if (fromFields || !entry.message.includes("---[ RE")) return fromFields;
    const found = entry.message.split(/\r?\n/).map((line) => this.readLine(line));
    return found.find((each) => each !== undefined);
  }

  private readLine(line: string): LoggedHttp | undefined {
    const { dump, previousLine } = this;
    this.previousLine = line;
    if (DUMP_START.test(line)) {
      this.dump = { key: DUMP_ID.exec(previousLine)?.[1] ?? "", lines: [] };
    } else if (dump && DUMP_END.test(line)) {
      this.dump = undefined;
      return fromDump(dump.key, dump.lines);
    } else {
      dump?.lines.push(line);
    }
    return undefined;
  }
}
