/** Finding and unpacking gzip data within a binary string. */
import { constants, inflateRawSync } from "node:zlib";
import { attempt, errorCode } from "../errors.js";
import { fromBinary } from "./encodings.js";

/** gzip's signature, and its one method of compression. */
const GZIP_START = "\x1f\x8b\x08";

// From RFC 1952: the size of the header's fixed part, and the flags for what may follow that.
const FIXED_HEADER_BYTES = 10;
const FLAGS = { checksum: 2, extra: 4, name: 8, comment: 16 };

/** A few kilobytes can unpack to gigabytes. User data, the usual case, is limited to less than one megabyte. */
const MAX_UNPACKED_BYTES = 16 * 1024 * 1024;

export interface GzipData {
  /** It is taken to go on to the end of the text. */
  readonly start: number;
  /** As a binary string. Undefined if it is too large to be searched. */
  readonly content: string | undefined;
}

/** Node's `gunzipSync` refuses data that has anything after it, as that within a longer text does. */
function withoutHeader(gzip: string): string {
  const flags = gzip.charCodeAt(GZIP_START.length);
  let position = FIXED_HEADER_BYTES;
  if (flags & FLAGS.extra) position += 2 + gzip.charCodeAt(position) + 256 * gzip.charCodeAt(position + 1);
  if (flags & FLAGS.name) position = gzip.indexOf("\0", position) + 1;
  if (flags & FLAGS.comment) position = gzip.indexOf("\0", position) + 1;
  return gzip.slice(flags & FLAGS.checksum ? position + 2 : position);
}

/** The first gzip data in a binary string. Data that is cut short gives as much as it has. */
export function findGzip(binary: string): GzipData | undefined {
  const start = binary.indexOf(GZIP_START);
  if (start < 0) return undefined;
  const deflated = fromBinary(withoutHeader(binary.slice(start)));
  const options = { maxOutputLength: MAX_UNPACKED_BYTES, finishFlush: constants.Z_SYNC_FLUSH };
  try {
    const content = attempt(["Z_DATA_ERROR", "Z_BUF_ERROR"], () => inflateRawSync(deflated, options));
    return content && { start, content: content.toString("latin1") };
  } catch (error) {
    if (errorCode(error) === "ERR_BUFFER_TOO_LARGE") return { start, content: undefined };
    throw error;
  }
}
