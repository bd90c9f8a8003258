import { numberFromFloat } from "./number.js";
import { type EncodedNumber, numberSentAs } from "./number-encoding.js";
import { type Path, ValueError } from "./path.js";
import { MIN_SHARED_LENGTH, sharedTextOfBytes } from "./shared-text.js";
import { textOfBytes } from "./text.js";
import { asBuffer } from "./value.js";

/** One MessagePack item. The members of an array or map follow as further tokens. */
export type Token = { readonly format: string } & (
  | { readonly kind: "nil" }
  | { readonly kind: "bool"; readonly value: boolean }
  /** The `value` of a number is canonical text, or `-0`. */
  | { readonly kind: "number" | "str"; readonly value: string }
  | { readonly kind: "bin"; readonly data: Buffer }
  | { readonly kind: "ext"; readonly code: number; readonly data: Buffer }
  | { readonly kind: "array" | "map"; readonly length: number }
);

/** The text of a `str` or a `bin`. Core accepts either wherever it expects text. */
export function tokenText(token: Token): string | undefined {
  if (token.kind === "str") return token.value;
  return token.kind === "bin" ? textOfBytes(token.data) : undefined;
}

/** The number in a token, if it has one. A number that no integer or float holds exactly is sent as text. */
export function tokenNumber(token: Token): EncodedNumber | undefined {
  if (token.kind === "number") return numberSentAs(token.format.startsWith("float") ? "float" : "integer", token.value);
  const text = tokenText(token);
  return text === undefined ? undefined : numberSentAs("decimal", text);
}

type Family = "bin" | "ext" | "float" | "uint" | "int" | "fixext" | "str" | "array" | "map";

const FIRST_SIZED_FORMAT = 0xc4;

/**
 * The formats whose first bytes run from 0xc4 to 0xdf, in that order. Each has a family and a width in bytes. The width
 * is that of the number or length that follows or, for `fixext`, that of the data.
 */
const WIDTHS_BY_FAMILY: readonly (readonly [Family, readonly number[]])[] = [
  ["bin", [1, 2, 4]],
  ["ext", [1, 2, 4]],
  ["float", [4, 8]],
  ["uint", [1, 2, 4, 8]],
  ["int", [1, 2, 4, 8]],
  ["fixext", [1, 2, 4, 8, 16]],
  ["str", [1, 2, 4]],
  ["array", [2, 4]],
  ["map", [2, 4]],
];
const SIZED_FORMATS = WIDTHS_BY_FAMILY.flatMap(([family, widths]) =>
  widths.map((width) => {
    // The specification names `fixext` formats by bytes, and the others by bits.
    const size = family === "fixext" ? width : width * 8;
    return { family, width, format: `${family}${size}` };
  }),
);

/** Reads tokens one at a time. No library is used, because they hide the offsets and formats that `--hex` shows. */
export class TokenReader {
  offset = 0;
  private readonly buffer: Buffer;

  constructor(data: Uint8Array) {
    this.buffer = asBuffer(data);
  }

  /** How many bytes have not been read. */
  get remaining(): number {
    return this.buffer.length - this.offset;
  }

  /** Reads the next token. `path` says where in the value it belongs, and is used in errors. */
  next(path: Path): Token {
    const first = this.buffer[this.advance(1, path)] as number;
    if (first <= 0x7f) return { format: "fixint", kind: "number", value: String(first) };
    if (first >= 0xe0) return { format: "fixint", kind: "number", value: String(first - 0x100) };
    if (first <= 0x8f) return { format: "fixmap", kind: "map", length: first & 0x0f };
    if (first <= 0x9f) return { format: "fixarray", kind: "array", length: first & 0x0f };
    if (first <= 0xbf) return { format: "fixstr", kind: "str", value: this.readText(first & 0x1f, path) };
    if (first === 0xc0) return { format: "nil", kind: "nil" };
    if (first === 0xc2 || first === 0xc3) return { format: "bool", kind: "bool", value: first === 0xc3 };

    const sized = SIZED_FORMATS[first - FIRST_SIZED_FORMAT];
    if (!sized) throw new ValueError(path, `byte ${this.offset - 1} is 0xc1, which MessagePack never uses`);
    const { family, width, format } = sized;
    if (family === "fixext") return this.readExtension(format, width, path);
    const at = this.advance(width, path);
    if (family === "float" || family === "int" || family === "uint") {
      return { format, kind: "number", value: this.numberAt(at, family, width, path) };
    }
    const length = this.buffer.readUIntBE(at, width);
    if (family === "str") return { format, kind: "str", value: this.readText(length, path) };
    if (family === "bin") return { format, kind: "bin", data: this.readBytes(length, path) };
    if (family === "ext") return this.readExtension(format, length, path);
    if (length > this.remaining) {
      throw new ValueError(path, `${format} claims ${length} members in ${this.remaining} bytes`);
    }
    return { format, kind: family, length };
  }

  private numberAt(at: number, family: "float" | "int" | "uint", width: number, path: Path): string {
    const { buffer } = this;
    if (family === "int") return String(width === 8 ? buffer.readBigInt64BE(at) : buffer.readIntBE(at, width));
    if (family === "uint") return String(width === 8 ? buffer.readBigUInt64BE(at) : buffer.readUIntBE(at, width));
    const float = width === 8 ? buffer.readDoubleBE(at) : buffer.readFloatBE(at);
    const text = numberFromFloat(float);
    if (text === undefined) throw new ValueError(path, "NaN is not a Terraform number");
    return Object.is(float, -0) ? "-0" : text;
  }

  private readExtension(format: string, length: number, path: Path): Token {
    const code = this.buffer.readInt8(this.advance(1, path));
    return { format, kind: "ext", code, data: this.readBytes(length, path) };
  }

  private readText(length: number, path: Path): string {
    const start = this.advance(length, path);
    if (length >= MIN_SHARED_LENGTH) return sharedTextOfBytes(this.buffer.subarray(start, this.offset));
    const text = this.buffer.toString("utf8", start, this.offset);
    // Invalid bytes decode to the replacement character, so only text that has one needs the full check.
    return text.includes("\uFFFD") ? textOfBytes(this.buffer.subarray(start, this.offset)) : text;
  }

  private readBytes(length: number, path: Path): Buffer {
    const start = this.advance(length, path);
    return this.buffer.subarray(start, this.offset);
  }

  /** Moves past `length` bytes, and returns the offset of the first. */
  private advance(length: number, path: Path): number {
    if (length > this.remaining) throw new ValueError(path, `the data ends early, at byte ${this.buffer.length}`);
    this.offset += length;
    return this.offset - length;
  }
}
