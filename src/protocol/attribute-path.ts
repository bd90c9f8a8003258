/** The `AttributePath` message, which diagnostics and `requires_replace` use to point at an attribute. */
import { ELEMENT, type Path, type Step } from "../values/path.js";
import { readFields, writeFields } from "./protobuf.js";

/** The field numbers of `AttributePath` and of its `Step`, which are the same in both protocols. */
const PATH_FIELDS = { steps: 1 };
const STEP_FIELDS = { attributeName: 1, elementKeyString: 2, elementKeyInt: 3 };

export function readAttributePath(message: Buffer): Path {
  return readFields(message).map(({ data }) => readStep(data));
}

/** A step that selects nothing stands for an element of a set, which the protocol cannot address. */
function readStep(message: Buffer): Step {
  const selector = readFields(message).at(-1);
  if (selector?.id === STEP_FIELDS.attributeName) return selector.data.toString();
  if (selector?.id === STEP_FIELDS.elementKeyString) return { key: selector.data.toString() };
  return selector?.integer === undefined ? ELEMENT : Number(selector.integer);
}

export function writeAttributePath(path: Path): Uint8Array {
  return writeFields(path.map((step) => [PATH_FIELDS.steps, writeStep(step)]));
}

function writeStep(step: Step): Uint8Array {
  if (typeof step === "string") return writeFields([[STEP_FIELDS.attributeName, Buffer.from(step)]]);
  if (typeof step === "number") return writeFields([[STEP_FIELDS.elementKeyInt, BigInt(step)]]);
  if ("key" in step) return writeFields([[STEP_FIELDS.elementKeyString, Buffer.from(step.key)]]);
  return writeFields([]);
}
