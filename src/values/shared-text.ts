/** A resource's calls and states repeat its values many times. All copies of a long text share one string in memory. */
import { hash } from "node:crypto";
import { Cache } from "../cache.js";
import { digestOfText, textOfBytes } from "./text.js";

/** A shorter text is not worth the hash. */
export const MIN_SHARED_LENGTH = 1024 * 1024;

/** By their SHA-256. Two are enough for an update, whose calls have the old text and the new. */
const latestTexts = new Cache<string, string>(2);

/** The text that `data` holds. It is not decoded again if it was seen lately. */
export function sharedTextOfBytes(data: Buffer): string {
  return latestTexts.get(hash("sha256", data), () => textOfBytes(data));
}

export function sharedText(text: string): string {
  return latestTexts.get(digestOfText("sha256", text).toString("hex"), () => text);
}
