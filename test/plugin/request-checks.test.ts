import { expect, test } from "vitest";
import { TfwireError } from "../../src/errors.js";
import { checkRequest } from "../../src/plugin/request-checks.js";
import { contextOf, valueFrom } from "../support/calls.js";
import { attribute, SCHEMA, schemaOf } from "../support/scripted.js";

const RULE = { type_name: "rule", nesting: "LIST", block: { attributes: [attribute("port", "number", "required")] } };
const WITH_BOX = {
  ...SCHEMA,
  resource_schemas: { a_box: schemaOf([attribute("size", "number", "required")], [RULE]) },
};
const BOX = { type_name: "a_box" };

/** The error's message and hint, or the empty string if the request passes. */
function refusal(name: string, request: object) {
  const { method, schemas } = contextOf(name, "", WITH_BOX);
  try {
    checkRequest(method, schemas, valueFrom(request));
    return "";
  } catch (error) {
    if (!(error instanceof TfwireError)) throw error;
    return `${error.message}. ${error.hint}`;
  }
}

test.each([
  ["PlanResourceChange", {}, /lacks type_name.*such as a_box/],
  ["PlanResourceChange", { typename: "a_box" }, /no such field.*Did you mean type_name\?/],
  ["PlanResourceChange", { type_name: "a_bxo" }, /no resource schema for a_bxo\. Did you mean a_box\?/],
  ["ReadDataSource", BOX, /a_box is a resource/],
  ["PlanResourceChange", BOX, /lacks \.config\.size,/],
  ["PlanResourceChange", { ...BOX, config: { size: 1, rule: [{}] } }, /lacks \.config\.rule\[0\]\.port,/],
  ["ValidateResourceConfig", { ...BOX, config: { szie: 1 } }, /\.config\.szie.*Did you mean size\?/],
  ["ReadResource", BOX, /lacks current_state/],
  ["UpgradeResourceState", BOX, /lacks raw_state/],
  ["ImportResourceState", BOX, /lacks id/],
  ["MoveResourceState", {}, /lacks target_type_name/],
  ["ApplyResourceChange", { ...BOX, prior_state: { size: 1 }, config: { size: 2 } }, /lacks planned_state/],
  ["CallFunction", { name: "echo" }, /echo takes 1, and it has 0/],
])("%s with %j is refused", (name, request, expected) => {
  expect(refusal(name, request)).toMatch(expected);
});

test.each([
  ["GetProviderSchema", {}],
  ["ValidateResourceConfig", BOX],
  ["PlanResourceChange", { ...BOX, config: { size: null } }],
  ["PlanResourceChange", { ...BOX, prior_state: { size: 1 }, config: null }],
  ["ReadResource", { ...BOX, current_state: null }],
  ["ImportResourceState", { ...BOX, identity: {} }],
  ["ApplyResourceChange", { ...BOX, prior_state: { size: 1 } }],
  ["ApplyResourceChange", { ...BOX, planned_state: { size: 1 } }],
  ["CallFunction", { name: "echo", arguments: ["a"] }],
])("%s with %j passes", (name, request) => {
  expect(refusal(name, request)).toBe("");
});
