const HEADER_BYTES = 5;

/** What terraform-plugin-go servers accept. Larger messages are relayed, but not kept. */
export const MAX_MESSAGE_BYTES = 256 * 1024 * 1024;

export interface Frame {
  readonly size: number;
  readonly compressed: boolean;
  /** Undefined for a message over the limit. */
  readonly data: Buffer | undefined;
}

/** Cuts one direction of a gRPC stream into messages, copying each byte at most once. */
export class Deframer {
  private chunks: Buffer[] = [];
  private missing = HEADER_BYTES;
  private header: Omit<Frame, "data"> | undefined;

  constructor(private readonly maxBytes: number = MAX_MESSAGE_BYTES) {}

  /** The messages that `chunk` completes. */
  push(chunk: Buffer): Frame[] {
    const frames: Frame[] = [];
    let offset = 0;
    while (offset < chunk.length || this.missing === 0) {
      const piece = chunk.subarray(offset, offset + this.missing);
      const isKept = (this.header?.size ?? 0) <= this.maxBytes;
      offset += piece.length;
      this.missing -= piece.length;
      if (isKept) this.chunks.push(piece);
      if (this.missing > 0) break;

      const data = Buffer.concat(this.chunks);
      this.chunks = [];
      if (this.header) frames.push({ ...this.header, data: isKept ? data : undefined });
      this.header = this.header ? undefined : { compressed: data[0] === 1, size: data.readUInt32BE(1) };
      this.missing = this.header?.size ?? HEADER_BYTES;
    }
    return frames;
  }
}

export function frame(message: Uint8Array): Buffer {
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32BE(message.length, 1);
  return Buffer.concat([header, message]);
}
