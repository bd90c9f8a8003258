import { isUtf8 } from "node:buffer";
import { secretsIn } from "../values/template.js";
import type { Part } from "../values/value.js";
import { ENCODINGS, encode, fromBinary } from "./encodings.js";
import { ESCAPINGS, undoEscapes } from "./escapes.js";
import type { Hit } from "./needles.js";

type Span = Hit<Part>;

/** Finds secrets as they stand, with no decoding. `isText` is false for decoded data that is mostly not text. */
export type PlainSearch = (binary: string, isText: boolean) => Span[];

/** How many encodings deep a secret is found: JSON in base64 in JSON is three. */
const MAX_NESTING = 3;

// Not `{8,}`, with which V8 runs out of stack on a run of megabytes.
const BASE64_RUN = /[\w+/-]{8}[\w+/-]*={0,2}/g;
const HEX_RUN = /[\da-fA-F]{12}[\da-fA-F]*/g;

/**
 * The template of a binary string that holds secrets, or undefined if it holds none. Rather than search
 * for every spelling of every secret, it undoes each encoding that it sees and searches the result.
 */
export function findSecrets(binary: string, search: PlainSearch): Part[] | undefined {
  const spans = scan(binary, search, MAX_NESTING);
  return spans.length > 0 ? template(binary, spans, 0, binary.length) : undefined;
}

function scan(text: string, search: PlainSearch, depth: number): Span[] {
  const isText = depth === MAX_NESTING || isMostlyText(text);
  const plain = search(text, isText);
  const isWhole = plain.some(({ start, end }) => start === 0 && end === text.length);
  if (depth === 0 || !isText || isWhole) return resolveOverlaps(plain);
  const inner = (decoded: string): Span[] => scan(decoded, search, depth - 1);
  return resolveOverlaps([plain, scanEscapes(text, inner), scanBase64(text, inner), scanHex(text, inner)].flat());
}

function isMostlyText(binary: string): boolean {
  const sample = binary.slice(0, 2048);
  return sample.replace(/[\s!-~]+|[\xc2-\xf4][\x80-\xbf]{1,3}/g, "").length <= sample.length / 4;
}

/** The encoding of `family` that turns `plain` into `encoded`, if any does. */
function encodingBetween(family: string, plain: string, encoded: string): string | undefined {
  return [...ENCODINGS.keys()].find(
    (name) => name.startsWith(family) && encode(name, fromBinary(plain)).toString("latin1") === encoded,
  );
}

/** A spelling that no encoding reproduces is masked all the same, under its family's usual one. */
function encoded(family: string, plain: string, source: string, of: readonly Part[]): Part {
  const usual = [...ENCODINGS.keys()].find((name) => name.startsWith(family)) as string;
  return { encoding: encodingBetween(family, plain, source) ?? usual, of };
}

function scanEscapes(source: string, inner: (text: string) => Span[]): Span[] {
  const seen = new Set<string>();
  return ESCAPINGS.flatMap((escaping) => {
    const view = undoEscapes(source, escaping);
    if (!view || seen.has(view.text)) return [];
    seen.add(view.text);
    return inner(view.text).map((span): Span => {
      const [start, end] = [view.origin(span.start), view.origin(span.end)];
      const [plain, escaped] = [view.text.slice(span.start, span.end), source.slice(start, end)];
      return {
        start,
        end,
        found: plain === escaped ? span.found : encoded(escaping.family, plain, escaped, [span.found]),
      };
    });
  });
}

function scanBase64(source: string, inner: (text: string) => Span[]): Span[] {
  const found: Span[][] = [];
  for (const { 0: run, index } of source.matchAll(BASE64_RUN)) {
    // Other characters may run into the start, so the encoding could begin at any of four offsets.
    for (let skip = 0; skip < 4 && run.length - skip >= 8; skip++) {
      const digits = run.slice(skip);
      const data = Buffer.from(digits, "base64");
      const plain = data.toString("latin1");
      const spans = inner(plain);
      if (spans.length === 0) continue;
      const piece = (from: number, to: number, within: Span[]): Span => {
        const [start, end] = [(from / 3) * 4, Math.min(digits.length, Math.ceil(to / 3) * 4)];
        const part = encoded(
          "base64",
          plain.slice(from, to),
          digits.slice(start, end),
          template(plain, within, from, to),
        );
        return { start: index + skip + start, end: index + skip + end, found: part };
      };
      // Clean text is one piece, so that it can be rebuilt around a secret of another length.
      if (isUtf8(data) && isMostlyText(plain) && encodingBetween("base64", plain, digits))
        found.push([piece(0, plain.length, spans)]);
      else found.push(groupsOfThree(spans, plain.length).map(({ from, to, within }) => piece(from, to, within)));
    }
  }
  return found.flat();
}

/** The stretches of whole three-byte groups that cover the spans. */
function groupsOfThree(spans: readonly Span[], length: number): { from: number; to: number; within: Span[] }[] {
  const groups: { from: number; to: number; within: Span[] }[] = [];
  for (const span of spans) {
    const [from, to] = [span.start - (span.start % 3), Math.min(length, Math.ceil(span.end / 3) * 3)];
    const last = groups.at(-1);
    if (last && from < last.to) Object.assign(last, { to, within: [...last.within, span] });
    else groups.push({ from, to, within: [span] });
  }
  return groups;
}

function scanHex(source: string, inner: (text: string) => Span[]): Span[] {
  return [...source.matchAll(HEX_RUN)].flatMap(({ 0: run, index }) =>
    [0, 1].flatMap((skip) => {
      const plain = Buffer.from(run.slice(skip), "hex").toString("latin1");
      return inner(plain).map((span): Span => {
        const [start, end] = [index + skip + span.start * 2, index + skip + span.end * 2];
        return {
          start,
          end,
          found: encoded("hex", plain.slice(span.start, span.end), source.slice(start, end), [span.found]),
        };
      });
    }),
  );
}

/** Spans in order and apart. What one adds to another that it overlaps stays masked. */
function resolveOverlaps(spans: Span[]): Span[] {
  const resolved: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
    const covered = resolved.at(-1)?.end ?? 0;
    if (span.start >= covered) resolved.push(span);
    else if (span.end > covered)
      resolved.push({ start: covered, end: span.end, found: { secret: secretsIn([span.found])[0] ?? 0 } });
  }
  return resolved;
}

function template(binary: string, spans: readonly Span[], from: number, to: number): Part[] {
  const parts: Part[] = [];
  const addLiteral = (start: number, end: number): void => {
    const data = fromBinary(binary.slice(start, end));
    if (data.length > 0) parts.push(isUtf8(data) ? data.toString() : { bytes: data.toString("base64") });
  };
  let at = from;
  for (const span of spans) {
    addLiteral(at, span.start);
    parts.push(span.found);
    at = span.end;
  }
  addLiteral(at, to);
  return parts;
}
