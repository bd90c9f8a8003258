import { entriesOf, flagOf, get, itemsOf, NULL, textOf, type Value, withMembers } from "../values/value.js";

/** The names of the protobuf fields that a view has. */
export type FieldName<View extends MessageView> = Exclude<keyof View, keyof MessageView> & string;

/** New values for some of a message's fields. Undefined leaves the field out. */
export type FieldValues<View extends MessageView> = { readonly [Name in FieldName<View>]?: Value | undefined };

/**
 * Typed access to a decoded message. messages.generated.ts has one subclass for each message of `proto/`, with a
 * getter for each field. As in protobuf, an absent field reads as null, empty, zero or false, and an absent message
 * reads as one with no fields.
 */
export abstract class MessageView {
  constructor(readonly asValue: Value = NULL) {}

  /** Whether the message was sent at all. */
  get isPresent(): boolean {
    return this.asValue.kind !== "null";
  }

  /** A field as it was decoded, for code that treats several fields alike or must keep their masking. */
  fieldValue<View extends MessageView>(this: View, name: FieldName<View>): Value {
    return get(this.asValue, name);
  }

  /** Whether the field was sent, even if its value is null. */
  hasField<View extends MessageView>(this: View, name: FieldName<View>): boolean {
    return entriesOf(this.asValue).has(name);
  }

  /** Like `fieldValue`, but undefined if the field was left out, so that it is left out again when it is passed on. */
  sentValue<View extends MessageView>(this: View, name: FieldName<View>): Value | undefined {
    return entriesOf(this.asValue).get(name);
  }

  /** A copy of the message with fields replaced, added or removed. On an empty view, this builds a message. */
  withFields<View extends MessageView>(this: View, fields: FieldValues<View>): Value {
    return withMembers(this.asValue, fields);
  }
}

// The generated getters convert a field with these functions.

export const readText = (value: Value): string => textOf(value);
export const readFlag = (value: Value): boolean => flagOf(value);
export const readValue = (value: Value): Value => value;

/** A fixture that was edited by hand can hold anything here. What is not an integer reads as zero. */
export function readInteger(value: Value): bigint {
  const text = textOf(value);
  return /^-?\d+$/.test(text) ? BigInt(text) : 0n;
}

/** An enum is decoded to its name, or to its number if this version of tfwire does not know it. */
export type EnumName<Name extends string> = Name | `${number}` | "";

export const readEnum = <Name extends string>(value: Value): EnumName<Name> => textOf(value) as EnumName<Name>;

export function readList<Item>(value: Value, read: (item: Value) => Item): readonly Item[] {
  return itemsOf(value).map(read);
}

export function readMap<Item>(value: Value, read: (item: Value) => Item): ReadonlyMap<string, Item> {
  return new Map([...entriesOf(value)].map(([key, item]) => [key, read(item)]));
}
