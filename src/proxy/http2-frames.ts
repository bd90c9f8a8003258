/** Reads one direction of an HTTP/2 connection (RFC 9113) as frames. It does no I/O. */
import hpack from "hpack.js";

/** The frames that say something about calls. A header block and its CONTINUATION frames are one `headers`. */
export type Http2Frame =
  | { readonly kind: "headers"; readonly stream: number; readonly headers: Headers; readonly endsStream: boolean }
  | { readonly kind: "data"; readonly stream: number; readonly data: Buffer; readonly endsStream: boolean }
  | { readonly kind: "reset"; readonly stream: number; readonly errorCode: number }
  | { readonly kind: "goaway"; readonly lastStream: number };

export type Headers = Readonly<Record<string, string>>;

/** The peer's first bytes show that it does not speak HTTP/2 at all. */
export class NotHttp2Error extends Error {}

const TYPE = { data: 0, headers: 1, reset: 3, settings: 4, pushPromise: 5, goaway: 7, continuation: 9 } as const;
const FLAG = { endStream: 0x01, endHeaders: 0x04, padded: 0x08, priority: 0x20 } as const;

const CLIENT_PREFACE = Buffer.from("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n");
const FRAME_HEADER_BYTES = 9;
const PRIORITY_BYTES = 5;
/** The first bit of a stream id is reserved. */
const STREAM_ID_MASK = 0x7fffffff;

/** grpc-go's own limit on the headers of one call. */
export const MAX_HEADER_BLOCK_BYTES = 16 * 1024 * 1024;
/** HPACK's table starts at this size. An encoder that changes the size says so in a header block. */
const INITIAL_HEADER_TABLE_BYTES = 4096;

/** A header block that is waiting for CONTINUATION frames. */
interface OpenHeaderBlock {
  readonly stream: number;
  readonly endsStream: boolean;
  readonly fragments: Buffer[];
  size: number;
}

function withoutPadding(payload: Buffer, flags: number): Buffer {
  if ((flags & FLAG.padded) === 0) return payload;
  const end = payload.length - payload.readUInt8(0);
  if (end < 1) throw new Error("a frame has more padding than payload");
  return payload.subarray(1, end);
}

export class Http2FrameReader {
  private readonly decompressor = hpack.decompressor.create({ table: { maxSize: MAX_HEADER_BLOCK_BYTES } });
  /** The start of a frame that is not complete yet. It is joined only once all of `neededBytes` have come. */
  private unread: Buffer[] = [];
  private unreadBytes = 0;
  private neededBytes = 0;
  private hasStarted = false;
  private headerBlock: OpenHeaderBlock | undefined;

  constructor(
    private readonly sender: "client" | "server",
    private readonly onFrame: (frame: Http2Frame) => void,
  ) {
    this.decompressor.updateTableSize(INITIAL_HEADER_TABLE_BYTES);
  }

  /** Takes the next bytes, split anywhere. It throws if they are malformed, and is of no use after that. */
  push(chunk: Buffer): void {
    this.unread.push(chunk);
    this.unreadBytes += chunk.length;
    if (this.unreadBytes < this.neededBytes) return;

    const bytes = this.unread.length === 1 ? chunk : Buffer.concat(this.unread);
    const offset = this.readFrames(bytes);
    this.unread = offset < bytes.length ? [bytes.subarray(offset)] : [];
    this.unreadBytes = bytes.length - offset;
  }

  /** Reads the complete frames in `bytes`, notes how much the next one needs, and returns where it starts. */
  private readFrames(bytes: Buffer): number {
    let offset = 0;
    if (!this.hasStarted) {
      const prefaceBytes = this.sender === "client" ? CLIENT_PREFACE.length : 0;
      this.neededBytes = prefaceBytes + FRAME_HEADER_BYTES;
      if (bytes.length < this.neededBytes) return 0;
      this.checkStart(bytes, prefaceBytes);
      offset = prefaceBytes;
    }
    for (;;) {
      this.neededBytes = FRAME_HEADER_BYTES;
      if (bytes.length - offset < this.neededBytes) return offset;
      this.neededBytes += bytes.readUIntBE(offset, 3);
      if (bytes.length - offset < this.neededBytes) return offset;

      const type = bytes.readUInt8(offset + 3);
      const flags = bytes.readUInt8(offset + 4);
      const stream = bytes.readUInt32BE(offset + 5) & STREAM_ID_MASK;
      this.readFrame(type, flags, stream, bytes.subarray(offset + FRAME_HEADER_BYTES, offset + this.neededBytes));
      offset += this.neededBytes;
    }
  }

  /** A client starts with the preface, and the first frame of either side is SETTINGS. */
  private checkStart(bytes: Buffer, prefaceBytes: number): void {
    const hasPreface = bytes.subarray(0, prefaceBytes).equals(CLIENT_PREFACE.subarray(0, prefaceBytes));
    if (!hasPreface || bytes[prefaceBytes + 3] !== TYPE.settings) throw new NotHttp2Error("it does not speak HTTP/2");
    this.hasStarted = true;
  }

  /** The other frames (SETTINGS, PING, WINDOW_UPDATE and unknown ones) concern only the two peers. */
  private readFrame(type: number, flags: number, stream: number, payload: Buffer): void {
    if (this.headerBlock && type !== TYPE.continuation) throw new Error("another frame interrupts a header block");
    const endsStream = (flags & FLAG.endStream) !== 0;
    switch (type) {
      case TYPE.data:
        this.onFrame({ kind: "data", stream, data: withoutPadding(payload, flags), endsStream });
        break;
      case TYPE.headers: {
        const fragmentStart = (flags & FLAG.priority) === 0 ? 0 : PRIORITY_BYTES;
        this.headerBlock = { stream, endsStream, fragments: [], size: 0 };
        this.addHeaderFragment(stream, flags, withoutPadding(payload, flags).subarray(fragmentStart));
        break;
      }
      case TYPE.continuation:
        this.addHeaderFragment(stream, flags, payload);
        break;
      case TYPE.reset:
        this.onFrame({ kind: "reset", stream, errorCode: payload.readUInt32BE(0) });
        break;
      case TYPE.goaway:
        this.onFrame({ kind: "goaway", lastStream: payload.readUInt32BE(0) & STREAM_ID_MASK });
        break;
      case TYPE.pushPromise:
        throw new Error("gRPC has no PUSH_PROMISE frames");
    }
  }

  private addHeaderFragment(stream: number, flags: number, fragment: Buffer): void {
    const block = this.headerBlock;
    if (block?.stream !== stream) throw new Error("a CONTINUATION frame continues no header block");
    block.fragments.push(fragment);
    block.size += fragment.length;
    if (block.size > MAX_HEADER_BLOCK_BYTES) {
      throw new Error(`a header block has ${block.size} bytes or more, and the limit is ${MAX_HEADER_BLOCK_BYTES}`);
    }
    if ((flags & FLAG.endHeaders) === 0) return;
    this.headerBlock = undefined;
    const headers = this.decodeHeaders(Buffer.concat(block.fragments));
    this.onFrame({ kind: "headers", stream, headers, endsStream: block.endsStream });
  }

  /** Every block must be decoded, needed or not, because each can add to the table that later blocks refer to. */
  private decodeHeaders(block: Buffer): Headers {
    this.decompressor.write(block);
    this.decompressor.execute();
    const headers: Record<string, string> = {};
    for (let field = this.decompressor.read(); field; field = this.decompressor.read()) {
      headers[field.name] = field.value;
    }
    return headers;
  }
}
