/** Which changes to a call would make a real state differ from reality. */
import { TfwireError } from "../errors.js";
import type { Method } from "../protocol/methods.js";

/** These need no API, but core stores what they return. */
const STATE_CONVERSIONS: readonly Method["kind"][] = [
  "UpgradeResourceState",
  "UpgradeResourceIdentity",
  "MoveResourceState",
];

/**
 * Whether core would store something untrue if a value in this method's messages were changed. The provider's settings
 * count too, since reads in another account or region find nothing.
 */
export function decidesState({ role, kind }: Method): boolean {
  return role === "read" || role === "change" || role === "configure" || STATE_CONVERSIONS.includes(kind);
}

/** `change` says what was asked for, such as `editing ReadResource`. */
export function needsForce(change: string): TfwireError {
  return new TfwireError(
    `${change} would make the real state differ from reality`,
    "Try it under `tfwire replay`, or add --force.",
  );
}
