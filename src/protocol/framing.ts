/** gRPC's framing: each message follows a header of one byte for the compression flag and four for the length. */

const HEADER_BYTES = 5;
const LENGTH_OFFSET = 1;

/** The largest message that terraform-plugin-go servers accept. Larger messages are relayed, but not recorded. */
export const MAX_MESSAGE_BYTES = 256 * 1024 * 1024;

/** One gRPC message. */
export interface Frame {
  /** The length of the message in bytes, without its header. */
  readonly size: number;
  readonly compressed: boolean;
  /** Undefined for a message that is over the limit, or of which only the start was sent. */
  readonly data: Buffer | undefined;
}

/** Cuts one direction of a gRPC stream into messages, copying each byte at most once. */
export class Deframer {
  /** The header of the message that is being read, or undefined while a header is being read. */
  private header: Omit<Frame, "data"> | undefined;
  /** What has arrived of that message or header. */
  private pieces: Buffer[] = [];
  private missingBytes = HEADER_BYTES;

  constructor(private readonly maxBytes: number = MAX_MESSAGE_BYTES) {}

  /** The header of a message that has started but is not complete. */
  get unfinished(): Omit<Frame, "data"> | undefined {
    return this.header;
  }

  /** Takes the next bytes of the stream, and returns the messages that they complete. */
  push(chunk: Buffer): Frame[] {
    const frames: Frame[] = [];
    let offset = 0;
    // An empty message is complete as soon as its header is, even at the end of the chunk.
    while (offset < chunk.length || this.missingBytes === 0) {
      const piece = chunk.subarray(offset, offset + this.missingBytes);
      const isTooLarge = this.header !== undefined && this.header.size > this.maxBytes;
      offset += piece.length;
      this.missingBytes -= piece.length;
      if (!isTooLarge) this.pieces.push(piece);
      if (this.missingBytes > 0) break;

      const data = Buffer.concat(this.pieces);
      this.pieces = [];
      if (this.header) {
        frames.push({ ...this.header, data: isTooLarge ? undefined : data });
        this.header = undefined;
        this.missingBytes = HEADER_BYTES;
      } else {
        this.header = { compressed: data[0] === 1, size: data.readUInt32BE(LENGTH_OFFSET) };
        this.missingBytes = this.header.size;
      }
    }
    return frames;
  }
}

/** An uncompressed message with its header. */
export function frame(message: Uint8Array): Buffer {
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32BE(message.length, LENGTH_OFFSET);
  return Buffer.concat([header, message]);
}
