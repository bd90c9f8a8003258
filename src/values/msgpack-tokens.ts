import { isUtf8 } from "node:buffer";
import { parseNumber } from "./number.js";
import { type Path, ValueError } from "./path.js";
import { asBuffer } from "./value.js";

/** One MessagePack item. The members of an array or map follow as further tokens. */
export type Token = { readonly format: string } & (
  | { readonly kind: "nil" }
  | { readonly kind: "bool"; readonly value: boolean }
  | { readonly kind: "number" | "str"; readonly value: string }
  | { readonly kind: "bin"; readonly data: Buffer }
  | { readonly kind: "ext"; readonly code: number; readonly data: Buffer }
  | { readonly kind: "array" | "map"; readonly length: number }
);

type Family = "bin" | "ext" | "float" | "uint" | "int" | "fixext" | "str" | "array" | "map";

/** From 0xc4 on, each first byte names a family and the width in bytes of the number that follows. */
const WIDTHS: readonly (readonly [Family, readonly number[]])[] = [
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
const FORMATS = WIDTHS.flatMap(([family, widths]) =>
  widths.map((width) => ({ family, width, format: `${family}${family === "fixext" ? width : width * 8}` })),
);

/** Reads tokens one at a time. Libraries hide offsets and wire formats, which a debugger must show. */
export class TokenReader {
  offset = 0;
  private readonly buffer: Buffer;

  constructor(data: Uint8Array) {
    this.buffer = asBuffer(data);
  }

  get remaining(): number {
    return this.buffer.length - this.offset;
  }

  /** `path` is where the token belongs, for errors. */
  next(path: Path): Token {
    const first = this.buffer[this.skip(1, path)] as number;
    if (first <= 0x7f || first >= 0xe0) return { format: "fixint", kind: "number", value: String((first << 24) >> 24) };
    if (first <= 0x8f) return { format: "fixmap", kind: "map", length: first & 0x0f };
    if (first <= 0x9f) return { format: "fixarray", kind: "array", length: first & 0x0f };
    if (first <= 0xbf) return { format: "fixstr", kind: "str", value: this.text(first & 0x1f, path) };
    if (first === 0xc0) return { format: "nil", kind: "nil" };
    if (first === 0xc2 || first === 0xc3) return { format: "bool", kind: "bool", value: first === 0xc3 };

    const found = FORMATS[first - 0xc4];
    if (!found) throw new ValueError(path, `byte ${this.offset - 1} is 0xc1, which MessagePack never uses`);
    const { family, width, format } = found;
    if (family === "fixext") return this.extension(format, width, path);
    const at = this.skip(width, path);
    if (family === "float" || family === "int" || family === "uint") {
      return { format, kind: "number", value: this.numberAt(at, family, width, path) };
    }
    const length = this.buffer.readUIntBE(at, width);
    if (family === "str") return { format, kind: "str", value: this.text(length, path) };
    if (family === "bin") return { format, kind: "bin", data: this.take(length, path) };
    if (family === "ext") return this.extension(format, length, path);
    if (length > this.remaining)
      throw new ValueError(path, `${format} claims ${length} members in ${this.remaining} bytes`);
    return { format, kind: family, length };
  }

  private numberAt(at: number, family: "float" | "int" | "uint", width: number, path: Path): string {
    const { buffer } = this;
    if (family === "int") return String(width === 8 ? buffer.readBigInt64BE(at) : buffer.readIntBE(at, width));
    if (family === "uint") return String(width === 8 ? buffer.readBigUInt64BE(at) : buffer.readUIntBE(at, width));
    // Already a float on the wire. Its shortest text is what core writes to state.
    const text = parseNumber(String(width === 8 ? buffer.readDoubleBE(at) : buffer.readFloatBE(at)));
    if (text === undefined) throw new ValueError(path, "NaN is not a Terraform number");
    return text;
  }

  private extension(format: string, length: number, path: Path): Token {
    return { format, kind: "ext", code: this.buffer.readInt8(this.skip(1, path)), data: this.take(length, path) };
  }

  private text(length: number, path: Path): string {
    const start = this.skip(length, path);
    const text = this.buffer.toString("utf8", start, this.offset);
    if (text.includes("\uFFFD") && !isUtf8(this.buffer.subarray(start, this.offset))) {
      throw new ValueError(path, "the string is not valid UTF-8");
    }
    return text;
  }

  private take(length: number, path: Path): Buffer {
    return this.buffer.subarray(this.skip(length, path), this.offset);
  }

  private skip(length: number, path: Path): number {
    if (length > this.remaining) throw new ValueError(path, `the data ends early, at byte ${this.buffer.length}`);
    this.offset += length;
    return this.offset - length;
  }
}
