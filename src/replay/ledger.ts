/** What replay remembers between invocations, in `.tfwire/replay.json`. It holds live secrets, like a state file. */
import { hash } from "node:crypto";
import { renameSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { attemptAnything, reasonOf, TfwireError } from "../errors.js";
import type { Fixture } from "../fixture/read.js";
import { ensureHome, HOME_DIRECTORY } from "../store/location.js";
import { isFile, readText } from "../system/files.js";
import type { Progress } from "./player.js";

const LEDGER = z.object({
  progress: z.record(z.string(), z.object({ used: z.array(z.number()), secrets: z.record(z.string(), z.string()) })),
  /** The states that replay wrote, by lineage, with the serial that it left. */
  states: z.record(z.string(), z.string()),
});

export class Ledger {
  private readonly path = resolve(HOME_DIRECTORY, "replay.json");
  private readonly data: z.output<typeof LEDGER> = { progress: {}, states: {} };
  private readonly key: string;

  constructor({ sessions }: Fixture, reset: boolean) {
    // Not a hash of the file, so that adding an ignore rule does not lose the place.
    this.key = hash("sha256", JSON.stringify(sessions.map(({ id, startedAt }) => [id, startedAt]))).slice(0, 16);
    const saved = isFile(this.path) ? attemptAnything(() => LEDGER.parse(JSON.parse(readText(this.path)))) : this.data;
    if (!saved && !reset) throw new TfwireError(`${this.path} is damaged`, "Start again with --reset.");
    this.data = saved ?? this.data;
    if (reset) delete this.data.progress[this.key];
  }

  get progress(): Progress | undefined {
    return this.data.progress[this.key];
  }

  wrote(lineage: string, serial: string): boolean {
    return this.data.states[lineage] === serial;
  }

  noteState(lineage: string, serial: string): void {
    this.data.states[lineage] = serial;
  }

  save({ used, secrets }: Progress): void {
    this.data.progress[this.key] = { used: [...used], secrets };
    try {
      ensureHome(dirname(this.path));
      writeFileSync(`${this.path}.${process.pid}`, JSON.stringify(this.data), { mode: 0o600 });
      renameSync(`${this.path}.${process.pid}`, this.path);
    } catch (cause) {
      throw new TfwireError(`cannot keep replay's progress in ${this.path}: ${reasonOf(cause)}`, undefined, { cause });
    }
  }
}
