/** Prints a large JSON object a piece at a time, so that its text is never in memory as a whole. */
import { type Printable, printJson, quote } from "./json.js";

/** An object whose members are made as they are printed. One that is undefined is left out. */
export class StreamedJson {
  constructor(readonly members: Iterable<readonly [name: string, member: Printable | StreamedJson | undefined]>) {}
}

/** A long string is printed in slices of this many characters. */
const SLICE_LENGTH = 1024 * 1024;

/** A slice may end between the halves of a surrogate pair. Each is then escaped, and they are read back as the pair. */
function* streamString(text: string): Generator<string> {
  yield '"';
  for (let start = 0; start < text.length; start += SLICE_LENGTH) {
    yield quote(text.slice(start, start + SLICE_LENGTH)).slice(1, -1);
  }
  yield '"';
}

/** Indented as by `printJson`. */
export function* streamJson(value: Printable | StreamedJson, indent = ""): Generator<string> {
  if (typeof value === "string") return yield* streamString(value);
  if (!(value instanceof StreamedJson)) return yield printJson(value, true, indent);
  const memberIndent = `${indent}  `;
  let isEmpty = true;
  for (const [name, member] of value.members) {
    if (member === undefined) continue;
    yield `${isEmpty ? "{" : ","}\n${memberIndent}${quote(name)}: `;
    yield* streamJson(member, memberIndent);
    isEmpty = false;
  }
  yield isEmpty ? "{}" : `\n${indent}}`;
}
