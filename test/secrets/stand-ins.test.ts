import { expect, test } from "vitest";
import { maskDecodedCall } from "../../src/secrets/mask-records.js";
import { unmaskMessage } from "../../src/secrets/stand-ins.js";
import { secretsOfValue } from "../../src/values/template.js";
import { decodedCall, plainOf } from "../support/calls.js";
import { thing } from "../support/scripted.js";
import { base64, maskerOf } from "./support.js";

const state = thing({ name: base64("user:CANARY-word"), size: 12345678, tags: { "CANARY-word": "x" } });
const decoded = decodedCall("ReadResource", { type_name: "scripted_thing", current_state: state });
const [maskedRequest] = maskDecodedCall(maskerOf("CANARY-word", "12345678"), decoded).request;
const unmask = (...texts: string[]) => unmaskMessage(decoded.context, "request", maskedRequest, (id) => texts[id - 1]);

test("with its secrets, a masked message is rebuilt exactly", () => {
  expect(secretsOfValue(maskedRequest)).toEqual([1, 2, 1]);
  expect(plainOf(unmask("CANARY-word", "12345678"))).toEqual(plainOf(decoded.request[0]));
});

test("a secret that is not known gets a stand-in, in the encoding that it had", () => {
  expect(plainOf(unmask()).current_state).toMatchObject({
    name: base64("user:TfwireStandIn00001"),
    size: 1,
    tags: { TfwireStandIn00001: "x" },
  });
});
