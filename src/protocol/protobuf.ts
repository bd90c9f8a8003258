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

const VARINT = 0;
const LENGTH_DELIMITED = 2;

/** Splits a message into its top-level fields without copying. */
export function readFields(message: Uint8Array): WireField[] {
  const buffer = asBuffer(message);
  const reader = protobuf.Reader.create(buffer);
  const fields: WireField[] = [];
  try {
    while (reader.pos < reader.len) {
      const tag = reader.uint32();
      const [id, wireType, start] = [tag >>> 3, tag & 7, reader.pos];
      if (id === 0) throw new RangeError("field number 0");
      if (wireType === LENGTH_DELIMITED) {
        fields.push({ id, data: asBuffer(reader.bytes()) });
      } else if (wireType === VARINT) {
        const { low, high } = reader.int64();
        fields.push({
          id,
          integer: (BigInt(high | 0) << 32n) | BigInt(low >>> 0),
          data: buffer.subarray(start, reader.pos),
        });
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

/** The payload of the last field with this number, which is the one that counts. */
export function fieldData(fields: readonly WireField[], id: number): Buffer | undefined {
  return fields.findLast((field) => field.id === id)?.data;
}

/** The key and value of a map field's entry. */
export function readMapEntry(entry: Uint8Array): [string, Buffer] {
  const fields = readFields(entry);
  return [fieldData(fields, 1)?.toString() ?? "", fieldData(fields, 2) ?? Buffer.alloc(0)];
}

export function writeFields(fields: Iterable<readonly [id: number, payload: bigint | Uint8Array]>): Uint8Array {
  const writer = protobuf.Writer.create();
  for (const [id, payload] of fields) {
    if (typeof payload === "bigint") writer.uint32((id << 3) | VARINT).int64(String(payload));
    else writer.uint32((id << 3) | LENGTH_DELIMITED).bytes(payload);
  }
  return writer.finish();
}
