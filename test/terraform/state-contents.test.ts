import { expect, test } from "vitest";
import { startStateText } from "../../src/replay/start-state.js";
import { maskStartState } from "../../src/secrets/mask-state.js";
import { neededPartOf, stateContents, stateFileText } from "../../src/terraform/state-contents.js";
import { parseJson } from "../../src/values/json.js";
import { formatNotation } from "../../src/values/notation.js";
import { fixtureOf } from "../fixture/scripted-fixture.js";
import { maskerOf } from "../secrets/support.js";

const BUILT_IN = 'provider["terraform.io/builtin/terraform"]';
const attribute = (name: string) => ({ type: "get_attr", value: name });
const typed = (value: unknown, type: unknown) => ({ value, type });
const contentsOf = (state: object) => stateContents(parseJson(neededPartOf(parseJson(JSON.stringify(state)))));

test("a state is written as it was read", () => {
  const instance = {
    schema_version: 2,
    attributes: { size: 1 },
    sensitive_attributes: [],
    identity_schema_version: 0,
    dependencies: [],
  };
  const marks = [
    [attribute("tags"), { type: "index", value: typed("k", "string") }, { type: "index", value: typed(0, "number") }],
  ];
  const state = {
    outputs: { a: { ...typed(["x"], ["set", "string"]), sensitive: true } },
    resources: [
      {
        module: 'module.a["x.y \\"z\\""].module.b[1]',
        mode: "managed",
        type: "t",
        name: "n",
        provider: 'provider["h/n/t"].west',
        instances: [
          { ...instance, index_key: "k]", status: "tainted", sensitive_attributes: marks, identity: { id: "1" } },
          { ...instance, index_key: "k]", deposed: "00000001", dependencies: ["t.m"], create_before_destroy: true },
        ],
      },
      { mode: "data", type: "t", name: "n", provider: 'provider["h/n/t"]', instances: [{ ...instance, index_key: 0 }] },
    ],
  };
  expect(JSON.parse(stateFileText(contentsOf(state)))).toMatchObject(state);
});

const secretInput = typed({ open: "public", pin: 1234, on: true, map: { "CANARY key": "CANARY-1" } }, [
  "object",
  { open: "string", pin: "number", on: "bool", map: ["object", { "CANARY key": "string" }] },
]);
const STATE = {
  outputs: {
    hidden: { ...typed({ "CANARY key": "CANARY-2" }, ["map", "string"]), sensitive: true },
    open: typed("has CANARY-known", "string"),
  },
  resources: [
    {
      mode: "managed",
      type: "terraform_data",
      name: "a",
      provider: BUILT_IN,
      instances: [
        {
          attributes: { id: "i", input: secretInput, output: secretInput },
          sensitive_attributes: ["pin", "on", "map"].map((name) => [attribute("input"), attribute(name)]),
        },
      ],
    },
    {
      mode: "data",
      type: "terraform_remote_state",
      name: "a",
      provider: BUILT_IN,
      instances: [{ attributes: { outputs: "CANARY-3" } }],
    },
    {
      mode: "managed",
      type: "unrecorded_thing",
      name: "a",
      provider: 'provider["h/n/unrecorded"]',
      instances: [{ attributes: { password: "CANARY-4" } }],
    },
  ],
};

test("a masked state has no secret, nor any object that no schema could mask, and gets stand-ins of the right types", () => {
  const startState = maskStartState(maskerOf("CANARY-known"), { ...contentsOf(STATE), leftBy: null }, []);
  const shown = [
    ...startState.objects.map(({ attributes }) => attributes),
    ...startState.outputs.map(({ content }) => content),
  ];
  expect(shown.map((value) => formatNotation(value)).join()).not.toMatch(/CANARY|1234|true/);

  const { resources, outputs } = JSON.parse(startStateText(fixtureOf([]), { startState }, { modernises: false }));
  expect(resources.map(({ type }) => type)).toEqual(["terraform_data"]);
  const { value, type } = resources[0].instances[0].attributes.output;
  expect(value).toMatchObject({ open: "public", pin: 1, on: false });
  expect(Object.keys(type[1].map[1])).toEqual(Object.keys(value.map));
  expect(outputs.open.value).toMatch(/^has TfwireStandIn/);
});

test("a provider of Terraform 0.12 gets its modern address when that is asked for", () => {
  const resources = [
    { mode: "managed", type: "t", name: "n", provider: "module.a.provider.aws.west", instances: [{ attributes: {} }] },
  ];
  const text = startStateText(fixtureOf([]), { startState: contentsOf({ resources }) }, { modernises: true });
  expect(JSON.parse(text).resources[0].provider).toBe('module.a.provider["registry.terraform.io/hashicorp/aws"].west');
});
