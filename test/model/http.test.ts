/** From a provider's log to the exchanges of each call, and to the one that a finding cites. */
import { describe, expect, test } from "vitest";
import { citedExchange, citedLine } from "../../src/analysis/citations.js";
import { exchangesByCall } from "../../src/model/call-exchanges.js";
import { parseLogLine } from "../../src/protocol/log-lines.js";
import { read } from "../support/analysis.js";
import { valueFrom } from "../support/calls.js";
import { jsonLine, logText, requestLines } from "../support/provider-log.js";

const T = 1_700_000_000_000;

/** Reads of the objects `[name, from, to]`. Returns the exchanges of each. */
function exchangesOf(reads: [string, number, number][], ...lines) {
  const decoded = reads.map(([name, from, to], index) => {
    const each = read({ sent: { name }, returned: { name } });
    return { ...each, call: { ...each.call, id: index + 1, startedAt: T + from, endedAt: T + to } };
  });
  const byCall = exchangesByCall(
    {
      output: () => [{ stream: "stderr", at: T + 100, text: logText(...lines) }],
      calls: () => decoded.map(({ call }) => call),
      decode: ({ id }) => decoded[id - 1],
    },
    1,
  );
  return byCall && decoded.map(({ call }) => byCall.get(call.id) ?? []);
}

const sdkExchange = (id: string, from: number, to: number, uri: string, fields = {}) => [
  jsonLine(T + from, "Sending HTTP Request", {
    tf_http_op_type: "request",
    tf_http_trans_id: id,
    tf_http_req_method: "GET",
    tf_http_req_uri: uri,
    Authorization: "Key abc",
    ...fields,
  }),
  jsonLine(T + to, "Received HTTP Response", {
    tf_http_op_type: "response",
    tf_http_trans_id: id,
    tf_http_res_status_code: 404,
    tf_http_res_body: "gone",
    ...fields,
  }),
];
const dump = (at: number, side: string, message: string, id = "") => ({
  at: T + at,
  text: `[DEBUG] ${id} API Details:\n---[ ${side} ]------------------\n${message}\n${"-".repeat(53)}`,
});
const urls = (calls) => calls.map((exchanges) => exchanges.map(({ url }) => url));

describe("the forms of log", () => {
  const inOneCall = (...lines) => exchangesOf([["web", 0, 50]], requestLines("r", T + 1, T + 49), ...lines)?.[0];

  test("a log without HTTP has none at all", () => {
    expect(inOneCall()).toBeUndefined();
  });

  test("the SDK's fields, without the headers", () => {
    expect(inOneCall(sdkExchange("t", 10, 13, "/v1/things/7"))).toEqual([
      {
        method: "GET",
        url: "/v1/things/7",
        operation: undefined,
        status: 404,
        durationMs: 3,
        requestBody: "",
        responseBody: "gone",
      },
    ]);
  });

  test("the same with its keys in another order, as from an acceptance test", () => {
    const reversed = (line) => JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(line)).reverse()));
    const lines = sdkExchange("t", 10, 13, "/v1/things/7").map(({ at, text }) => ({ at, text: reversed(text) }));
    expect(inOneCall(lines)).toMatchObject([{ url: "/v1/things/7", status: 404 }]);
  });

  test("the aws provider's fields, with a request that is sent again, and one that gets no answer", () => {
    const fields = { tf_req_id: "r", "rpc.method": "EC2/DescribeVpcs" };
    const request = (at) =>
      jsonLine(T + at, "HTTP Request Sent", {
        ...fields,
        "http.method": "POST",
        "http.url": "https://ec2.test/?a=1",
        "http.request.body": "Action=x\n",
      });
    const response = (at, status) =>
      jsonLine(T + at, "HTTP Response Received", { ...fields, "http.status_code": status, "http.duration": 2 });
    expect(inOneCall(request(2), request(5), response(7, 429), request(9), response(11, 200))).toMatchObject([
      { status: null, durationMs: null },
      {
        method: "POST",
        url: "/?a=1",
        operation: "EC2/DescribeVpcs",
        requestBody: "Action=x",
        status: 429,
        durationMs: 2,
      },
      { status: 200 },
    ]);
  });

  test("dumps, as plain lines with a body of JSON, and in one JSON line with a chunked body", () => {
    const request = 'PUT /v1/a HTTP/1.1\r\nX-Token: abc\r\n\r\n{"a":1}';
    const response = 'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n7\r\n{"b":2}\r\n0\r\n';
    const expected = [
      { method: "PUT", url: "/v1/a", status: 200, durationMs: null, requestBody: '{"a":1}', responseBody: '{"b":2}' },
    ];
    const dumps = [dump(10, "REQUEST", request), dump(11, "RESPONSE", response)];
    expect(inOneCall(dumps)).toMatchObject(expected);
    expect(inOneCall(dumps.map(({ at, text }) => jsonLine(at, text)))).toMatchObject(expected);
  });

  test("dumps that overlap are paired by their ids, and are left out if they have none", () => {
    const overlapping = (a: string, b: string) => [
      dump(10, "REQUEST", "GET /a HTTP/1.1\n", a),
      dump(11, "REQUEST", "GET /b HTTP/1.1\n", b),
      dump(12, "RESPONSE", "HTTP/1.1 200 OK\n", a),
      dump(13, "RESPONSE", "HTTP/1.1 404 Not Found\n", b),
    ];
    expect(inOneCall(overlapping(`[${"a".repeat(36)}]`, `[${"b".repeat(36)}]`))).toMatchObject([
      { url: "/a", status: 200 },
      { url: "/b", status: 404 },
    ]);
    expect(inOneCall(overlapping("", ""))).toEqual([]);
  });
});

