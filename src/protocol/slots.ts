/**
 * Where a message holds Terraform values, and which schema gives each its type. A slot is one DynamicValue field,
 * such as `prior_state`: its bytes cannot be decoded without that type.
 */
import { attempt, TfwireError } from "../errors.js";
import { type Path, ValueError } from "../values/path.js";
import { BOOL, NUMBER, STRING, type Type } from "../values/type.js";
import { mapChildren, type Value } from "../values/value.js";
import type { Block } from "./block.js";
import { MESSAGES } from "./descriptors.generated.js";
import { type Field, findField, holdsPath, shortName } from "./descriptors.js";
import type { FieldName } from "./message-view.js";
import { AnyRequest, type AnyResponse, type ResourceIdentityDataMessage } from "./messages.generated.js";
import type { Method } from "./methods.js";
import { isNamed, type ProviderSchema, type SchemaKind } from "./schema.js";

export type Side = "request" | "response";
export const SIDES: readonly Side[] = ["request", "response"];

/** What is needed to find the types of a call's values. */
export interface CallContext {
  readonly method: Method;
  readonly schemas: ProviderSchema;
  /** The resource type, action or function that the call is about, or the empty string. */
  readonly typeName: string;
}

/** The type of one DynamicValue, and the schema block that implies it. */
export interface Slot {
  readonly type: Type;
  readonly block?: Block;
}

/** Where in a message a field's value is. */
export interface Place {
  readonly field: Field;
  /** The position in a repeated field, and 0 in any other. */
  readonly index: number;
  readonly path: Path;
  readonly context: CallContext;
}

type SlotName = FieldName<AnyRequest> | FieldName<AnyResponse> | FieldName<ResourceIdentityDataMessage>;

/** Most slots take their schema from the subject of the method. These take another kind of schema. */
const SCHEMA_KIND_BY_FIELD: Readonly<Record<string, SchemaKind>> = {
  provider_meta: "providerMeta",
  identity_data: "identity",
  raw_identity: "identity",
  source_identity: "identity",
  resource_object: "resource",
} satisfies Partial<Record<SlotName, SchemaKind>>;

/** Slots whose type is set by the protocol, and not by a schema. */
const TYPE_BY_FIELD: Readonly<Record<string, Type>> = {
  include_resource_object: BOOL,
  limit: NUMBER,
  connection: { kind: "map", element: STRING },
} satisfies Partial<Record<SlotName, Type>>;

const TYPE_NAME_FIELDS = ["type_name", "target_type_name", "action_type", "name"] as const;

/** The fields in which a request can name its resource type, action or function. */
export const NAME_FIELDS: readonly string[] = TYPE_NAME_FIELDS;

/** The resource type, action or function that a decoded request names, or the empty string. */
export function typeNameIn(request: Value | undefined): string {
  const message = new AnyRequest(request);
  const field = TYPE_NAME_FIELDS.find((name) => message[name] !== "");
  return field ? message[field] : message.meta.type_name;
}

/** The slot of the DynamicValue in `field`, at `index` if it repeats. Throws a TfwireError if no schema covers it. */
export function slotOf(context: CallContext, field: string, index = 0): Slot {
  const fixedType = TYPE_BY_FIELD[field];
  if (fixedType) return { type: fixedType };

  const kind = SCHEMA_KIND_BY_FIELD[field] ?? context.method.subject ?? "provider";
  if (kind === "function") return functionSlot(context, field, index);
  const block = context.schemas.schema(kind, context.typeName)?.block;
  if (!block) throw missingSchema(context, kind);
  return { type: block.type, block };
}

function functionSlot(context: CallContext, field: string, index: number): Slot {
  const signature = context.schemas.signature(context.typeName);
  if (!signature) throw missingSchema(context, "function");
  if (field === "result") return { type: signature.result };

  const type = signature.parameters[index] ?? signature.variadic;
  if (!type) throw new TfwireError(`the function ${context.typeName} takes ${signature.parameters.length} arguments`);
  return { type };
}

function missingSchema({ schemas, typeName }: CallContext, kind: SchemaKind): TfwireError {
  if (schemas.isEmpty) return new TfwireError("the provider's schema was not recorded");
  if (!isNamed(kind)) return new TfwireError(`the provider has no ${kind} schema`);
  if (typeName === "") return new TfwireError(`the request does not name its ${kind}, as type_name or name does`);
  return new TfwireError(`the provider has no ${kind} schema for ${typeName}`);
}

