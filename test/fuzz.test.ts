/** Every parser is given slightly damaged input. It must return a result or throw a TfwireError, and never crash. */
import { zipSync } from "fflate";
import { test } from "vitest";
import { parseIgnoreRule } from "../src/fixture/ignore-rules.js";
import { parseFilter } from "../src/model/filter.js";
import { decodeMessage } from "../src/protocol/decode.js";
import { encodeMessage } from "../src/protocol/encode.js";
import { parseHandshake } from "../src/protocol/handshake.js";
import { parseLogLine } from "../src/protocol/log-lines.js";
import { writeFields } from "../src/protocol/protobuf.js";
import { devOverrides, parseConfigFile } from "../src/terraform/cli-config.js";
import { callsTo, parseJsonSyntax, parseNativeSyntax } from "../src/terraform/configuration-syntax.js";
import { parseLockFile } from "../src/terraform/installed.js";
import { parseReattach } from "../src/terraform/reattach.js";
import { readSnapshot } from "../src/terraform/snapshot.js";
import { meetsConstraint } from "../src/terraform/version-constraints.js";
import { parseJson } from "../src/values/json.js";
import { decodeMsgpack } from "../src/values/msgpack-decode.js";
import { encodeMsgpack } from "../src/values/msgpack-encode.js";
import { formatNotation, fromNotation } from "../src/values/notation.js";
import { parsePath } from "../src/values/path.js";
import { parseType } from "../src/values/type.js";
import { fuzz } from "./support/arbitraries.js";
import { contextOf, valueFrom } from "./support/calls.js";
import { SCHEMA, thing } from "./support/scripted.js";

const rich = thing({
  name: { $unknown: { prefix: "a" } },
  size: 0.1,
  tags: { a: "b" },
  ports: [1],
  anything: [1, { a: true }],
  rule: [{ port: 2 }],
});
const plan = contextOf("PlanResourceChange");
const { type } = plan.schemas.schema("resource", "scripted_thing").block;
const msgpack = encodeMsgpack(valueFrom(rich), type);
const change = writeFields([
  [13, Buffer.from("a.b")],
  [
    9,
    writeFields([
      [1, 1n],
      [2, writeFields([[1, msgpack]])],
    ]),
  ],
]);

const ofText = (parse, ...samples: string[]) => [
  (data: Buffer) => parse(data.toString()),
  ...samples.map((each) => Buffer.from(each)),
];
const ofMessage = (context, message: object) => [
  (data: Buffer) => formatNotation(decodeMessage(context, "response", data)),
  encodeMessage(context, "response", valueFrom(message)),
];

/** Each parser, followed by samples of its input. */
const PARSERS = {
  MessagePack: [(data: Buffer) => decodeMsgpack(data, type), msgpack],
  "MessagePack without a schema": [(data: Buffer) => decodeMsgpack(data, undefined), msgpack],
  message: ofMessage(plan, { planned_state: rich, requires_replace: ['.tags["a"]'], planned_private: { $json: {} } }),
  schema: ofMessage(contextOf("GetProviderSchema"), SCHEMA),
  notation: ofText(
    (text) => fromNotation(parseJson(text, { edited: true })),
    JSON.stringify([rich, { $template: ["a", { encoding: "hex", of: [{ secret: 1 }] }] }]),
  ),
  "type constraint": ofText(parseType, '["object",{"a":["tuple",["bool",["map","dynamic"]]]},["a"]]'),
  path: ofText(parsePath, '.a[0]["b\\n\\u00e9"][*]'),
  "ignore rule": ofText(parseIgnoreRule, '*.tags["a"]'),
  filter: ofText(parseFilter, 'method:a,b* !duration>=1.5s not text:"a b"'),
  handshake: ofText((text) => parseHandshake(text, true), `1|5|tcp|[::1]:80|grpc|${"A".repeat(60)}`),
  "log line": ofText(parseLogLine, '{"@level":"warn","@message":"a","@timestamp":"2030-01-01T00:00:00.000001Z"}'),
  reattach: ofText(parseReattach, `X='{"a/b":{"ProtocolVersion":6,"Addr":{"Network":"unix","String":"/s"}}}'`),
  "CLI configuration": ofText(
    (text) => devOverrides([parseConfigFile("rc", text)], "tofu"),
    'a = <<X\nb\nX\nprovider_installation { dev_overrides { "a/b" = "${c}" } /* d */ direct { e = ["f"] } }',
    '{"provider_installation":[{"dev_overrides":{"a/b":"c"}}]}',
  ),
  "lock file": ofText(parseLockFile, 'provider "a/b/c" {\n version = "1"\n hashes = ["h1:a",]\n}'),
  configuration: ofText(
    (text) => [parseNativeSyntax(text), parseJsonSyntax(text), callsTo("f", text)],
    'a "b" {\n c = { d = "${f("}", [1])}" } # e\n /* g */ h = <<-X\n i\n X\n}\n',
    '{"resource": {"a": [{"b": {"c": ["${d}"]}}]}}',
  ),
  "version constraint": ofText((text) => meetsConstraint("1.2.3", text), "~> 1.2, != 1.2.4-rc.1+a"),
  state: [
    (data: Buffer) => readSnapshot("state", data),
    Buffer.from(
      '{"version":4,"resources":[{"type":"a","name":"b","instances":[{"index_key":1,"attributes":{"a":1},"sensitive_attributes":[[{"value":"a"}]]}]}]}',
    ),
  ],
  "plan archive": [
    (data: Buffer) => readSnapshot("plan", data),
    zipSync({ tfplan: writeFields([[3, change]]) }, { level: 0 }),
  ],
};

test.each(Object.entries(PARSERS))("%s", (_name, [parse, ...samples]) => fuzz(parse, samples, 1500));
