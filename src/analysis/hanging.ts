/** When a call that has not been answered yet counts as hanging. */
import type { Method } from "../protocol/methods.js";

const HANG_MS = 3000;
/** Creating or deleting an object often takes a few seconds, and that is not yet worth a finding. */
const HANG_IN_CHANGE_MS = 10_000;
/** The time waited is brought up to date whenever it has grown by this factor. */
const GROWTH = 1.1;

export function isHanging({ role }: Method, waitedMs: number): boolean {
  return role !== "plumbing" && waitedMs >= (role === "change" ? HANG_IN_CHANGE_MS : HANG_MS);
}

/** A number that goes up now and then while a call waits. Nothing is recorded meanwhile, but its finding must follow. */
export function waitingStep(waitedMs: number): number {
  return Math.floor(Math.log(waitedMs / HANG_MS) / Math.log(GROWTH));
}
