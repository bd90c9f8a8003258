/** The directories and recordings that the cases measure. Each is made on first use. */
import { copyFileSync, rmSync } from "node:fs";
import Database from "better-sqlite3";
import { APPLY, Sandbox } from "../scripts/sandbox.js";
import { startMoto } from "../scripts/servers.js";

export const RECORDING = ".tfwire/recording.db";

const cleanUps: (() => unknown)[] = [];

export async function cleanUp(): Promise<void> {
  for (const each of cleanUps.splice(0).reverse()) await each();
}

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
  return () => (made ??= make());
}

/** Leaves state, and a recording of the apply and of a plan after it. */
async function applied(made: Sandbox): Promise<Sandbox> {
  await made.init();
  await made.must(made.recorded(...APPLY));
  await made.must(made.recorded("plan"));
  return made;
}

export function configuration(provider: string, version: string, resources: string): Sandbox {
  const made = sandbox();
  const source = `registry.terraform.io/hashicorp/${provider}`;
  made.write(
    "main.tf",
    `terraform {\n required_providers {\n ${provider} = { source = "${source}", version = "${version}" }\n }\n}\n${resources}`,
  );
  return made;
}

export async function withMoto(made: Sandbox): Promise<Sandbox> {
  const moto = await startMoto();
  cleanUps.push(moto.close);
  Object.assign(made.env, moto.env);
  return made;
}

export const oneResource = once(() => applied(configuration("random", "3.9.0", 'resource "random_pet" "a" {}\n')));
export const wide = once(() => applied(sandbox("wide")));
export const aws = once(async () => applied(await withMoto(sandbox("aws"))));

export const tenthOfWide = once(() => {
  const made = sandbox("wide");
  made.edit("main.tf", /500/g, "50");
  return applied(made);
});

/** `wide` as ten instances of a module, each with a copy of its state. */
export const tenTimesWide = once(async () => {
  const [made, original] = [sandbox(), await wide()];
  const state: { resources: { instances: object[] }[] } = JSON.parse(original.read("terraform.tfstate"));
  const names = Array.from({ length: 10 }, (_, copy) => `copy${copy}`);
  const resources = names.flatMap((name) =>
    state.resources.map((resource) => ({
      ...resource,
      module: `module.${name}`,
      instances: resource.instances.map((instance) => ({ ...instance, dependencies: [] })),
    })),
  );
  made.write("wide/main.tf", original.read("main.tf"));
  made.write("main.tf", names.map((name) => `module "${name}" {\n source = "./wide"\n}\n`).join(""));
  made.write("terraform.tfstate", JSON.stringify({ ...state, resources }));
  return made.init();
});

const COPIED_TABLES = ["sessions", "launches", "calls", "messages", "output", "schemas", "snapshots"];
const REFERENCES: Readonly<Record<string, string>> = { session: "sessions", launch: "launches", call: "calls" };

/** Makes a recording into one that was never read. */
export function dropIndex(made: Sandbox): void {
  new Database(made.path(RECORDING)).exec("DROP TABLE IF EXISTS index_state").close();
}

/** The recording of `wide`, as if one run had made it in this many directories. Core would take too long over it. */
export async function copiesOfWide(copies: number): Promise<Sandbox> {
  const made = sandbox();
  copyFileSync((await wide()).path(RECORDING), made.write(RECORDING, ""));
  const db = new Database(made.path(RECORDING));
  const sizes = new Map(
    COPIED_TABLES.map((table) => [table, Number(db.prepare(`SELECT max(id) FROM ${table}`).pluck().get())]),
  );
  for (const [table, size] of sizes) {
    const columns = db.prepare<[string], string>("SELECT name FROM pragma_table_info(?)").pluck().all(table);
    for (let copy = 1; copy < copies; copy++) {
      const values = columns.map((name) => {
        const step = name === "id" ? size : sizes.get(REFERENCES[name] ?? "");
        return step ? `${name} + ${copy * step}` : name === "directory" ? `${name} || ${copy}` : name;
      });
      db.exec(`INSERT INTO ${table} SELECT ${values} FROM ${table} WHERE id <= ${size}`);
    }
  }
  db.exec("UPDATE sessions SET run = 'one'").close();
  dropIndex(made);
  return made;
}

/** Just over 100,000 calls. */
export const huge = once(() => copiesOfWide(12));

export function callCount(made: Sandbox): string {
  const db = new Database(made.path(RECORDING), { readonly: true });
  const count = db.prepare<[], number>("SELECT count(*) FROM calls").pluck().get() ?? 0;
  db.close();
  return count.toLocaleString("en");
}
