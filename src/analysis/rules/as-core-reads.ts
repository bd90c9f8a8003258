import type { DecodedCall } from "../../model/records.js";
import { findSlot, holdsValue, mapFields, type Side } from "../../protocol/slots.js";
import { asCoreReads } from "../../values/as-core-reads.js";
import type { Value } from "../../values/value.js";

/** The facts and several checks each ask for the same call, so it is converted only once. */
const converted = new WeakMap<DecodedCall, DecodedCall>();

/** A call with each of its values as core reads it, which is not always as it was written. See `asCoreReads`. */
export function callAsCoreReads(decoded: DecodedCall): DecodedCall {
  const cached = converted.get(decoded);
  if (cached) return cached;
  const call = { ...decoded, request: convertSide(decoded, "request"), response: convertSide(decoded, "response") };
  converted.set(decoded, call);
  converted.set(call, call);
  return call;
}

function convertSide(decoded: DecodedCall, side: Side): Value[] {
  return decoded[side].map((message) =>
    mapFields(decoded.context, side, message, (value, { context, field, index }) => {
      const slot = holdsValue(field) ? findSlot(context, field.name, index) : undefined;
      return slot ? asCoreReads(value, slot.type) : value;
    }),
  );
}
