/** Finding secrets under layers of encoding. All text here is binary strings: see `toBinary`. */

import { isUtf8 } from "node:buffer";
import { joinLiterals } from "../values/template.js";
import type { Part } from "../values/value.js";
import { ENCODINGS, encode, fromBinary } from "./encodings.js";
import { ESCAPINGS, undoEscapes } from "./escapes.js";
import { findGzip } from "./gzip.js";
import type { Hit } from "./needles.js";

/** A range that holds a secret, with the template that rebuilds the range. */
type Span = Hit<readonly Part[]>;

export interface KnownSecrets {
  /** Whether no text is known to be secret, so that only a shape can be found. */
  readonly isEmpty: boolean;
  /** Finds secrets that are not encoded. `isText` is false for decoded data that is mostly not text. */
  searchPlain(binary: string, isText: boolean): Span[];
  /** Makes text a secret of its own, because it holds one but cannot be rebuilt from it. */
  maskWhole(binary: string): readonly Part[];
}

/** Finds the secrets in text from which one layer of encoding has been removed. */
type DecodedSearch = (decoded: string) => Span[];

/** How many layers of encoding are removed. JSON in base64 in JSON is three. */
const MAX_LAYERS = 3;
/** How many times gzip data within gzip data is unpacked. The count of layers starts again inside each. */
const MAX_GZIP_DEPTH = 3;

const MIN_BASE64_LENGTH = 8;
// These are not written with `{8,}`, because V8 then runs out of stack on a run of several megabytes.
const BASE64_RUN = /[\w+/-]{8}[\w+/-]*={0,2}/g;
const HEX_RUN = /[\da-fA-F]{12}[\da-fA-F]*/g;

/** Printable ASCII, white space, or what looks like a character in UTF-8. */
const TEXT_CHARACTERS = /[\s!-~]+|[\xc2-\xf4][\x80-\xbf]{1,3}/g;
const TEXT_SAMPLE_BYTES = 2048;

/**
 * The template of a binary string that holds secrets, or undefined if it holds none. This does not search for every
 * encoded form of every secret. It undoes each encoding that it sees, and searches the result.
 */
export function findSecrets(binary: string, known: KnownSecrets): Part[] | undefined {
  const spans = scan(binary, known, MAX_LAYERS, MAX_GZIP_DEPTH);
  return spans.length > 0 ? buildTemplate(binary, spans, 0, binary.length) : undefined;
}

function scan(text: string, known: KnownSecrets, layersLeft: number, gzipsLeft: number): Span[] {
  const isText = layersLeft === MAX_LAYERS || isMostlyText(text);
  const plainSpans = known.searchPlain(text, isText);
  const isOneSecret = plainSpans.some(({ start, end }) => start === 0 && end === text.length);
  if (isOneSecret) return resolveOverlaps(text, plainSpans, known);

  const searchDecoded: DecodedSearch = (decoded) => scan(decoded, known, layersLeft - 1, gzipsLeft);
  const scanners = layersLeft > 0 && isText ? [scanEscapes, scanBase64, scanHex] : [];
  const decodedSpans = scanners.flatMap((scanner) => scanner(text, searchDecoded));
  return resolveOverlaps(text, [...plainSpans, ...scanGzip(text, known, gzipsLeft), ...decodedSpans], known);
}

/** Data that is too large or too deeply nested to be searched counts as holding a secret, if any is known. */
function scanGzip(source: string, known: KnownSecrets, gzipsLeft: number): Span[] {
  const gzip = findGzip(source);
  if (!gzip) return [];
  const { start, content } = gzip;
  const canSearch = content !== undefined && gzipsLeft > 0;
  const holdsSecret = canSearch ? scan(content, known, MAX_LAYERS, gzipsLeft - 1).length > 0 : !known.isEmpty;
  return holdsSecret ? [{ start, end: source.length, found: known.maskWhole(source.slice(start)) }] : [];
}

function isMostlyText(binary: string): boolean {
  const sample = binary.slice(0, TEXT_SAMPLE_BYTES);
  const otherBytes = sample.replace(TEXT_CHARACTERS, "").length;
  return otherBytes <= sample.length / 4;
}

function encodingsOf(family: string): string[] {
  return [...ENCODINGS.keys()].filter((name) => name.startsWith(family));
}

/** The encoding of `family` that turns `plain` into exactly `encoded`, if there is one. */
function findEncoding(family: string, plain: string, encoded: string): string | undefined {
  return encodingsOf(family).find((name) => encode(name, fromBinary(plain)).toString("latin1") === encoded);
}

/** The template for encoded text. If no encoding reproduces it, it is still masked, with the family's default. */
function encodedPart(family: string, plain: string, encoded: string, plainParts: readonly Part[]): Part[] {
  const encoding = findEncoding(family, plain, encoded) ?? encodingsOf(family)[0] ?? family;
  return [{ encoding, of: plainParts }];
}

