/** Tells whether two texts are spellings of one value. Amounts are compared as integers, and never as floats. */
import { parseDocument } from "yaml";
import { attempt } from "../../errors.js";
import { isJsonRespelling, jsonDocumentIn } from "../../values/diff.js";
import { parseNumber } from "../../values/number.js";
import { string } from "../../values/value.js";

/** Longer text is not parsed as YAML, which takes about a second for each megabyte. */
const MAX_YAML_LENGTH = 256 * 1024;
const MAX_AMOUNT_LENGTH = 40;
/** Amounts and their units each have up to this many decimal places, which are kept by scaling them to integers. */
const PLACES = 9;
const ONE = 10n ** BigInt(PLACES);

const powers = (base: bigint, names: readonly string[]): [string, bigint][] =>
  names.map((name, index) => [name, ONE * base ** BigInt(index + 1)]);

/** Units of size and of CPU. */
const SIZE_UNITS: ReadonlyMap<string, bigint> = new Map([
  ["", ONE],
  ["B", ONE],
  ["m", ONE / 1000n],
  ...powers(1000n, ["k", "M", "G", "T", "P"]),
  ...powers(1024n, ["Ki", "Mi", "Gi", "Ti", "Pi"]),
  ...powers(1024n, ["KiB", "MiB", "GiB", "TiB", "PiB"]),
  ...powers(1024n, ["kB", "MB", "GB", "TB", "PB"]),
]);

/** In seconds, which is also what a bare number counts. */
const TIME_UNITS: ReadonlyMap<string, bigint> = new Map([
  ["", ONE],
  ["ms", ONE / 1000n],
  ["s", ONE],
  ["m", ONE * 60n],
  ["min", ONE * 60n],
  ["h", ONE * 3600n],
  ["d", ONE * 86_400n],
  ["w", ONE * 604_800n],
]);

const AMOUNT = /(\d+)(?:\.(\d{1,9}))?([A-Za-z]*)/gy;
const TIMESTAMP = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(\.\d{1,9})?(Z|[+-]\d\d:\d\d)$/;

/** The sum of the amounts in a text such as `1h30m`, or undefined if it is anything else. */
function amountIn(text: string, units: ReadonlyMap<string, bigint>): bigint | undefined {
  if (text === "" || text.length > MAX_AMOUNT_LENGTH) return undefined;
  let total = 0n;
  let length = 0;
  for (const [written, whole = "", fraction = "", unit = ""] of text.matchAll(AMOUNT)) {
    const factor = units.get(unit);
    if (factor === undefined) return undefined;
    total += BigInt(whole + fraction.padEnd(PLACES, "0")) * factor;
    length += written.length;
  }
  return length === text.length ? total : undefined;
}

/** Also reads the hours, minutes and seconds of ISO 8601, as in `PT1H30M`. */
function secondsIn(text: string): bigint | undefined {
  return amountIn(text.startsWith("PT") ? text.slice(2).toLowerCase() : text, TIME_UNITS);
}

function instantIn(text: string): string | undefined {
  const [, seconds, fraction = "", zone] = TIMESTAMP.exec(text) ?? [];
  const ms = Date.parse(`${seconds}${zone}`);
  return Number.isNaN(ms) ? undefined : `${ms} ${parseNumber(`0${fraction}`)}`;
}

/** The mapping or sequence that a text holds, as JSON with sorted keys. Every scalar stays text. */
function yamlIn(text: string): string | undefined {
  if (text.length > MAX_YAML_LENGTH || !/[:-]\s/.test(text)) return undefined;
  const sortKeys = (_key: string, member: unknown): unknown =>
    member instanceof Map ? { members: [...member].sort(([a], [b]) => (String(a) < String(b) ? -1 : 1)) } : member;
  // The parser throws these on a document that is nested too deeply, or has too many aliases, or holds itself.
  return attempt([RangeError, ReferenceError, TypeError], () => {
    const document = parseDocument(text, { schema: "failsafe", uniqueKeys: false });
    const content: unknown = document.errors.length === 0 ? document.toJS({ mapAsMap: true }) : undefined;
    return typeof content === "object" && content !== null ? JSON.stringify(content, sortKeys) : undefined;
  });
}

/** Compares word by word, since replacing the white space of a long text takes many times its size in memory. */
function haveSameWords(a: string, b: string): boolean {
  const otherWords = b.matchAll(/\S+/g);
  for (const [word] of a.matchAll(/\S+/g)) {
    if (word !== otherWords.next().value?.[0]) return false;
  }
  return otherWords.next().done === true;
}

/** Each other way in which spellings differ, with a function that gives the same result for both. */
const SPELLINGS: readonly (readonly [name: string, normalise: (text: string) => unknown])[] = [
  ["the notation of a number", parseNumber],
  ["units", (text) => amountIn(text, SIZE_UNITS)],
  ["units", secondsIn],
  ["case", (text) => text.toLowerCase()],
  ["the form of a time", instantIn],
  ["a final dot or slash", (text) => text.replace(/[./]$/, "") || undefined],
  ["YAML layout", yamlIn],
];

/** What two spellings differ in, such as `case`. Undefined if they are not the same value. */
export function spellingDifference(a: string, b: string): string | undefined {
  const change = { path: [], before: string(a), after: string(b) };
  if (isJsonRespelling(change)) return "JSON layout";
  // Two JSON documents that differ do so in a key or a value, which the caller looks at one by one.
  if (jsonDocumentIn(change.before) && jsonDocumentIn(change.after)) return undefined;
  if (haveSameWords(a, b)) return "white space";
  const isSame = (normalise: (text: string) => unknown): boolean => {
    const normal = normalise(a);
    return normal !== undefined && normal === normalise(b);
  };
  return SPELLINGS.find(([, normalise]) => isSame(normalise))?.[0];
}
