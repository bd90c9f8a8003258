/** The index: tables that readers derive from a recording, and that can be dropped and built again at any time. */
import { randomUUID } from "node:crypto";
import { RULES_VERSION } from "../analysis/rules/index.js";
import type { Finding } from "../model/findings.js";
import { MIN_SHARED_LENGTH, sharedTextOfBytes } from "../values/shared-text.js";
import { digestOfText } from "../values/text.js";
import type { Database, Statements } from "./database.js";

/** Raise this with any change to decoding, secrets, linking, causes or the tables below. */
const INDEXER_VERSION = 10;

/** An index of any other version is dropped and built again. */
export const INDEX_VERSION: string = `${INDEXER_VERSION}/${RULES_VERSION}`;

/**
 * Every version of tfwire reads `index_state.version`, and drops the tables named `index_*` if that is not its own.
 * So that column must stay, and nothing here may attach an SQL index or a trigger to the recording's own tables.
 */
const SCHEMA = `
  CREATE TABLE index_state (
    version TEXT NOT NULL,
    -- These two tell a reader that another has replaced the index, or has saved an analysis. See index-writer.ts.
    generation TEXT NOT NULL,
    analysis_writes INTEGER NOT NULL DEFAULT 0,
    -- The newest rows of snapshots and schemas that call-index.ts has dealt with.
    last_snapshot INTEGER NOT NULL DEFAULT 0,
    last_schema INTEGER NOT NULL DEFAULT 0,
    -- The revision of the recording that the stories and findings are up to date with.
    analysed TEXT);

  CREATE TABLE index_calls (
    call INTEGER PRIMARY KEY, type TEXT NOT NULL, failed INTEGER NOT NULL, facts TEXT NOT NULL,
    -- For a call that must be decoded again, the last message that has been decoded. Otherwise null.
    last_message INTEGER,
    story INTEGER, step TEXT, address TEXT, likely_address TEXT, source TEXT, test TEXT,
    ambiguous INTEGER NOT NULL DEFAULT 0, severity TEXT);
  CREATE INDEX index_calls_by_story ON index_calls (story) WHERE story IS NOT NULL;
  CREATE INDEX index_calls_unfinished ON index_calls (call) WHERE last_message IS NOT NULL;

  -- The rows of schemas up to last_schema, by launch. That table has no SQL index to find them with.
  CREATE TABLE index_schemas (launch INTEGER NOT NULL, id INTEGER NOT NULL, PRIMARY KEY (launch, id)) WITHOUT ROWID;

  CREATE TABLE index_secrets (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, reason TEXT NOT NULL, place TEXT, text BLOB NOT NULL,
    origin TEXT, blocks TEXT, pieces TEXT, call INTEGER);
  -- returned_by is 0 for a name in a configuration.
  CREATE TABLE index_open_texts (text TEXT PRIMARY KEY, returned_by INTEGER NOT NULL) WITHOUT ROWID;

  -- What each session's analysis was made from. See outdated-groups.ts.
  CREATE TABLE index_sessions (
    session INTEGER PRIMARY KEY, session_hash TEXT NOT NULL, matches_given_files INTEGER NOT NULL, group_hash TEXT);

  -- The stories of one group of sessions have their positions in order of name.
  CREATE TABLE index_stories (
    position INTEGER PRIMARY KEY, id INTEGER NOT NULL UNIQUE, name TEXT NOT NULL, json TEXT NOT NULL);
  CREATE TABLE index_story_sessions (
    session INTEGER NOT NULL, story INTEGER NOT NULL, PRIMARY KEY (session, story)) WITHOUT ROWID;

  -- A position counts within its session.
  CREATE TABLE index_findings (
    id INTEGER PRIMARY KEY, session INTEGER NOT NULL, position INTEGER NOT NULL, severity TEXT NOT NULL,
    json TEXT NOT NULL, UNIQUE (session, position));
  CREATE INDEX index_findings_by_severity ON index_findings (severity);
  -- The long texts in findings' values, by their SHA-256.
  CREATE TABLE index_long_texts (hash TEXT PRIMARY KEY, text BLOB NOT NULL);`;

/** Replaces the index, whichever version made it, with an empty one. Call this in a transaction. */
export function resetIndex(db: Database): void {
  const tables = db
    .prepare<[], string>("SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB 'index_[a-z]*'")
    .pluck()
    .all();
  for (const table of tables) db.exec(`DROP TABLE "${table.replaceAll('"', '""')}"`);
  db.exec(SCHEMA);
  db.prepare("INSERT INTO index_state (version, generation) VALUES (?, ?)").run(INDEX_VERSION, randomUUID());
}

function hasCurrentIndex(db: Database): boolean {
  const hasIndex = db.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'index_state'").get() !== undefined;
  return hasIndex && db.prepare("SELECT version FROM index_state").pluck().get() === INDEX_VERSION;
}

/** Makes an empty index, unless the file has one of the current version. */
export function ensureIndex(db: Database): void {
  if (hasCurrentIndex(db)) return;
  db.transaction(() => {
    // Check again under the lock, since another reader may have got here first.
    if (!hasCurrentIndex(db)) resetIndex(db);
  }).immediate();
}

/** How a Map, a Buffer or a long text is written in JSON. A Buffer takes this form by itself. */
type TaggedJson =
  { type: "Map"; data: [string, unknown][] } | { type: "Buffer"; data: number[] } | { type: "LongText"; data: string };

/**
 * A finding as JSON that keeps the Maps and Buffers in its values. Their numbers are text, and so stay exact. Its long
 * texts are added to `longTexts` by their hash, since JSON would need many times their size in memory.
 */
export function packFinding(finding: Finding, longTexts: Map<string, string>): string {
  return JSON.stringify(finding, (_key, value: unknown) => {
    if (value instanceof Map) return { type: "Map", data: [...value] };
    if (typeof value !== "string" || value.length < MIN_SHARED_LENGTH) return value;
    const hash = digestOfText("sha256", value).toString("hex");
    longTexts.set(hash, value);
    return { type: "LongText", data: hash };
  });
}

export function unpackFinding(json: string, sql: Statements): Finding {
  return JSON.parse(json, (_key, value: TaggedJson | { type?: undefined } | null) => {
    if (value?.type === "Map") return new Map(value.data);
    if (value?.type === "Buffer") return Buffer.from(value.data);
    if (value?.type !== "LongText") return value;
    const text = sql<Buffer>("SELECT text FROM index_long_texts WHERE hash = ?").pluck().get(value.data);
    if (!text) throw new Error(`the index lacks the long text ${value.data} of a finding`);
    return sharedTextOfBytes(text);
  });
}
