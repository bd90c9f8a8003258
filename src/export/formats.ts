/** The formats of `tfwire export`. */
import type { Extract } from "../fixture/extract.js";
import { type FixtureOptions, fixtureText } from "../fixture/write.js";
import { callJson } from "../model/json.js";
import type { ShownRecording } from "../secrets/masked.js";
import { printJson } from "../values/json.js";
import { type MockOptions, mockFile } from "./mock.js";
import { otlpJson } from "./otlp.js";

/** A format adds to `notes` what the user should be told once the file is written. */
type Options = FixtureOptions & MockOptions & { readonly notes: string[] };

/** Produces the text of a file in pieces, so that a format can be written without holding all of it in memory. */
type Format = (recording: ShownRecording, extract: Extract, options: Options) => Iterable<string>;

function* jsonLines(recording: ShownRecording, { calls, decode }: Extract): Generator<string> {
  for (const call of calls) yield `${printJson(callJson(decode(call), recording.exchanges(call)))}\n`;
}

/** By the name that `--format` takes. */
export const FORMATS = {
  fixture: fixtureText,
  jsonl: jsonLines,
  otlp: (recording, extract) => [printJson(otlpJson(recording, extract)), "\n"],
  mock: (_recording, extract, options) => {
    const { text, notes } = mockFile(extract, options);
    options.notes.push(...notes);
    return [text];
  },
} as const satisfies Record<string, Format>;