describe("the call of an exchange", () => {
  const together: [string, number, number][] = [
    ["web", 0, 50],
    ["mail", 0, 50],
  ];

  test("is the only one in flight", () => {
    expect(
      urls(
        exchangesOf(
          [
            ["web", 0, 20],
            ["mail", 10, 50],
          ],
          sdkExchange("t", 5, 15, "/1"),
          sdkExchange("u", 15, 30, "/2"),
        ),
      ),
    ).toEqual([["/1"], ["/2"]]);
  });

  test("is the one whose request id it has", () => {
    const lines = [
      requestLines("a", T + 1, T + 29),
      requestLines("b", T + 6, T + 49),
      sdkExchange("t", 10, 12, "/1", { tf_req_id: "b" }),
    ];
    expect(
      urls(
        exchangesOf(
          [
            ["web", 0, 30],
            ["mail", 5, 50],
          ],
          ...lines,
        ),
      ),
    ).toEqual([[], ["/1"]]);
  });

  test("is the only one whose values it names", () => {
    expect(urls(exchangesOf(together, sdkExchange("t", 10, 12, "/things/mail")))).toEqual([[], ["/things/mail"]]);
  });

  test("is none, if it could be either", () => {
    const alike = [
      requestLines("a", T + 1, T + 49),
      requestLines("b", T + 1, T + 49),
      sdkExchange("t", 10, 12, "/1", { tf_req_id: "b" }),
    ];
    expect(
      exchangesOf(together, ...alike, sdkExchange("u", 20, 22, "/things"), sdkExchange("v", 30, 32, "/web/mail")),
    ).toEqual([[], []]);
  });
});

describe("what a finding cites", () => {
  const exchange = (status: number, responseBody = "") => ({
    method: "GET",
    url: "/",
    status,
    responseBody,
    durationMs: 1,
  });
  const changed = (before, after) => ({
    rule: "perpetual-diff",
    path: ["name"],
    expected: { value: valueFrom(before) },
    actual: { value: valueFrom(after) },
  });
  const indexOf = (finding, ...exchanges) => exchanges.indexOf(citedExchange(finding, exchanges)?.exchange);

  test("the response that has the value, and not one that has it as part of another", () => {
    expect(indexOf(changed("a", "2"), exchange(200, "<a><cpu>2</cpu></a>"), exchange(200, '{"cpu":"20"}'))).toBe(0);
    expect(indexOf(changed("a", "2"), exchange(200, '{"cpu":"20"}'))).toBe(-1);
  });

  test("the response that has the old value, if the provider has made the new one itself", () => {
    expect(citedExchange(changed("Web", "web"), [exchange(200, '{"name":"Web"}')]).reason).toMatch(/has the old value/);
  });

  test("for a value that no response has, the last one, even if that is a failure", () => {
    expect(indexOf(changed("sent", ""), exchange(200, '{"token":"t"}'), exchange(404, "{}"))).toBe(1);
  });

  test("a line about waiting explains only an error that is about time", () => {
    const text = "[DEBUG] Waiting for the rate limit";
    const cited = (message) =>
      citedLine({ rule: "diagnostic", message, details: { summary: valueFrom(message) } }, [
        { ...parseLogLine(text), text },
      ]);
    expect([cited("the name is taken"), cited("timed out")?.text]).toEqual([undefined, text]);
  });

  test("the 404 of an object that is gone", () => {
    expect(indexOf({ cause: { kind: "vanished" } }, exchange(200), exchange(404), exchange(200))).toBe(1);
  });

  test("for an error, a last failure or any 409 or 429, but not a 404 that the provider got over", () => {
    const statusCited = (...statuses) =>
      statuses[indexOf({ rule: "diagnostic" }, ...statuses.map((each) => exchange(each)))];
    expect([statusCited(404, 403), statusCited(409, 200), statusCited(429, 200), statusCited(404, 200)]).toEqual([
      403,
      409,
      429,
      undefined,
    ]);
  });

  test("the provider's own line, and never one of the SDK or of a body", () => {
    const texts = [
      "[WARN] thing not found, removing it from state",
      jsonLine(T, "not found", { "@module": "sdk.proto" }).text,
      ...dump(0, "RESPONSE", 'HTTP/1.1 200 OK\n\n"secret not found"').text.split("\n"),
    ];
    const lines = texts.map((text) => ({ ...parseLogLine(text), text }));
    expect(citedLine({ cause: { kind: "vanished" } }, lines)?.message).toBe(texts[0]);
  });
});
