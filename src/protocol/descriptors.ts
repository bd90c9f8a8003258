/** The row types of descriptors.generated.ts, which is made from `proto/`, and lookups in its tables. */
import { MESSAGES } from "./descriptors.generated.js";

/** A field of a protobuf message. */
export interface Field {
  readonly id: number;
  readonly name: string;
  /** A scalar's name, or the full name of a message or enum. For a map, the type of its values: keys are strings. */
  readonly type: string;
  /** An `optional` field is sent even when it is zero, so zero can be told from absent. */
  readonly label?: "optional" | "repeated" | "map";
}

/** A gRPC method: the full names of its two messages, and whether each side is a stream. */
export interface Rpc {
  readonly request: string;
  readonly response: string;
  readonly requestStream: boolean;
  readonly responseStream: boolean;
}

/** The field numbers of the `DynamicValue` message, which are the same in both protocols. */
export const DYNAMIC_VALUE_FIELDS = { msgpack: 1, json: 2 } as const;

/** The fields of a message type, or none if `proto/` does not have it. */
export function fieldsOf(messageType: string): readonly Field[] {
  return MESSAGES[messageType] ?? [];
}

export function findField(messageType: string, name: string): Field | undefined {
  return fieldsOf(messageType).find((field) => field.name === name);
}

/** The name of a message or enum without its package, which makes it the same in both protocols. */
export function shortName(type: string): string {
  return type.slice(type.indexOf(".") + 1);
}

/** Whether a field is a type constraint or raw state. Both are declared as bytes, and always hold JSON. */
export function holdsJson({ type, name }: Field): boolean {
  return type === "bytes" && (name === "type" || name === "json");
}

export function holdsPath({ type }: Field): boolean {
  return shortName(type) === "AttributePath";
}
