/**
 * A recorder that could not see a launch through must not take it, since core would fail with it. It declines before
 * core has had the handshake. The shim then starts the provider again, unrecorded, and the session has a gap.
 */
import { closeSync, openSync, renameSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { dirname, join } from "node:path";
import { errorCode, reasonOf } from "../errors.js";
import { tryOrLog } from "../system/debug.js";
import { assertRoom, MIN_FREE_BYTES } from "../system/private-directory.js";

/** A launch needs five descriptors at once, and the recording up to five more. */
const SPARE_DESCRIPTORS = 10;
/** A launch that is under way may still open its connections to core and to the provider. */
const DESCRIPTORS_PER_OPEN_LAUNCH = 2;

function assertDescriptors(count: number): void {
  const opened: number[] = [];
  try {
    while (opened.length < count) opened.push(openSync(devNull, "r"));
  } finally {
    for (const descriptor of opened) closeSync(descriptor);
  }
}

/** Throws unless the recorder has the room and the descriptors for one more launch in `directory`. */
export function assertCanTakeLaunch(directory: string, openLaunchCount: number): void {
  assertRoom(directory, MIN_FREE_BYTES);
  assertDescriptors(SPARE_DESCRIPTORS + DESCRIPTORS_PER_OPEN_LAUNCH * openLaunchCount);
}

/** Tells the shim to start its provider again once that has been killed. A rename needs no room on the disk. */
export function markDeclined(pathPrefix: string): void {
  tryOrLog("decline a launch", () => renameSync(`${pathPrefix}.launch`, `${pathPrefix}.declined`));
}

/** Tells every shim in `directory` to run its provider unrecorded, and not to wait for a recorder. */
export function markRecorderGone(directory: string): void {
  tryOrLog("tell the shims not to wait", () => writeFileSync(join(directory, "gone"), ""));
}

/** Why the recorder cannot work in its private directory. It names the disk, unless the fault is not the disk's. */
export function describeShortage(directory: string, error: unknown): string {
  const isAboutDescriptors = ["EMFILE", "ENFILE"].includes(errorCode(error) ?? "");
  return isAboutDescriptors ? reasonOf(error) : `in ${dirname(directory)}, ${reasonOf(error)}`;
}

/** The sentence for the session's gap. */
export function describeMissedLaunch(provider: string, directory: string, error: unknown): string {
  return `Calls to ${provider} are not recorded: ${describeShortage(directory, error)}.`;
}
