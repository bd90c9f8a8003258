import { attemptAnything, TfwireError } from "../errors.js";
import type { Path } from "../values/path.js";
import { BOOL, NUMBER, STRING, type Type } from "../values/type.js";
import { entriesOf, mapChildren, textOf, type Value } from "../values/value.js";
import type { Block } from "./block.js";
import { MESSAGES } from "./descriptors.generated.js";
import type { Field } from "./descriptors.js";
import type { Method } from "./methods.js";
import { isNamed, type ProviderSchema, type SchemaKind } from "./schema.js";

export type Side = "request" | "response";
export const SIDES: readonly Side[] = ["request", "response"];

/** What it takes to know the types of a call's values. */
export interface CallContext {
  readonly method: Method;
  readonly schemas: ProviderSchema;
  /** The resource type, action or function that the call is about, if any. */
  readonly typeName: string;
}

/** The type of one DynamicValue, and the schema block that implies it. */
export interface Slot {
  readonly type: Type;
  readonly block?: Block;
}

/** Fields whose schema is not that of the method's subject. */
const OWN_SCHEMA: Readonly<Record<string, SchemaKind>> = {
  provider_meta: "providerMeta",
  identity_data: "identity",
  raw_identity: "identity",
  source_identity: "identity",
  resource_object: "resource",
};

const FIXED_TYPES: Readonly<Record<string, Type>> = {
  include_resource_object: BOOL,
  limit: NUMBER,
  connection: { kind: "map", element: STRING },
};

/** The fields of a request that can name its subject. */
export const NAME_FIELDS: readonly string[] = ["type_name", "target_type_name", "action_type", "name"];

export function typeNameIn(request: Value | undefined): string {
  return NAME_FIELDS.map((field) => textOf(request, field)).find(Boolean) ?? textOf(request, "meta", "type_name");
}

/** The slot of the DynamicValue in `field`, at `index` if it repeats. Throws if no schema covers it. */
export function slotOf({ method, schemas, typeName }: CallContext, field: string, index = 0): Slot {
  const fixed = FIXED_TYPES[field];
  if (fixed) return { type: fixed };
  const kind = OWN_SCHEMA[field] ?? method.subject ?? "provider";
  if (kind === "function") {
    const signature = schemas.signature(typeName);
    const type = field === "result" ? signature?.result : (signature?.parameters[index] ?? signature?.variadic);
    if (type) return { type };
    if (signature) throw new TfwireError(`the function ${typeName} takes ${signature.parameters.length} arguments`);
  } else {
    const block = schemas.schema(kind, typeName)?.block;
    if (block) return { type: block.type, block };
  }
  if (schemas.isEmpty) throw new TfwireError("the provider's schema was not recorded");
  if (isNamed(kind) && typeName === "")
    throw new TfwireError(`the request does not name its ${kind}, as type_name or name does`);
  throw new TfwireError(`the provider has no ${kind} schema${isNamed(kind) ? ` for ${typeName}` : ""}`);
}

export function findSlot(context: CallContext, field: string, index = 0): Slot | undefined {
  return attemptAnything(() => slotOf(context, field, index));
}

/** The block of the thing that a call is about. */
export function subjectBlock(context: CallContext): Block | undefined {
  return findSlot(context, "config")?.block;
}

/** An imported resource names its own type, which may not be the one that was asked for. */
export function contextFor(context: CallContext, ownTypeName: string): CallContext {
  if (ownTypeName === "" || ownTypeName === context.typeName) return context;
  return context.schemas.message("resource", ownTypeName) ? { ...context, typeName: ownTypeName } : context;
}

/** A message or enum's name without its package. */
export function shortName(type: string): string {
  return type.slice(type.indexOf(".") + 1);
}

/** Where in a message a field's value is. */
export interface Place {
  readonly field: Field;
  readonly index: number;
  readonly path: Path;
  readonly context: CallContext;
}

/** Messages that decode to one value, not to an object of their fields. */
const OPAQUE = new Set(["DynamicValue", "RawState", "AttributePath"]);

export function holdsValue({ type }: Field): boolean {
  return shortName(type) === "DynamicValue";
}

export function holdsRawState({ type }: Field): boolean {
  return shortName(type) === "RawState";
}

/** Members that no descriptor names, such as `unknown_fields`. */
const UNNAMED: Field = { id: 0, name: "", type: "bytes" };

/** Replaces each DynamicValue, raw state, path and scalar of a decoded message. */
export function mapFields(
  context: CallContext,
  side: Side,
  message: Value,
  change: (value: Value, place: Place) => Value,
): Value {
  const visit = (value: Value, place: Place): Value => {
    // Schemas hold no values, and walking them would decode them all.
    const isOpaque =
      OPAQUE.has(shortName(place.field.type)) || (context.method.role === "schema" && place.field.label === "map");
    const fields = isOpaque ? undefined : MESSAGES[place.field.type];
    if (!fields || !("entries" in value)) return change(value, place);
    const inner = contextFor(place.context, textOf(value, "type_name"));
    const entries = [...entriesOf(value)].map(([name, member]) => {
      const field = fields.find((each) => each.name === name) ?? UNNAMED;
      const here = { field, index: 0, path: [...place.path, name], context: inner };
      if (field.label !== "repeated" && field.label !== "map") return [name, visit(member, here)] as const;
      const each = mapChildren(member, (item, step) =>
        visit(item, { ...here, index: typeof step === "number" ? step : 0, path: [...here.path, step] }),
      );
      return [name, each] as const;
    });
    return { kind: "object", entries: new Map(entries) };
  };
  return visit(message, { field: { ...UNNAMED, type: context.method[side] }, index: 0, path: [], context });
}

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
