/** The protobuf wire format: fields by number, with no knowledge of what they mean. */
import protobuf from "protobufjs/minimal.js";
import { TfwireError } from "../errors.js";
import { asBuffer } from "../values/value.js";

/** One field as it is on the wire, before any descriptor is applied. */
export interface WireField {
  readonly id: number;
  /** Set for a varint, as a signed 64-bit integer. */
  readonly integer?: bigint;
  /** The payload, without tag or length. */
  readonly data: Buffer;
}

/** What can be written as a field: an integer, or the bytes of a string or a message. */
export type Payload = bigint | Uint8Array;

/** Protobuf sends each entry of a map as a message with these field numbers. */
export const MAP_ENTRY_FIELDS = { key: 1, value: 2 } as const;

/** A field's tag holds its number, and then one of these wire types in its lowest three bits. */
const VARINT = 0;
const LENGTH_DELIMITED = 2;

/** Splits a message into its top-level fields without copying. Throws a TfwireError if it is not protobuf. */
export function readFields(message: Uint8Array): WireField[] {
  const buffer = asBuffer(message);
  const reader = protobuf.Reader.create(buffer);
  const fields: WireField[] = [];
  try {
    while (reader.pos < reader.len) {
      const tag = reader.uint32();
      const id = tag >>> 3;
      const wireType = tag & 7;
      const start = reader.pos;
      if (id === 0) throw new RangeError("field number 0");
      if (wireType === LENGTH_DELIMITED) {
        fields.push({ id, data: asBuffer(reader.bytes()) });
      } else if (wireType === VARINT) {
        const { low, high } = reader.int64();
        const integer = (BigInt(high | 0) << 32n) | BigInt(low >>> 0);
        fields.push({ id, integer, data: buffer.subarray(start, reader.pos) });
      } else {
        reader.skipType(wireType);
        fields.push({ id, data: buffer.subarray(start, reader.pos) });
      }
    }
  } catch (cause) {
    throw new TfwireError(`not a protobuf message: it breaks off near byte ${reader.pos}`, undefined, { cause });
  }
  return fields;
}

/** The payload of the field with this number. If it occurs more than once, protobuf uses the last. */
export function fieldData(fields: readonly WireField[], id: number): Buffer | undefined {
  return fields.findLast((field) => field.id === id)?.data;
}

/** The key and value of a map field's entry. */
export function readMapEntry(entry: Uint8Array): [key: string, value: Buffer] {
  const fields = readFields(entry);
  const key = fieldData(fields, MAP_ENTRY_FIELDS.key)?.toString() ?? "";
  const value = fieldData(fields, MAP_ENTRY_FIELDS.value) ?? Buffer.alloc(0);
  return [key, value];
}

/** Joins fields into a message, in the order given. */
export function writeFields(fields: Iterable<readonly [id: number, payload: Payload]>): Uint8Array {
  const writer = protobuf.Writer.create();
  for (const [id, payload] of fields) {
    if (typeof payload === "bigint") writer.uint32((id << 3) | VARINT).int64(String(payload));
    else writer.uint32((id << 3) | LENGTH_DELIMITED).bytes(payload);
  }
  return writer.finish();
}
