import fc from "fast-check";
import { expect, test } from "vitest";
import { exchangeMasker } from "../../src/secrets/mask-http.js";
import { maskLog } from "../../src/secrets/mask-log.js";
import { Masker } from "../../src/secrets/masker.js";
import { SecretSet } from "../../src/secrets/secret-set.js";
import { mapBody } from "../../src/values/http-body.js";
import { call, read } from "../support/analysis.js";

const KNOWN = "CANARY-known-secret";
const newMasker = () => new Masker(new SecretSet([{ text: KNOWN, reason: "sensitive attribute" }]));

/** The data source has no sensitive attribute, and the resource has one. */
const OPEN_CALL = call("ReadDataSource", { type_name: "scripted_info", config: { name: "web", value: null } });
const CALL_WITH_SECRETS = read({ sent: { name: "web" }, returned: { name: '{"size":"large"}' } });

function masked(fields, decoded = OPEN_CALL) {
  const exchange = {
    method: "GET",
    url: "/",
    status: 200,
    durationMs: 1,
    requestBody: "",
    responseBody: "",
    ...fields,
  };
  const shown = exchangeMasker(newMasker(), decoded)(exchange);
  return [shown.url, shown.requestBody, shown.responseBody]
    .join(" ")
    .replace(/‹secret:\d+›/g, "#")
    .trim();
}

test("every value of a query is masked, and a secret in the path", () => {
  expect(masked({ url: `/a/${KNOWN}?sig=abc%20d&page=2&empty=&bare` })).toBe("/a/#?sig=#&page=#&empty=&#");
});

test.each([
  [`{"note": "is ${KNOWN}", "size": 2}`, '{"note": "is #", "size": 2}'],
  [
    '{"auth": {"client_token": "abc"}, "pin_secret": 1234, "name": "web"}',
    '{"auth": {"client_token": "#"}, "pin_secret": "#", "name": "web"}',
  ],
  [
    '{"credentials": {"value": "abc"}, "api_key": ["d", "e"]}',
    '{"credentials": {"value": "#"}, "api_key": ["#", "#"]}',
  ],
  ['{"text": "{\\"password\\": \\"abc\\"}"}', '{"text": "{\\"password\\": \\"#\\"}"}'],
  ['{"name": "web", "password": "cut sho', '{"name": "web", "password": "#"'],
  [
    '<r><SecretAccessKey>a&amp;b</SecretAccessKey><n token="c">web</n></r>',
    '<r><SecretAccessKey>#</SecretAccessKey><n token="#">web</n></r>',
  ],
  ["<r><Password><![CDATA[abc]]></Password><n>web</n></r>", "<r><Password><![CDATA[#]]></Password><n>web</n></r>"],
  ["grant_type=code&client_secret=a%2Bb", "grant_type=code&client_secret=#"],
])("a body is masked by what is known and by its names: %s", (body, shown) => {
  expect([masked({ requestBody: body }), masked({ responseBody: body })]).toEqual([`/ ${shown}`, `/  ${shown}`]);
});

test("a call with secrets shows only the values that it has itself, and the reason for a failure", () => {
  const responseBody = '{"name":"web","size":"large","data":{"user":"app","pool":5},"on":true}';
  expect(masked({ responseBody }, CALL_WITH_SECRETS)).toBe(
    '/  {"name":"web","size":"large","data":{"user":"#","pool":"#"},"on":true}',
  );
  expect(masked({ responseBody: "raw bytes" }, CALL_WITH_SECRETS)).toBe("/  #");
  expect(masked({ responseBody: '{"error":"no such thing"}', status: 404 }, CALL_WITH_SECRETS)).toBe(
    '/  {"error":"no such thing"}',
  );
});

test("in a call with secrets, no other value of any JSON is shown, wherever the body is cut", () => {
  const document = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.string().map((text) => `${text}CANARY`),
      fc.array(tie("value")),
      fc.dictionary(fc.string(), tie("value")),
    ),
  })).value;
  const check = (value, length: number) => {
    expect(masked({ responseBody: JSON.stringify([value]).slice(0, length) }, CALL_WITH_SECRETS)).not.toContain(
      "CANARY",
    );
  };
  fc.assert(fc.property(document, fc.nat(400), check), { seed: 1, numRuns: 300 });
});

test("a body keeps its layout where nothing is replaced", () => {
  const text = fc.string({ unit: fc.constantFrom(...'{}[]<>/"\\:,=&; a1%\n!') });
  fc.assert(
    fc.property(text, (body) => mapBody(body, (value) => value) === body),
    { seed: 1, numRuns: 1000 },
  );
});

test("a header that is named like a credential is masked in the log too", () => {
  const line = JSON.stringify({
    "@message": "Sending",
    tf_http_op_type: "request",
    "X-Api-Key": "abc",
    Accept: "text",
  });
  expect(JSON.parse(maskLog(newMasker(), line))).toMatchObject({
    "X-Api-Key": expect.stringMatching(/^‹secret:/),
    Accept: "text",
  });
});
