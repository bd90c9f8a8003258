/** Reads what a Go program says about its own build, as `go version -m` does. */
import { closeSync, fstatSync, openSync, readSync } from "node:fs";

export interface GoBuild {
  /** 23 for Go 1.23.3. */
  readonly goMinor: number;
  /** 53 for grpc-go 1.53.0. */
  readonly grpcMinor: number;
  /** The program's default GODEBUG settings, such as `tlsrsakex=1,tls3des=1`. */
  readonly godebug: string;
}

/** The build information starts with a header: this mark, the size of a pointer, flags, and two pointers. */
const MARK = Buffer.from("\xff Go buildinf:", "latin1");
const HEADER = { alignment: 16, flags: 15, versionPointer: 16, modulesPointer: 24, bytes: 32 };
/** Since Go 1.18 this flag is set, and the version and the list of modules follow the header. */
const INLINE_FLAG = 2;
/** A multiple of the header's alignment, so that no mark is split between two reads. */
const CHUNK_BYTES = 1024 * 1024;
/** Terraform's list of modules has about 25 kB. */
const MAX_TEXT_BYTES = 256 * 1024;

/** Offsets in the header of a 64-bit, little-endian ELF file, and in each entry of its table of segments. */
const ELF = { mark: "\x7fELF\x02\x01", table: 32, entryBytes: 54, entries: 56, bytes: 64 };
const SEGMENT = { offset: 8, address: 16, size: 32, bytes: 56 };

/** Bytes beyond the end of the file are zero. */
function readAt(file: number, position: number, length: number): Buffer {
  const data = Buffer.alloc(length);
  readSync(file, data, 0, length, position);
  return data;
}

function read64(data: Buffer, offset: number): number {
  return Number(data.readBigUInt64LE(offset));
}

/**
 * Searches from the end, which the header is near. The table of sections would name the place, but it differs between
 * systems, and some packaged builds of core have a damaged one.
 */
function findHeader(file: number): number | undefined {
  const lastChunk = Math.floor(fstatSync(file).size / CHUNK_BYTES);
  for (let start = lastChunk * CHUNK_BYTES; start >= 0; start -= CHUNK_BYTES) {
    const chunk = readAt(file, start, CHUNK_BYTES);
    for (let index = chunk.indexOf(MARK); index >= 0; index = chunk.indexOf(MARK, index + 1)) {
      if (index % HEADER.alignment === 0) return start + index;
    }
  }
  return undefined;
}

/** The bytes that an ELF program has at an address in its memory. They are zero for any other kind of file. */
function readMemory(file: number, address: number, length: number): Buffer {
  const header = readAt(file, 0, ELF.bytes);
  const entries = header.toString("latin1").startsWith(ELF.mark) ? header.readUInt16LE(ELF.entries) : 0;
  for (let index = 0; index < entries; index++) {
    const position = read64(header, ELF.table) + index * header.readUInt16LE(ELF.entryBytes);
    const segment = readAt(file, position, SEGMENT.bytes);
    const distance = address - read64(segment, SEGMENT.address);
    const isInside = distance >= 0 && distance < read64(segment, SEGMENT.size);
    if (isInside) return readAt(file, read64(segment, SEGMENT.offset) + distance, length);
  }
  return Buffer.alloc(length);
}

/** A Go string is the address of its bytes, followed by their number. */
function readGoString(file: number, address: number): string {
  const string = readMemory(file, address, 16);
  return readMemory(file, read64(string, 0), Math.min(read64(string, 8), MAX_TEXT_BYTES)).toString("latin1");
}

/** The version of Go, followed by the list of modules and build settings. */
function readBuildText(file: number): string {
  const position = findHeader(file);
  if (position === undefined) return "";
  const header = readAt(file, position, HEADER.bytes);
  const isInline = (header.readUInt8(HEADER.flags) & INLINE_FLAG) !== 0;
  if (isInline) return readAt(file, position + HEADER.bytes, MAX_TEXT_BYTES).toString("latin1");
  const pointers = [read64(header, HEADER.versionPointer), read64(header, HEADER.modulesPointer)];
  return pointers.map((pointer) => readGoString(file, pointer)).join("\n");
}

/** Undefined if the file is not a Go program that uses grpc-go. */
export function readGoBuild(path: string): GoBuild | undefined {
  const file = openSync(path, "r");
  try {
    const text = readBuildText(file);
    const go = /go1\.(\d+)/.exec(text);
    const grpc = /\ndep\tgoogle\.golang\.org\/grpc\tv1\.(\d+)/.exec(text);
    if (!go || !grpc) return undefined;
    const godebug = /\nbuild\tDefaultGODEBUG=(.*)/.exec(text)?.[1] ?? "";
    return { goMinor: Number(go[1]), grpcMinor: Number(grpc[1]), godebug };
  } finally {
    closeSync(file);
  }
}
