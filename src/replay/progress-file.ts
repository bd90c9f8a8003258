/** What replay remembers between invocations, in `.tfwire/replay.json`. Like a state file, it holds live secrets. */
import { hash } from "node:crypto";
import { renameSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { attempt, reasonOf, TfwireError } from "../errors.js";
import type { Fixture } from "../fixture/read.js";
import { ensureRecordingDirectory, tfwireDirectoryOf } from "../store/location.js";
import { isFile, readText } from "../system/files.js";
import type { ReplayProgress } from "./responder.js";
import type { StateSummary } from "./state-summary.js";

const CONTENT_SHAPE = z.object({
  /** The progress of each fixture, by `keyOf`. */
  progress: z.record(z.string(), z.object({ used: z.array(z.number()), secrets: z.record(z.string(), z.string()) })),
  /** For the lineage of each state that a replay wrote, the serial that it last had. */
  states: z.record(z.string(), z.string()),
});

type Content = z.output<typeof CONTENT_SHAPE>;

const KEY_HEX_DIGITS = 16;

function emptyContent(): Content {
  return { progress: {}, states: {} };
}

/** Undefined if the file is there but cannot be read, or is not what `save` writes. */
function readContent(path: string): Content | undefined {
  if (!isFile(path)) return emptyContent();
  const json: unknown = attempt([TfwireError, SyntaxError], () => JSON.parse(readText(path)));
  return CONTENT_SHAPE.safeParse(json).data;
}

/** A fixture is identified by its sessions and not by its text, so that adding an ignore rule keeps the progress. */
function keyOf({ sessions }: Fixture): string {
  const identity = JSON.stringify(sessions.map(({ id, startedAt }) => [id, startedAt]));
  return hash("sha256", identity).slice(0, KEY_HEX_DIGITS);
}

export interface ProgressFileOptions {
  /** Forget the fixture's progress. A damaged file is then replaced and not refused. */
  readonly reset: boolean;
  readonly path?: string;
}

export class ProgressFile {
  private readonly path: string;
  private readonly content: Content;
  private readonly key: string;

  constructor(
    fixture: Fixture,
    { reset, path = resolve(tfwireDirectoryOf(process.cwd()), "replay.json") }: ProgressFileOptions,
  ) {
    const saved = readContent(path);
    if (!saved && !reset) throw new TfwireError(`${path} is damaged`, "Start again with --reset.");
    this.path = path;
    this.content = saved ?? emptyContent();
    this.key = keyOf(fixture);
    if (reset) delete this.content.progress[this.key];
  }

  /** How far earlier commands got with this fixture. */
  get progress(): ReplayProgress | undefined {
    return this.content.progress[this.key];
  }

  /** Whether a replay wrote this state, and nothing else has changed it since. */
  isReplayedState({ lineage, serial }: StateSummary): boolean {
    return this.content.states[lineage] === serial;
  }

  /** Takes effect in the file with the next `save`. */
  addReplayedState({ lineage, serial }: StateSummary): void {
    this.content.states[lineage] = serial;
  }

  save({ used, secrets }: ReplayProgress): void {
    this.content.progress[this.key] = { used: [...used], secrets };
    const temporary = `${this.path}.${process.pid}`;
    try {
      ensureRecordingDirectory(dirname(this.path));
      writeFileSync(temporary, JSON.stringify(this.content), { mode: 0o600 });
      renameSync(temporary, this.path);
    } catch (cause) {
      throw new TfwireError(`cannot save replay's progress in ${this.path}: ${reasonOf(cause)}`, undefined, { cause });
    }
  }
}
