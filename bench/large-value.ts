/** How the memory and the file of `export` grow with the largest value. */
import { statSync } from "node:fs";
import { APPLY, type Sandbox } from "../scripts/sandbox.js";
import { megabytes, type Table, usageOf } from "./measure.js";
import { configuration } from "./subjects.js";

interface Case {
  readonly name: string;
  readonly type: string;
  readonly bytes: number;
  /** Whether the recorded apply replaces an object with another value of that size. */
  readonly replaces?: boolean;
}

const CREATE = { name: "create", type: "local_file" };
const CASES: readonly Case[] = [
  { ...CREATE, bytes: 20e6 },
  { ...CREATE, bytes: 46e6 },
  { name: "create, of a secret", type: "local_sensitive_file", bytes: 20e6 },
  { name: "replacement, with the old value in state", type: "local_file", bytes: 20e6, replaces: true },
];

/** Lines of text, since each newline is an escape in JSON. */
function writeInput(made: Sandbox, bytes: number, word: string): void {
  made.write("input.txt", Buffer.alloc(bytes, `a line of ${word} text\n`));
}

/** The first export of a recording, which also indexes it. */
async function exportOf({ type, bytes, replaces }: Case): Promise<{ peakBytes: number; fileBytes: number }> {
  const resource = `resource "${type}" "a" {\n filename = "output.txt"\n content = file("input.txt")\n}\n`;
  const made = await configuration("local", "2.9.0", resource).init();
  if (replaces) {
    writeInput(made, bytes, "old");
    await made.must([made.coreName, ...APPLY]);
  }
  writeInput(made, bytes, "new");
  await made.must(made.recorded(...APPLY));
  const { peakBytes } = await usageOf(made, ["export", "-o", "fixture.json"]);
  return { peakBytes, fileBytes: statSync(made.path("fixture.json")).size };
}

export async function largeValue(): Promise<Table> {
  const base = await exportOf({ ...CREATE, bytes: 100 });
  const rows = [["create, of a short string", "", megabytes(base.peakBytes), "", ""]];
  for (const each of CASES) {
    const { peakBytes, fileBytes } = await exportOf(each);
    const ratios = [(peakBytes - base.peakBytes) / each.bytes, fileBytes / each.bytes].map((ratio) => ratio.toFixed(1));
    rows.push([each.name, megabytes(each.bytes), megabytes(peakBytes), ...ratios]);
  }
  return { headings: ["Apply", "String", "Peak memory", "Added memory / string", "File / string"], rows };
}
