import type { Extract } from "../fixture/extract.js";
import { type FixtureOptions, fixtureJson } from "../fixture/write.js";
import { callJson } from "../model/json.js";
import type { Recording } from "../model/recording.js";
import { printJson } from "../values/json.js";
import { mockFile } from "./mock.js";
import { otlpJson } from "./otlp.js";

/** Gives a file's text, in pieces. */
type Format = (recording: Recording, extract: Extract, options: FixtureOptions) => Iterable<string>;

function* jsonLines(_recording: Recording, { calls, decode }: Extract): Generator<string> {
  for (const call of calls) yield `${printJson(callJson(decode(call)))}\n`;
}

export const FORMATS = {
  fixture: (recording, extract, options) => [printJson(fixtureJson(recording, extract, options), true), "\n"],
  jsonl: jsonLines,
  otlp: (recording, extract) => [printJson(otlpJson(recording, extract)), "\n"],
  mock: (_recording, extract) => [mockFile(extract)],
} as const satisfies Record<string, Format>;