function scanEscapes(source: string, searchDecoded: DecodedSearch): Span[] {
  const spans: Span[] = [];
  const searched = new Set<string>();
  for (const escaping of ESCAPINGS) {
    const unescaped = undoEscapes(source, escaping);
    if (!unescaped || searched.has(unescaped.text)) continue;
    searched.add(unescaped.text);
    for (const span of searchDecoded(unescaped.text)) {
      const start = unescaped.origin(span.start);
      const end = unescaped.origin(span.end);
      const plain = unescaped.text.slice(span.start, span.end);
      const escaped = source.slice(start, end);
      const found = plain === escaped ? span.found : encodedPart(escaping.family, plain, escaped, span.found);
      spans.push({ start, end, found });
    }
  }
  return spans;
}

function scanBase64(source: string, searchDecoded: DecodedSearch): Span[] {
  const spans: Span[] = [];
  for (const match of source.matchAll(BASE64_RUN)) {
    const run = match[0];
    // The run may start with characters that are not part of the base64, so each of the four alignments is tried.
    for (let skipped = 0; skipped < 4 && run.length - skipped >= MIN_BASE64_LENGTH; skipped++) {
      const offset = match.index + skipped;
      for (const { start, end, found } of scanAlignedBase64(run.slice(skipped), searchDecoded)) {
        spans.push({ start: offset + start, end: offset + end, found });
      }
    }
  }
  return spans;
}

/** A range of decoded bytes, with the spans that lie inside it. */
interface ByteRange {
  readonly from: number;
  to: number;
  readonly spans: Span[];
}

function scanAlignedBase64(digits: string, searchDecoded: DecodedSearch): Span[] {
  const data = Buffer.from(digits, "base64");
  const plain = data.toString("latin1");
  const plainSpans = searchDecoded(plain);
  if (plainSpans.length === 0) return [];

  // Exact base64 of text is masked as a whole, so that it can be rebuilt around a secret of another length.
  const isEncodedText = isUtf8(data) && isMostlyText(plain) && findEncoding("base64", plain, digits) !== undefined;
  const ranges = isEncodedText
    ? [{ from: 0, to: plain.length, spans: plainSpans }]
    : widenToBase64Groups(plainSpans, plain.length);
  return ranges.map(({ from, to, spans }) => {
    const start = (from / 3) * 4;
    const end = Math.min(digits.length, Math.ceil(to / 3) * 4);
    const plainParts = buildTemplate(plain, spans, from, to);
    return { start, end, found: encodedPart("base64", plain.slice(from, to), digits.slice(start, end), plainParts) };
  });
}

/** Widens spans to the groups of three bytes that base64 encodes together, and joins those that then overlap. */
function widenToBase64Groups(spans: readonly Span[], length: number): ByteRange[] {
  const ranges: ByteRange[] = [];
  for (const span of spans) {
    const from = span.start - (span.start % 3);
    const to = Math.min(length, Math.ceil(span.end / 3) * 3);
    const previous = ranges.at(-1);
    if (previous && from < previous.to) {
      previous.to = to;
      previous.spans.push(span);
    } else {
      ranges.push({ from, to, spans: [span] });
    }
  }
  return ranges;
}

function scanHex(source: string, searchDecoded: DecodedSearch): Span[] {
  const spans: Span[] = [];
  for (const match of source.matchAll(HEX_RUN)) {
    // As with base64, the run may start with a digit that is not part of the encoding.
    for (const skipped of [0, 1]) {
      const offset = match.index + skipped;
      const plain = Buffer.from(match[0].slice(skipped), "hex").toString("latin1");
      for (const span of searchDecoded(plain)) {
        const start = offset + span.start * 2;
        const end = offset + span.end * 2;
        const found = encodedPart("hex", plain.slice(span.start, span.end), source.slice(start, end), span.found);
        spans.push({ start, end, found });
      }
    }
  }
  return spans;
}

/** Sorts spans and removes their overlaps. The part of a span that extends past an earlier one stays masked. */
function resolveOverlaps(text: string, spans: Span[], known: KnownSecrets): Span[] {
  spans.sort((a, b) => a.start - b.start || b.end - a.end);
  const resolved: Span[] = [];
  for (const span of spans) {
    const coveredTo = resolved.at(-1)?.end ?? 0;
    if (span.start >= coveredTo) {
      resolved.push(span);
    } else if (span.end > coveredTo) {
      resolved.push({ start: coveredTo, end: span.end, found: known.maskWhole(text.slice(coveredTo, span.end)) });
    }
  }
  return resolved;
}

/** The template of a range of a binary string: the spans' parts, with literal parts between them. */
function buildTemplate(binary: string, spans: readonly Span[], from: number, to: number): Part[] {
  const parts: Part[] = [];
  const addLiteral = (start: number, end: number): void => {
    const data = fromBinary(binary.slice(start, end));
    if (data.length > 0) parts.push(isUtf8(data) ? data.toString() : { bytes: data.toString("base64") });
  };
  let literalStart = from;
  for (const span of spans) {
    addLiteral(literalStart, span.start);
    parts.push(...span.found);
    literalStart = span.end;
  }
  addLiteral(literalStart, to);
  return joinLiterals(parts);
}
