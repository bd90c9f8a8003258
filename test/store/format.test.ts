import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { DROPPED_BY } from "../../src/model/records.js";
import { METHODS } from "../../src/protocol/methods.js";
import { MIGRATIONS, migrate } from "../../src/store/format.js";

test("a call that format 1 stored as OK without its one response was dropped by core, if core was killed", () => {
  const db = new Database(":memory:");
  migrate(db, MIGRATIONS.slice(0, 1));
  db.exec(`
    INSERT INTO sessions (command, directory, workspace, started_at, exit_code, gap)
    VALUES ('[]', '', '', 0, NULL, NULL), ('[]', '', '', 0, 1, NULL), ('[]', '', '', 0, NULL, 'Some traffic is missing.');
    INSERT INTO launches (session, provider, started_at, mutual_tls) SELECT id, '', 0, 0 FROM sessions;
    INSERT INTO calls (launch, method, started_at, status)
    SELECT id, '/tfplugin6.Provider/ReadResource', 0, 'OK' FROM launches WHERE id > 1`);
  const methods = METHODS.filter(({ path }) => path.includes(".Provider/"));
  const addCall = db.prepare("INSERT INTO calls (launch, method, started_at, status) VALUES (1, ?, 0, 'OK')");
  const addMessage = db.prepare("INSERT INTO messages (call, side, at, size, compressed) VALUES (?, ?, 0, 0, 0)");
  for (const { path } of methods) {
    for (const side of ["request", "response"]) addMessage.run(addCall.run(path).lastInsertRowid, side);
  }

  migrate(db);
  const changed = db.prepare("SELECT method, status, status_message FROM calls WHERE status != 'OK' ORDER BY id").raw();
  const unary = methods.filter(({ responseStream }) => !responseStream);
  expect(changed.all()).toEqual(unary.map(({ path }) => [path, "DROPPED", DROPPED_BY.core]));
});

test("a provider's status that format 1 stored as -1 is not known", () => {
  const db = new Database(":memory:");
  migrate(db, MIGRATIONS.slice(0, 1));
  db.pragma("foreign_keys = OFF");
  const add = db.prepare(
    "INSERT INTO launches (session, provider, started_at, mutual_tls, exit_code) VALUES (1, '', 0, 0, ?)",
  );
  for (const status of [-1, 0, 2]) add.run(status);
  migrate(db);
  expect(db.prepare("SELECT exit_code FROM launches ORDER BY id").pluck().all()).toEqual([null, 0, 2]);
});
