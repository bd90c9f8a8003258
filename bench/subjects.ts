/** The directories and recordings that the benchmarks measure. Each is made on first use. */
import { copyFileSync, rmSync } from "node:fs";
import Database from "better-sqlite3";
import { APPLY, Sandbox } from "../scripts/sandbox.js";
import { startMoto } from "../scripts/servers.js";
import { type Contender, timed } from "./measure.js";

export const RECORDING = ".tfwire/recording.db";

const cleanUps: (() => unknown)[] = [];

/** Removes every sandbox and stops every server, newest first. */
export async function cleanUp(): Promise<void> {
  for (const each of cleanUps.splice(0).reverse()) await each();
}

/** A sandbox that `cleanUp` removes. */
export function sandbox(scenario?: string): Sandbox {
  const made = new Sandbox({ scenario });
  cleanUps.push(() => made.remove());
  return made;
}

export function remove(made: Sandbox, ...paths: string[]): void {
  for (const path of paths) rmSync(made.path(path), { recursive: true, force: true });
}

function once(make: () => Promise<Sandbox>): () => Promise<Sandbox> {
  let made: Promise<Sandbox> | undefined;
  return () => {
    made ??= make();
    return made;
  };
}

/** Leaves state, and a recording of the apply and of a plan after it. */
async function applied(made: Sandbox): Promise<Sandbox> {
  await made.init();
  await made.must(made.recorded(...APPLY));
  await made.must(made.recorded("plan"));
  return made;
}

/** A sandbox whose main.tf has `resources`, which use one of HashiCorp's providers. */
export function configuration(provider: string, version: string, resources: string): Sandbox {
  const made = sandbox();
  const source = `registry.terraform.io/hashicorp/${provider}`;
  made.write(
    "main.tf",
    `terraform {\n required_providers {\n ${provider} = { source = "${source}", version = "${version}" }\n }\n}\n${resources}`,
  );
  return made;
}

/** Starts a new, empty mock of AWS, and points the sandbox at it. */
export async function withMoto(made: Sandbox): Promise<Sandbox> {
  const moto = await startMoto();
  cleanUps.push(moto.close);
  Object.assign(made.env, moto.env);
  return made;
}

/** A new directory in which the resource `random_pet.NAME` has been applied. */
export function appliedPet(name: string): Promise<Sandbox> {
  return applied(configuration("random", "3.9.0", `resource "random_pet" "${name}" {}\n`));
}

export const oneResource = once(() => appliedPet("a"));
export const wide = once(() => applied(sandbox("wide")));
export const aws = once(async () => applied(await withMoto(sandbox("aws"))));

export const tenthOfWide = once(() => {
  const made = sandbox("wide");
  made.edit("main.tf", /500/g, "50");
  return applied(made);
});

/** `wide` as ten instances of a module, each with a copy of its state. */
export const tenTimesWide = once(async () => {
  const original = await wide();
  const state: { resources: { instances: object[] }[] } = JSON.parse(original.read("terraform.tfstate"));
  const names = Array.from({ length: 10 }, (_, copy) => `copy${copy}`);
  const resources = names.flatMap((name) =>
    state.resources.map((resource) => ({
      ...resource,
      module: `module.${name}`,
      instances: resource.instances.map((instance) => ({ ...instance, dependencies: [] })),
    })),
  );
  const made = sandbox();
  made.write("wide/main.tf", original.read("main.tf"));
  made.write("main.tf", names.map((name) => `module "${name}" {\n source = "./wide"\n}\n`).join(""));
  made.write("terraform.tfstate", JSON.stringify({ ...state, resources }));
  return made.init();
});

/** Opens a sandbox's recording for as long as `use` runs. */
export function withDatabase<T>(made: Sandbox, use: (db: Database.Database) => T): T {
  const db = new Database(made.path(RECORDING), { fileMustExist: true });
  try {
    return use(db);
  } finally {
    db.close();
  }
}

/** A new sandbox that holds only a copy of another's recording, for a benchmark that changes it. */
export function copyOfRecording(original: Sandbox): Sandbox {
  const made = sandbox();
  copyFileSync(original.path(RECORDING), made.write(RECORDING, ""));
  return made;
}

/** Makes the next reader index the whole recording, as if it had never been read. */
export function dropIndex(made: Sandbox): void {
  withDatabase(made, (db) => db.exec("DROP TABLE IF EXISTS index_state"));
}

/** Times a command on a recording that has no index, so that the time includes building one. */
export function readWithoutIndex(made: Sandbox, command: readonly string[]): Contender {
  return () => {
    dropIndex(made);
    return timed(() => made.must(command));
  };
}

const COPIED_TABLES = ["sessions", "launches", "calls", "messages", "output", "schemas", "snapshots"];
/** The table that each foreign key refers to. */
const REFERENCED_TABLES: Readonly<Record<string, string>> = { session: "sessions", launch: "launches", call: "calls" };

/** Adds copies of every session until there are `copies` of each, all in directories of their own. */
function multiplySessions(db: Database.Database, copies: number): void {
  const lastIdOf = (table: string): number => Number(db.prepare(`SELECT max(id) FROM ${table}`).pluck().get());
  const lastIds = new Map(COPIED_TABLES.map((table) => [table, lastIdOf(table)]));

  /** The SQL for a column's value in a copy. Each copy's ids follow those of the copy before it. */
  const valueInCopy = (table: string, column: string, copy: number): string => {
    if (column === "directory") return `directory || ${copy}`;
    const tableOfId = column === "id" ? table : REFERENCED_TABLES[column];
    if (tableOfId === undefined) return column;
    return `${column} + ${copy * (lastIds.get(tableOfId) ?? 0)}`;
  };

  for (const [table, lastId] of lastIds) {
    const columns = db.prepare<[string], string>("SELECT name FROM pragma_table_info(?)").pluck().all(table);
    for (let copy = 1; copy < copies; copy++) {
      const values = columns.map((column) => valueInCopy(table, column, copy));
      db.exec(`INSERT INTO ${table} SELECT ${values.join(", ")} FROM ${table} WHERE id <= ${lastId}`);
    }
  }
}

/**
 * The recording of `wide`, as if one run had made it in this many directories. Running core so often would take too
 * long.
 */
export async function copiesOfWide(copies: number): Promise<Sandbox> {
  const made = copyOfRecording(await wide());
  withDatabase(made, (db) => {
    multiplySessions(db, copies);
    db.exec("UPDATE sessions SET run = 'one'");
  });
  dropIndex(made);
  return made;
}

/** Just over 100,000 calls. */
export const huge = once(() => copiesOfWide(12));

/** The number of calls in a sandbox's recording, written for a table. */
export function callCount(made: Sandbox): string {
  const count = withDatabase(made, (db) => Number(db.prepare("SELECT count(*) FROM calls").pluck().get()));
  return count.toLocaleString("en");
}
