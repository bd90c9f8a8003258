/** `npm run bench -- [--write] [TABLE[:CASE]…]` prints the tables. `--write` also puts them in docs/performance.md. */

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { markdownTable, withSection } from "../scripts/markdown.js";
import { ROOT } from "../scripts/toolbox.js";
import { causes } from "./causes.js";
import { largeValue } from "./large-value.js";
import { maskedSets } from "./masked-sets.js";
import type { Table } from "./measure.js";
import { probe } from "./probe.js";
import { firstRead, logs, replay, scaling, show } from "./reading.js";
import { footprint, injection, overhead, recorderCpu } from "./recording.js";
import { secrets } from "./secrets.js";
import { sets } from "./sets.js";
import { cleanUp } from "./subjects.js";
import { uiMemory, uiSpeed } from "./ui.js";

const DOCUMENT = "docs/performance.md";
const TABLES: Readonly<Record<string, (only?: string) => Promise<Table>>> = {
  overhead,
  cpu: recorderCpu,
  footprint,
  injection,
  scaling,
  causes,
  sets,
  secrets,
  logs,
  show,
  "first-read": firstRead,
  "large-value": largeValue,
  replay,
  "masked-sets": maskedSets,
  probe,
  "ui-speed": uiSpeed,
  "ui-memory": uiMemory,
};

const { values, positionals } = parseArgs({ options: { write: { type: "boolean" } }, allowPositionals: true });
process.on("SIGINT", () => void cleanUp().then(() => process.exit(130)));

try {
  for (const wanted of positionals.length > 0 ? positionals : Object.keys(TABLES)) {
    const [name = "", only] = wanted.split(":");
    const measure = TABLES[name];
    if (!measure) throw new Error(`there is no table ${name}, only ${Object.keys(TABLES).join(", ")}`);
    const { headings, rows } = await measure(only);
    const table = markdownTable(headings, rows);
    console.log(`${name}\n\n${table}\n`);
    if (values.write && only === undefined) writeFileSync(join(ROOT, DOCUMENT), withSection(DOCUMENT, name, table));
  }
} finally {
  await cleanUp();
}
