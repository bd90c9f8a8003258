import type { Database } from "./database.js";
import { statements } from "./database.js";

export type Table = "sessions" | "launches" | "calls" | "messages" | "output" | "blobs" | "schemas" | "snapshots";

/** A row that may not be in the file yet. SQLite picks its id, since other recorders share the file. */
export class Row {
  id: number | undefined;

  constructor(readonly table: Table) {}
}

export type Columns = Readonly<Record<string, string | number | Uint8Array | Row | null>>;

export interface Write {
  readonly row: Row;
  readonly isNew: boolean;
  readonly columns: Columns;
}

/** Returns a function that makes a batch of writes in one transaction. Those that depend on a lost row are skipped. */
export function batchWriter(db: Database): (writes: readonly Write[]) => void {
  const sql = statements(db);
  const apply = ({ row, isNew, columns }: Write): void => {
    const names = Object.keys(columns);
    const values = Object.values(columns).map((value) => (value instanceof Row ? value.id : value));
    if (values.includes(undefined) || (!isNew && row.id === undefined)) return;
    if (isNew) {
      const insert = sql(
        `INSERT ${row.table === "blobs" ? "OR IGNORE " : ""}INTO ${row.table} (${names}) VALUES (${names.map(() => "?")})`,
      );
      row.id = Number(insert.run(values).lastInsertRowid);
    } else {
      sql(`UPDATE ${row.table} SET ${names.map((name) => `${name} = ?`)} WHERE id = ?`).run(values, row.id);
    }
  };
  const transaction = db.transaction((writes: readonly Write[]) => {
    for (const write of writes) apply(write);
    sql("UPDATE revision SET number = number + 1").run();
  });
  return (writes) => {
    try {
      transaction.immediate(writes);
    } catch (error) {
      for (const { row, isNew } of writes) if (isNew) row.id = undefined;
      throw error;
    }
  };
}
