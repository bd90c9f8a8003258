/** Searching all that tfwire prints and exports for secrets, with none of tfwire's own code. */
import { gunzipSync } from "node:zlib";
import { expect } from "vitest";
import { expectNoSecrets } from "./expectations.js";
import type { Project } from "./harness.js";

function gunzipped(data: Buffer) {
  const start = data.indexOf(Buffer.from([0x1f, 0x8b, 0x08]));
  if (start < 0) return [];
  try {
    return [gunzipSync(data.subarray(start), { finishFlush: 2 })];
  } catch {
    return [];
  }
}

/** The text, followed by all that comes of decoding base64, hex and gzip in it, three layers deep. */
export function withDecodings(text: string, layers = 3): string {
  if (layers === 0) return text;
  // The byte view has spaces between its bytes, and JSON has escapes within wrapped base64.
  const joined = text.replace(/\b([\da-f]{2}) (?=[\da-f]{2}\b)/g, "$1").replace(/\\r|\\n/g, "");
  const runs = (pattern: RegExp) => [...new Set(joined.match(pattern))];
  const decoded = [
    ...runs(/[\w+/-]{12,}/g).flatMap((run) => [0, 1, 2, 3].map((skip) => Buffer.from(run.slice(skip), "base64"))),
    ...runs(/[\da-f]{12,}/gi).flatMap((run) => [0, 1].map((skip) => Buffer.from(run.slice(skip), "hex"))),
  ];
  const inner = decoded.flatMap((data) => [data, ...gunzipped(data)]).map((data) => data.toString("latin1"));
  return `${text}\n${withDecodings(inner.join("\n"), layers - 1)}`;
}

/** Every reading command in each of its forms, and every export format. `hexCalls` calls are shown byte by byte. */
async function readingCommands(made: Project, hexCalls: number) {
  const calls = await made.calls("method=PlanResourceChange,ApplyResourceChange,ReadDataSource,ConfigureProvider");
  const ids = calls.map(({ id }) => String(id));
  const step = Math.ceil(ids.length / hexCalls);
  const types = [...new Set((await made.json("resources", "--session", "all")).map(({ type }) => type))];
  const sessions = (await made.json("sessions")).map(({ id }) => String(id));
  const reading = [
    ["sessions", "--launches"],
    ["calls"],
    ["resources"],
    ["logs"],
    ["explain"],
    ["stats"],
    ["secrets"],
    ["diff", "--sessions", sessions[0], sessions.at(-1)],
    ["diff", ids[0], ids.at(-1)],
    ...types.map((type) => ["show", type]),
  ];
  return [
    ...reading.flatMap((command) => [command, [...command, "--json"]]),
    ["calls", "--values"],
    ["explain", "--all"],
    ...["markdown", "sarif", "junit"].map((format) => ["explain", "--format", format]),
    ...ids
      .filter((_id, index) => index % step === 0)
      .flatMap((id) => [
        ["show", id, "--hex", "--full"],
        ["show", id, "--full"],
      ]),
    ...EXPORTS,
  ];
}

const EXPORTS = ["fixture", "jsonl", "otlp", "mock"].map((format) => ["export", "--format", format, "-o", "-"]);

async function expectNoneIn(made: Project, commands: string[][], secrets: string[]) {
  for (const command of commands) {
    const { stdout, stderr, status } = await made.tfwire(...command, "--session", "all");
    expect([0, 1], stderr).toContain(status);
    expectNoSecrets(withDecodings(stdout + stderr), secrets, command.join(" "));
  }
}

export async function expectNoLeak(made: Project, secrets: string[], hexCalls = 4) {
  await expectNoneIn(made, await readingCommands(made, hexCalls), secrets);
}

/** A quicker check, of the outputs that have every value and every log line. */
export function expectNoLeakInValues(made: Project, secrets: string[]) {
  return expectNoneIn(made, [["explain"], ["logs", "--json"], ["calls", "--json"], EXPORTS[0]], secrets);
}
