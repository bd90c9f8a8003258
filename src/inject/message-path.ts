import { TfwireError } from "../errors.js";
import type { Side } from "../protocol/slots.js";
import { type Path, parsePath } from "../values/path.js";

/** A place in one of a call's messages. The first step is a protobuf field. */
export interface MessagePath {
  readonly side: Side;
  readonly steps: Path;
}

/** Reads a path such as `response.planned_state.tags["team"]`. */
export function parseMessagePath(text: string): MessagePath {
  const [side, ...steps] = parsePath(text);
  if ((side === "request" || side === "response") && steps.length > 0) return { side, steps };
  throw new TfwireError(
    `${JSON.stringify(text)} names no field of the request or the response`,
    "Write it like request.config.length or response.planned_state.length.",
  );
}
