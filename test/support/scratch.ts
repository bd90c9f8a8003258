/** Temporary directories for unit tests. They need no build and no real tools. */
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

export interface Scratch {
  readonly root: string;
  /** The absolute path of `name` in the directory. */
  path(name: string): string;
  /** Writes a file, with any missing parent directories, and returns its absolute path. */
  write(name: string, content: string | Uint8Array, mode?: number): string;
  /** Writes an executable shell script, and returns its absolute path. */
  script(name: string, body: string): string;
}

/** A new directory that holds `files`. Call it inside a test: the directory is removed when that test ends. */
export function scratch(files: Readonly<Record<string, string | Uint8Array>> = {}): Scratch {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "tfwire-unit-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));

  const path = (name: string): string => join(root, name);
  const write = (name: string, content: string | Uint8Array, mode = 0o644): string => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content, { mode });
    return path(name);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  return { root, path, write, script: (name, body) => write(name, `#!/bin/sh\n${body}\n`, 0o755) };
}
