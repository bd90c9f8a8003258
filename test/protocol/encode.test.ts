import { expect, test } from "vitest";
import { encodeMessage } from "../../src/protocol/encode.js";
import { contextOf, decodedCall, plainOf, valueFrom } from "../support/calls.js";
import { thing } from "../support/scripted.js";

test.each([
  [
    "UpgradeResourceState",
    { type_name: "scripted_thing", version: 2, raw_state: { flatmap: { "tags.%": "1", "tags.a": "b" } } },
    { upgraded_state: thing({}) },
  ],
  [
    "PlanResourceChange",
    { type_name: "scripted_thing", prior_state: null, prior_private: { $json: { k: { $base64_json: true } } } },
    { requires_replace: [".rule[0].port", '.tags["a.b"]'], legacy_type_system: true },
  ],
  [
    "ReadResource",
    { type_name: "scripted_thing", private: { $bytes: "AP8=" } },
    {
      diagnostics: [{ severity: "WARNING", summary: "s", attribute: ".name" }],
      unknown_fields: { 99: [7, { $bytes: "AQ==" }] },
    },
  ],
  ["CallFunction", { name: "echo" }, { error: { text: "no", function_argument: 0 } }],
  ["WriteStateBytes", { meta: { type_name: "x", state_id: "s" }, bytes: { $text: "{ half" }, range: { end: 5 } }, {}],
])("%s goes to the wire and back", (name, request, response) => {
  const decoded = decodedCall(name, request, response);
  expect([plainOf(decoded.request[0]), plainOf(decoded.response[0])]).toEqual([request, response]);
});

test.each([
  [{ nope: 1 }, ".nope: no such field; there are planned_state, requires_replace"],
  [{ requires_replace: ".a" }, ".requires_replace: expected an array, found string"],
  [{ legacy_type_system: 1 }, ".legacy_type_system: expected true or false, found number"],
  [{ diagnostics: [{ severity: "FATAL" }] }, ".diagnostics[0].severity: expected INVALID or ERROR or WARNING"],
  [{ planned_state: thing({ name: [] }) }, ".planned_state.name: expected string"],
])("%j is refused, with the path of what does not fit", (response, reason) => {
  expect(() => encodeMessage(contextOf("PlanResourceChange"), "response", valueFrom(response))).toThrow(reason);
});
