import { expect, test } from "vitest";
import { correctedTerms } from "../../src/model/misspelt-terms.js";
import { call, THING_TYPE } from "../support/analysis.js";

const FIELDS = { address: "module.app.scripted_thing.a[0]", provider: "example.com/team/scripted" };
const CALLS = [call("ApplyResourceChange", THING_TYPE, {}, FIELDS).call];

test.each([
  ["type:scripted_thnig status:ok", ["type:scripted_thing"]],
  ["type=thing", ["type=scripted_thing"]],
  ["method:aply,change provider:scriptd", ["method:apply,change", "provider:scripted"]],
  ["address:module.ap_", ["address:module.app"]],
  ["type:thing", []],
  ["type:unrelated", []],
  ["!type:scripted_thnig", []],
  ["scripted_thnig", []],
])("the corrections of %s are %j", (filter, expected) => {
  expect(correctedTerms(filter, CALLS)).toEqual(expected);
});
