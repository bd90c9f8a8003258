/** A provider made of closures, for what no released provider does. It is served to real CLIs by reattach, or by fake-plugin.ts. */
import type { CallHandler } from "../../src/plugin/server.js";
import { decodeMessage, peekTypeName } from "../../src/protocol/decode.js";
import { encodeMessage } from "../../src/protocol/encode.js";
import { ProviderSchema, schemaSourceFromValue } from "../../src/protocol/schema.js";
import { parseJson } from "../../src/values/json.js";
import { formatNotation, fromNotation } from "../../src/values/notation.js";

export const UNKNOWN = { $unknown: {} };

/** A value that does not fit its schema, given as MessagePack. */
export const raw = (data: Uint8Array) => ({ $undecodable: { data: { $bytes: Buffer.from(data).toString("base64") } } });

export const attribute = (name: string, type: unknown, ...flags: string[]) => ({
  name,
  type,
  ...Object.fromEntries(flags.map((flag) => [flag, true])),
});
export const schemaOf = (attributes: object[], block_types: object[] = [], version = 0) => ({
  version,
  block: { attributes, block_types },
});

export const THING = schemaOf(
  [
    attribute("id", "string", "computed"),
    attribute("name", "string", "optional"),
    attribute("size", "number", "optional", "computed"),
    attribute("tags", ["map", "string"], "optional"),
    attribute("ports", ["set", "number"], "optional"),
    attribute("secrets", ["map", "string"], "optional", "sensitive"),
    attribute("token", "string", "optional", "write_only"),
    attribute("anything", "dynamic", "optional"),
  ],
  [{ type_name: "rule", nesting: "LIST", block: { attributes: [attribute("port", "number", "optional")] } }],
);

const SIMPLE = schemaOf([attribute("name", "string", "optional"), attribute("value", "string", "computed")]);

export const SCHEMA = {
  provider: schemaOf([attribute("region", "string", "optional"), attribute("api_key", "string", "optional")]),
  resource_schemas: { scripted_thing: THING, scripted_other: THING },
  data_source_schemas: { scripted_info: SIMPLE },
  ephemeral_resource_schemas: { scripted_lease: SIMPLE },
  list_resource_schemas: { scripted_thing: schemaOf([]) },
  functions: { echo: { parameters: [{ name: "text", type: "string" }], return: { type: "string" } } },
  server_capabilities: { plan_destroy: true, move_resource_state: true, get_provider_schema_optional: true },
};

export const IDENTITIES = {
  identity_schemas: {
    scripted_thing: { identity_attributes: [{ name: "id", type: "string", required_for_import: true }] },
  },
};

const EMPTY_THING = {
  id: null,
  name: null,
  size: null,
  tags: null,
  ports: null,
  secrets: null,
  token: null,
  anything: null,
  rule: [],
};
export const thing = (members: object) => ({ ...EMPTY_THING, ...members });

const unwrap = ({ anything, ...rest }) =>
  thing({ ...rest, anything: anything && { $type: anything.type, $value: anything.value } });

/** A well-behaved provider. Requests and answers are in the notation of fixtures. */
const HEALTHY = {
  GetProviderSchema: () => SCHEMA,
  PlanResourceChange: ({ prior_state: prior, proposed_new_state: proposed }) => ({
    planned_state: proposed && { ...proposed, id: prior?.id ?? UNKNOWN, size: proposed.size ?? 1, token: null },
  }),
  ApplyResourceChange: ({ planned_state: planned, prior_state: prior }) => ({
    new_state: planned && { ...planned, id: prior?.id ?? `id-of-${planned.name}` },
  }),
  ReadResource: ({ current_state }) => ({ new_state: current_state }),
  UpgradeResourceState: ({ raw_state }) => ({ upgraded_state: unwrap(raw_state.json) }),
  MoveResourceState: ({ source_state }) => ({ target_state: unwrap(source_state.json) }),
  ImportResourceState: ({ type_name, id }) => ({
    imported_resources: [{ type_name, state: thing({ id: id ?? "by-identity", name: "a", size: 1 }) }],
  }),
  ReadDataSource: ({ config }) => ({ state: { ...config, value: "read" } }),
  OpenEphemeralResource: ({ config }) => ({ result: { ...config, value: "CANARY-lease" } }),
  CallFunction: ({ arguments: [text] }) => ({ result: text }),
};

const toValue = (plain: unknown) => fromNotation(parseJson(JSON.stringify(plain)));

/** Each override gets the request and the healthy answer. It returns a message, or an array for a stream. */
export function scriptedHandler(overrides = {}): CallHandler {
  const answer = (name: string, request: unknown) => {
    const healthy = HEALTHY[name]?.(request) ?? {};
    return overrides[name] ? overrides[name](request, healthy) : healthy;
  };
  return async (method, requests) => {
    const described = ["GetProviderSchema", "GetResourceIdentitySchemas"].map((name) =>
      schemaSourceFromValue(toValue(answer(name, {}))),
    );
    const context = { method, schemas: new ProviderSchema(described), typeName: peekTypeName(method, requests[0]) };
    const request = JSON.parse(
      formatNotation(decodeMessage(context, "request", requests[0] ?? Buffer.alloc(0)), { lossless: true }),
    );
    const messages = [await answer(method.name, request)].flat();
    return {
      messages: messages.map((message) => encodeMessage(context, "response", toValue(message))),
      status: "OK",
      statusMessage: "",
    };
  };
}

export const SCRIPTED = "example.test/tfwire/scripted";
export const REQUIRING_SCRIPTED = `terraform {\n  required_providers {\n    scripted = { source = "${SCRIPTED}" }\n  }\n}\n`;
