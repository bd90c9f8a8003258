import { existsSync, readdirSync, readFileSync } from "node:fs";
import { devNull } from "node:os";
import { expect, test } from "vitest";
import { openForWriting } from "../../src/store/database.js";
import { ensureRecordingDirectory } from "../../src/store/location.js";
import { storeError } from "../../src/store/store-error.js";
import { scratch } from "../support/scratch.js";
import { errorWith, MIB, replaceFs } from "./faulty-system.js";

test.each([
  ["EDQUOT", "the disk quota is used up", true],
  ["ENOSPC", "the disk is full", true],
  ["EFBIG", "the limit on file size is reached (see ulimit -f)", false],
])("SQLite's I/O error is traced to %s", (code, reason, canPruneHelp) => {
  const directory = scratch({ "a.db": Buffer.alloc(MIB) });
  const path = directory.path("a.db");
  replaceFs("writeSync", () => {
    throw errorWith(code);
  });
  const { message, hint } = storeError(path, errorWith("SQLITE_IOERR_WRITE"));
  expect([message, hint.includes("prune")]).toEqual([`cannot write to ${path}: ${reason}`, canPruneHelp]);
  expect(readdirSync(directory.root)).toEqual(["a.db"]);
});

test("an I/O error that does not recur is given in SQLite's words", () => {
  const path = scratch({ "a.db": "" }).path("a.db");
  const cause = Object.assign(new Error("disk I/O error"), { code: "SQLITE_IOERR_WRITE" });
  expect(storeError(path, cause).message).toBe(`cannot write to ${path}: disk I/O error`);
});

test("prune is recommended neither for an empty recording nor by prune itself", () => {
  const { path } = scratch({ "empty.db": "", "large.db": Buffer.alloc(MIB) });
  const full = errorWith("SQLITE_FULL");
  expect(storeError(path("large.db"), full).hint).toContain("prune");
  expect(storeError(path("large.db"), full, { canPrune: false }).hint).not.toContain("prune");
  expect(storeError(path("empty.db"), full).hint).not.toContain("prune");
});

test("too few descriptors for SQLite's files are reported as such", () => {
  const path = scratch().path("a.db");
  let left = 2;
  replaceFs("openSync", (real, name, ...rest) => {
    if (name === devNull && left-- === 0) throw errorWith("EMFILE");
    return real(name, ...rest);
  });
  expect(() => openForWriting(path, 0)).toThrow(`cannot open ${path}: too many files are open (see ulimit -n)`);
});

test("a full disk leaves no directory that git would not ignore", () => {
  const { path } = scratch({ ".tfwire/.gitignore": "" });
  ensureRecordingDirectory(path(".tfwire"));
  expect(readFileSync(path(".tfwire/.gitignore"), "utf8")).toBe("*\n");

  replaceFs("writeFileSync", (real, name) => {
    real(name, "");
    throw errorWith("ENOSPC");
  });
  expect(() => ensureRecordingDirectory(path("new"))).toThrow("ENOSPC");
  expect(existsSync(path("new"))).toBe(false);
});