/** Like `slotOf`, but undefined if the schema is missing or malformed. */
export function findSlot(context: CallContext, field: string, index = 0): Slot | undefined {
  return attempt([TfwireError], () => slotOf(context, field, index));
}

/** The schema block of the resource type, provider or other subject that a call is about. */
export function subjectBlock(context: CallContext): Block | undefined {
  return findSlot(context, "config")?.block;
}

/** The context for a message that names its own type. An import may return other types than the one asked for. */
export function contextFor(context: CallContext, ownTypeName: string): CallContext {
  if (ownTypeName === "" || ownTypeName === context.typeName) return context;
  return context.schemas.message("resource", ownTypeName) ? { ...context, typeName: ownTypeName } : context;
}

/** The context for the fields of a decoded message, at any level of a request or a response. */
export function contextInside(context: CallContext, message: Value): CallContext {
  // Every message that names a type calls the field `type_name`, as requests do.
  return contextFor(context, new AnyRequest(message).type_name);
}

/** The place of a whole request or response. */
export function placeOfMessage(context: CallContext, side: Side): Place {
  return { field: { id: 0, name: "", type: context.method[side] }, index: 0, path: [], context };
}

/** The place of one field of the message at `parent`. */
export function placeOfField(parent: Place, field: Field, context: CallContext): Place {
  return { field, index: 0, path: [...parent.path, field.name], context };
}

/** Runs `action` on the value at `path` in a message, so that a ValueError gives its path from the message's top. */
export function withPathPrefix<T>(path: Path, action: () => T): T {
  try {
    return action();
  } catch (error) {
    if (error instanceof ValueError) throw new ValueError([...path, ...error.path], error.reason);
    throw error;
  }
}

/** Whether a field is a DynamicValue. */
export function holdsValue({ type }: Field): boolean {
  return shortName(type) === "DynamicValue";
}

/** Whether a field is state as it was stored, which the provider is asked to upgrade or move. */
export function holdsRawState({ type }: Field): boolean {
  return shortName(type) === "RawState";
}

/** Stands in for the descriptor of a member that has none, such as `unknown_fields`. */
const UNDESCRIBED_FIELD: Field = { id: 0, name: "", type: "bytes" };

/** Whether `mapFields` treats a field as one value, and does not look inside it. */
function isLeaf({ field, context }: Place): boolean {
  if (!MESSAGES[field.type] || holdsValue(field) || holdsRawState(field) || holdsPath(field)) return true;
  // Schemas hold no values, and looking inside them would decode them all.
  return context.method.role === "schema" && field.label === "map";
}

/** Replaces each DynamicValue, raw state, attribute path and scalar of a decoded message with what `change` returns. */
export function mapFields(
  context: CallContext,
  side: Side,
  message: Value,
  change: (value: Value, place: Place) => Value,
): Value {
  const mapOne = (value: Value, place: Place): Value => {
    if (isLeaf(place) || !("entries" in value)) return change(value, place);
    const inner = contextInside(place.context, value);
    const entries = new Map<string, Value>();
    for (const [name, member] of value.entries) {
      const field = findField(place.field.type, name) ?? UNDESCRIBED_FIELD;
      entries.set(name, mapField(member, { field, index: 0, path: [...place.path, name], context: inner }));
    }
    return { kind: "object", entries };
  };

  const mapField = (value: Value, place: Place): Value => {
    if (place.field.label !== "repeated" && place.field.label !== "map") return mapOne(value, place);
    return mapChildren(value, (item, step) => {
      const index = typeof step === "number" ? step : 0;
      return mapOne(item, { ...place, index, path: [...place.path, step] });
    });
  };

  return mapOne(message, placeOfMessage(context, side));
}

/** Visits the same parts of a message as `mapFields`. */
export function forEachField(
  context: CallContext,
  side: Side,
  message: Value,
  visit: (value: Value, place: Place) => void,
): void {
  mapFields(context, side, message, (value, place) => {
    visit(value, place);
    return value;
  });
}

/** The DynamicValues of a message, each with its place. */
export function valuesIn(context: CallContext, side: Side, message: Value): { value: Value; place: Place }[] {
  const found: { value: Value; place: Place }[] = [];
  forEachField(context, side, message, (value, place) => {
    if (holdsValue(place.field)) found.push({ value, place });
  });
  return found;
}
