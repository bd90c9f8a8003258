/** Writes and reads the part of the index that masking is made from. */
import { hash } from "node:crypto";
import { unique } from "../collections.js";
import type { OpenText, SecretRecord } from "../model/records.js";
import { DeclaredMarks } from "../secrets/declared-marks.js";
import { DECLARED_PUBLIC, DECLARED_SENSITIVE } from "../secrets/reasons.js";
import { bytesOfText, textOfBytes } from "../values/text.js";
import type { StoredRecording } from "./stored-recording.js";

interface SecretRow {
  readonly text: Buffer;
  readonly reason: string;
  readonly place: string | null;
  readonly origin: string | null;
  readonly blocks: string | null;
  /** The lengths of the pieces, in JSON. */
  readonly pieces: string | null;
  readonly call: number | null;
  readonly address: string | null;
}

interface DeclaredRow {
  readonly text: Buffer;
  readonly isSecret: number;
  readonly origin: string | null;
}

/** Undefined if the session's configuration was not read. */
export function declaredMarksOf(recording: StoredRecording, session: number): DeclaredMarks | undefined {
  const configuration = recording.configuration(session);
  if (!configuration?.marks) return undefined;
  const rows = recording.sql<DeclaredRow>("SELECT origin, text FROM declared_values WHERE session = ?").all(session);
  const values = rows.map(({ origin, text }) => ({ origin: origin ?? "", text: textOfBytes(text) }));
  const schemas = unique(recording.launches([session]).map(({ id }) => recording.schemas(id)));
  return new DeclaredMarks(configuration, values, schemas);
}

/** A record is saved once, with the first call that has it. One that depends on its call's address is saved for each. */
export function saveSecrets(
  { sql }: StoredRecording,
  secrets: readonly SecretRecord[],
  call: number | null = null,
): void {
  const insert = sql(
    `INSERT OR IGNORE INTO index_secrets (key, reason, place, text, origin, blocks, pieces, call)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
  );
  const savedKeys = new Set<string>();
  for (const { text, reason, place = null, origin = null, blocks = null, pieces } of secrets) {
    const lengths = pieces ? JSON.stringify(pieces.map(({ length }) => length)) : null;
    const key = hash(
      "sha256",
      bytesOfText(`${reason} ${place} ${lengths} ${blocks && blocks + call} ${text}`),
      "base64",
    );
    if (!savedKeys.has(key)) insert.run(key, reason, place, bytesOfText(text), origin, blocks, lengths, call);
    savedKeys.add(key);
  }
}

export function saveOpenTexts({ sql }: StoredRecording, openTexts: readonly OpenText[]): void {
  const insert = sql(
    `INSERT INTO index_open_texts VALUES (?, ?)
     ON CONFLICT DO UPDATE SET returned_by = excluded.returned_by WHERE excluded.returned_by < returned_by`,
  );
  for (const { text, returnedBy = 0 } of openTexts) insert.run(text, returnedBy);
}

function cutInto(text: string, lengths: readonly number[]): string[] {
  let end = 0;
  return lengths.map((length) => {
    end += length;
    return text.slice(end - length, end);
  });
}

function recordFrom(row: SecretRow): SecretRecord {
  const text = textOfBytes(row.text);
  return {
    text,
    reason: row.reason,
    place: row.place ?? undefined,
    origin: row.origin ?? undefined,
    blocks: row.blocks ?? undefined,
    pieces: row.pieces === null ? undefined : cutInto(text, JSON.parse(row.pieces)),
    call: row.call ?? undefined,
    address: row.address ?? undefined,
  };
}

/** Those of the calls and files in the order in which they were found, and then the declared values. */
export function readSecrets({ sql }: StoredRecording): SecretRecord[] {
  const found = sql<SecretRow>(
    `SELECT text, reason, place, origin, blocks, pieces, s.call, c.address
     FROM index_secrets s LEFT JOIN index_calls c ON c.call = s.call ORDER BY id`,
  ).all();
  const declared = sql<DeclaredRow>(
    "SELECT text, is_secret AS isSecret, origin FROM declared_values GROUP BY 1, 2, 3 ORDER BY min(id)",
  ).all();
  return [
    ...found.map(recordFrom),
    ...declared.map(({ text, isSecret, origin }) => ({
      text: textOfBytes(text),
      reason: isSecret ? DECLARED_SENSITIVE : DECLARED_PUBLIC,
      origin: origin ?? undefined,
    })),
  ];
}

export function readOpenTexts({ sql }: StoredRecording): OpenText[] {
  const rows = sql<[string, number]>("SELECT text, returned_by FROM index_open_texts").raw().all();
  return rows.map(([text, returnedBy]) => ({ text, returnedBy: returnedBy || undefined }));
}

/** Text that changes whenever what is secret may have. An analysis can change that too, through the calls' addresses. */
export function secretsVersion({ sql }: StoredRecording): string {
  const query = sql<unknown[]>(
    `SELECT (SELECT max(id) FROM index_secrets), (SELECT max(id) FROM declared_values), generation, analysed
     FROM index_state`,
  );
  return query.raw().get()?.join() ?? "";
}
