import { type Database, statements } from "./database.js";

export type Table =
  | "sessions"
  | "launches"
  | "calls"
  | "messages"
  | "output"
  | "blobs"
  | "schemas"
  | "snapshots"
  | "core_facts"
  | "configurations"
  | "declared_values";

/** The `side` in `messages` of the provider's version of a message that tfwire changed. */
export const PROVIDER_SIDES = { request: "provider request", response: "provider response" } as const;

/** A row that may not be in the file yet. SQLite picks its id, because other recorders can share the file. */
export class Row {
  id: number | undefined;

  constructor(
    readonly table: Table,
    /** The row that this one belongs to, such as a call's launch. */
    private readonly parent?: Row,
  ) {}

  /** The session that this row is, or is a part of. A blob has none. */
  get session(): Row | undefined {
    return this.table === "sessions" ? this : this.parent?.session;
  }
}

/** A `Row` stands for its id. */
export type Columns = Readonly<Record<string, string | number | Uint8Array | Row | null>>;

export interface Write {
  readonly row: Row;
  /** Whether this inserts the row. Otherwise it updates it. */
  readonly isNew: boolean;
  readonly columns: Columns;
}

function insertSql(table: Table, names: readonly string[]): string {
  // A blob is named by its hash, so one that is there already has the same content.
  const onConflict = table === "blobs" ? "OR IGNORE" : "";
  return `INSERT ${onConflict} INTO ${table} (${names.join()}) VALUES (${names.map(() => "?").join()})`;
}

function updateSql(table: Table, names: readonly string[]): string {
  return `UPDATE ${table} SET ${names.map((name) => `${name} = ?`).join()} WHERE id = ?`;
}

/** Returns a function that makes a batch of writes in one transaction. */
export function batchWriter(db: Database): (writes: readonly Write[]) => void {
  const sql = statements(db);
  const apply = ({ row, isNew, columns }: Write): void => {
    const names = Object.keys(columns);
    const values = Object.values(columns).map((value) => (value instanceof Row ? value.id : value));
    // A row has no id if the batch that would have inserted it was lost. What depends on it is lost with it.
    if (values.includes(undefined)) return;
    if (isNew) row.id = Number(sql(insertSql(row.table, names)).run(values).lastInsertRowid);
    else if (row.id !== undefined) sql(updateSql(row.table, names)).run(values, row.id);
  };
  const transaction = db.transaction((writes: readonly Write[]) => {
    for (const write of writes) apply(write);
    sql("UPDATE revision SET number = number + 1").run();
  });
  return (writes) => {
    try {
      transaction.immediate(writes);
    } catch (error) {
      // The transaction was rolled back, so the ids that it gave out are void.
      for (const { row, isNew } of writes) if (isNew) row.id = undefined;
      throw error;
    }
  };
}
