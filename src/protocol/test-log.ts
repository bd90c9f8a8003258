/**
 * The log file of a Go acceptance test. The test library, the provider that runs in the test's process and core all
 * append to it. Most entries are in the text form of go-hclog (see `logPlain` there):
 *
 *     2026-01-02T03:04:05.678Z [DEBUG] notes: Sending HTTP Request: tf_http_req_method=GET Accept="text/plain, text/html"
 */
import { attempt } from "../errors.js";

/** An entry with the members that it has in a provider's JSON log: `@level`, `@message`, `@module` and so on. */
export type TestLogEntry = Readonly<Record<string, unknown>>;

/** The start of an entry of go-hclog, as text or as JSON, or of Go's `log` package, with or without its time. */
const ENTRY_START = /\n(?=\d{4}-\d\d-\d\dT[\d:.Z+-]{13,18} \[|\{"@|\d{4}\/\d\d\/\d\d \d|\[[A-Z]{4,5}\])/;

const TEXT_HEADER = /^(\d{4}-\d\d-\d\dT[\d:.]{12})(Z|[+-]\d{4}) \[([A-Z]{4,5})\] {1,2}(?:([\w.-]+): )?/;
const STANDARD_HEADER = /^(?:\d{4}\/\d\d\/\d\d [\d:.]+ )?(?:\[(TRACE|DEBUG|INFO|WARN|ERROR)\] ?)?/;

const KEY = /( |\n {2})([^\n=:" ][^\n=:"]{0,200})=/y;
const BARE_VALUE = /[^ \n]*/y;
/** A value with line breaks has each of its lines after a bar, and is followed by two spaces. */
const BLOCK_LINE_START = "\n  | ";
const BLOCK_END = "\n  ";

/** Text does not show which values were numbers. These are, in the logs of the SDKs and of the aws provider. */
const NUMERIC_KEY = /(?:_count|_ms|status_code|_step_number|^http\.duration)$/;

/** Cuts whole lines into entries, each of which can have several lines. */
export function splitEntries(lines: string): string[] {
  return lines === "" ? [] : lines.replace(/\n$/, "").split(ENTRY_START);
}

/** An entry of Go's `log` package has no `@timestamp`, because its time is in whole seconds at best. */
export function parseEntry(text: string): TestLogEntry {
  const json = text.startsWith('{"@') ? attempt([SyntaxError], (): TestLogEntry => JSON.parse(text)) : undefined;
  return json ?? parseTextEntry(text) ?? parseStandardEntry(text);
}

function parseStandardEntry(text: string): TestLogEntry {
  const [header = "", level = "DEBUG"] = STANDARD_HEADER.exec(text) ?? [];
  return { "@level": level.toLowerCase(), "@message": text.slice(header.length) };
}

function parseTextEntry(text: string): TestLogEntry | undefined {
  const [header, time, zone = "", level = "", module] = TEXT_HEADER.exec(text) ?? [];
  if (!header) return undefined;
  const { message, fields } = splitMessage(text.slice(header.length));
  const offset = zone === "Z" ? zone : `${zone.slice(0, 3)}:${zone.slice(3)}`;
  return {
    ...Object.fromEntries(fields.map(({ key, value }) => [key, typedValue(key, value)])),
    "@level": level.toLowerCase(),
    "@message": message,
    "@module": module,
    "@timestamp": `${time}${offset}`,
  };
}

function typedValue(key: string, value: string): string | number {
  return NUMERIC_KEY.test(key) && /^(?:0|[1-9]\d{0,14})$/.test(value) ? Number(value) : value;
}

interface FieldValue {
  readonly value: string;
  /** The position after the value. */
  readonly end: number;
}

interface Field extends FieldValue {
  readonly key: string;
}

/** A message can hold anything, so it ends at the first colon after which there are only fields. */
function splitMessage(body: string): { message: string; fields: Field[] } {
  let colon = body.indexOf(":");
  while (colon >= 0) {
    const fields = readFields(body, colon + 1);
    const end = fields.at(-1)?.end ?? colon + 1;
    if (fields.length > 0 && end === body.length) return { message: body.slice(0, colon), fields };
    // The last value may have taken in the right colon.
    colon = body.indexOf(":", Math.max(colon + 1, end - 1));
  }
  return { message: body, fields: [] };
}

function matchAt(pattern: RegExp, text: string, position: number): RegExpExecArray | null {
  pattern.lastIndex = position;
  return pattern.exec(text);
}

function readFields(text: string, start: number): Field[] {
  const fields: Field[] = [];
  for (let field = readField(text, start); field; field = readField(text, field.end)) fields.push(field);
  return fields;
}

function readField(text: string, start: number): Field | undefined {
  const [prefix, separator, key] = matchAt(KEY, text, start) ?? [];
  if (!prefix || !key) return undefined;
  const position = start + prefix.length;
  const value = separator === " " ? readInlineValue(text, position) : readBlock(text, position);
  return value && { key, ...value };
}

function readBlock(text: string, start: number): FieldValue | undefined {
  const lines: string[] = [];
  let position = start;
  while (text.startsWith(BLOCK_LINE_START, position)) {
    const lineEnd = text.indexOf("\n", position + 1);
    if (lineEnd < 0) return undefined;
    lines.push(text.slice(position + BLOCK_LINE_START.length, lineEnd));
    position = lineEnd;
  }
  if (!text.startsWith(BLOCK_END, position)) return undefined;
  // Carriage returns are escaped. They end each line of a logged HTTP message.
  const value = lines.join("\n").replace(/\\r$/gm, "\r");
  return { value, end: position + BLOCK_END.length };
}

function readInlineValue(text: string, start: number): FieldValue | undefined {
  if (text[start] === '"') return readQuoted(text, start);
  const bare = matchAt(BARE_VALUE, text, start)?.[0] ?? "";
  // A list is not quoted, though it can have spaces.
  const isList = bare.startsWith('["') || (bare.startsWith("[") && bare.endsWith(","));
  const end = (isList ? findValueEnd(text, start, "]") : undefined) ?? start + bare.length;
  return { value: text.slice(start, end), end };
}

function readQuoted(text: string, start: number): FieldValue | undefined {
  const end = findValueEnd(text, start, '"');
  if (end === undefined) return undefined;
  return { value: text.slice(start + 1, end - 1).replaceAll('\\"', '"'), end };
}

function isFieldEnd(text: string, position: number): boolean {
  return position === text.length || matchAt(KEY, text, position) !== null;
}

/**
 * The position after the character that closes a value. Quotes in a value are escaped, but backslashes are not. So an
 * escaped quote closes a value that ends in a backslash, which shows only when no later quote fits.
 */
function findValueEnd(text: string, start: number, closer: string): number | undefined {
  let afterEscaped: number | undefined;
  for (let position = start + 1; position < text.length && text[position] !== "\n"; position++) {
    if (text[position] !== closer) continue;
    const isEscaped = text[position - 1] === "\\";
    if (isFieldEnd(text, position + 1)) {
      if (!isEscaped) return position + 1;
      afterEscaped = position + 1;
    } else if (closer === '"' && !isEscaped) {
      break;
    }
  }
  return afterEscaped;
}
