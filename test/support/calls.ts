import { UNLINKED } from "../../src/model/records.js";
import { decodeMessage } from "../../src/protocol/decode.js";
import { encodeMessage } from "../../src/protocol/encode.js";
import { findMethod } from "../../src/protocol/methods.js";
import { ProviderSchema, schemaSourceFromValue } from "../../src/protocol/schema.js";
import { typeNameIn } from "../../src/protocol/slots.js";
import { parseJson } from "../../src/values/json.js";
import { formatNotation, fromNotation } from "../../src/values/notation.js";
import { SCHEMA } from "./scripted.js";

/** Plain data in the notation of `--json`, as a value, and back. */
export const valueFrom = (plain: unknown) => fromNotation(parseJson(JSON.stringify(plain)));
export const plainOf = (value) => JSON.parse(formatNotation(value));

export function contextOf(name: string, typeName = "scripted_thing", schema: object = SCHEMA) {
  return {
    method: findMethod(name, 6),
    typeName,
    schemas: new ProviderSchema([schemaSourceFromValue(valueFrom(schema))]),
  };
}

/** A call of the scripted provider, as it would come out of a recording. */
export function decodedCall(name: string, request: object, response?: object, schema?: object) {
  const context = contextOf(name, typeNameIn(valueFrom(request)) || undefined, schema);
  const wire = (side, message) =>
    message ? [decodeMessage(context, side, encodeMessage(context, side, valueFrom(message)))] : [];
  const call = {
    ...UNLINKED,
    id: 1,
    session: 1,
    launch: 1,
    provider: "scripted",
    method: context.method,
    typeName: context.typeName,
    status: "OK",
    statusMessage: "",
    failed: false,
    startedAt: 0,
    endedAt: 5,
    requestBytes: 10,
    responseBytes: 10,
  };
  return { call, context, request: wire("request", request), response: wire("response", response) };
}
