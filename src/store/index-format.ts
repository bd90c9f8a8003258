import type { Finding } from "../model/findings.js";
import type { Database } from "./database.js";

/** Raise this with any change to decoding, secrets, linking or rules: every recording is then indexed afresh. */
const INDEX_VERSION = 1;

const TABLES: Readonly<Record<string, string>> = {
  index_state: "version INTEGER NOT NULL, last_snapshot INTEGER NOT NULL, analysed TEXT",
  index_calls: `call INTEGER PRIMARY KEY, type TEXT NOT NULL, failed INTEGER NOT NULL, facts TEXT NOT NULL, last_message INTEGER,
    story INTEGER, step TEXT, address TEXT, ambiguous INTEGER NOT NULL DEFAULT 0, severity TEXT`,
  index_secrets:
    "id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, reason TEXT NOT NULL, place TEXT, text TEXT NOT NULL",
  index_stories: "id INTEGER PRIMARY KEY, position INTEGER NOT NULL, sessions TEXT NOT NULL, json TEXT NOT NULL",
  index_findings: "id INTEGER PRIMARY KEY, session INTEGER NOT NULL, severity TEXT NOT NULL, json TEXT NOT NULL",
};

export function dropIndex(db: Database): void {
  const names = db
    .prepare<[], string>("SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB 'index_[a-z]*'")
    .pluck()
    .all();
  for (const name of names) db.exec(`DROP TABLE "${name.replaceAll('"', '""')}"`);
}

function isCurrent(db: Database): boolean {
  return (
    db.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'index_state'").get() !== undefined &&
    db.prepare("SELECT version FROM index_state").pluck().get() === INDEX_VERSION
  );
}

/** Makes the index's tables, empty, unless this version of tfwire already made them. */
export function ensureIndex(db: Database): void {
  if (isCurrent(db)) return;
  db.transaction(() => {
    if (isCurrent(db)) return;
    dropIndex(db);
    for (const [name, columns] of Object.entries(TABLES)) db.exec(`CREATE TABLE ${name} (${columns})`);
    db.exec(`CREATE INDEX index_calls_by_story ON index_calls (story) WHERE story IS NOT NULL;
      CREATE INDEX index_calls_unfinished ON index_calls (call) WHERE last_message IS NOT NULL;
      INSERT INTO index_state VALUES (${INDEX_VERSION}, 0, NULL)`);
  }).immediate();
}

/** Values hold Maps and Buffers, which plain JSON would lose. Their numbers are text already. */
export function packFinding(finding: Finding): string {
  return JSON.stringify(finding, (_key, value: unknown) =>
    value instanceof Map ? { type: "Map", data: [...value] } : value,
  );
}

type Packed =
  { type: "Map"; data: [string, unknown][] } | { type: "Buffer"; data: number[] } | { type?: undefined } | null;

export function unpackFinding(json: string): Finding {
  return JSON.parse(json, (_key, value: Packed) =>
    value?.type === "Map" ? new Map(value.data) : value?.type === "Buffer" ? Buffer.from(value.data) : value,
  );
}
