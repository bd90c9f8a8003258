/** What replay remembers between commands, in `.tfwire/replay.json`. Like a state file, it holds live secrets. */
import { hash } from "node:crypto";
import { renameSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { attempt, reasonOf, TfwireError } from "../errors.js";
import type { Fixture } from "../fixture/read.js";
import { ensureRecordingDirectory, tfwireDirectoryOf } from "../store/location.js";
import { isFile, readText } from "../system/files.js";
import { exactKey } from "../values/equality.js";
import { list } from "../values/value.js";
import type { Position } from "./choose-session.js";
import type { ReplayProgress } from "./responder.js";
import type { StateSummary } from "./state-summary.js";

const PROGRESS_SHAPE = z.object({
  used: z.array(z.number()).readonly(),
  secrets: z.record(z.string(), z.string()),
  unorderedTypes: z.array(z.string()).readonly().optional(),
  position: z.object({ next: z.number(), isSeeded: z.boolean(), hasStrayed: z.boolean() }).optional(),
});

const CONTENT_SHAPE = z.object({
  /** By the fixture's key, and the place in which it was replayed. */
  progress: z.record(z.string(), PROGRESS_SHAPE),
  /** For the lineage of each state that a replay wrote, the serial that it last had. */
  states: z.record(z.string(), z.string()),
  /** The digests of the latest plans that were saved under replay. */
  plans: z.array(z.string()).default([]),
});

type Content = z.output<typeof CONTENT_SHAPE>;

export interface SavedProgress extends ReplayProgress {
  readonly position?: Position;
}

const KEY_HEX_DIGITS = 16;
const MAX_PLANS = 100;

function emptyContent(): Content {
  return { progress: {}, states: {}, plans: [] };
}

/** A fixture is identified by its calls and not by its text, so that adding an ignore rule keeps the progress. */
export function fixtureKey({ sessions, calls }: Fixture): string {
  const applies = calls.filter(({ call }) => call.method.kind === "ApplyResourceChange");
  const results = exactKey(list(applies.flatMap(({ response }) => response)));
  const identity = JSON.stringify([sessions.map(({ command }) => command), calls.length, results]);
  return hash("sha256", identity).slice(0, KEY_HEX_DIGITS);
}

/** Other replays may use the file at the same time, so each method reads it anew, and changes only its own part. */
export class ProgressFile {
  /** `key` is the `fixtureKey` of the fixture that is being replayed. */
  constructor(
    readonly path: string,
    private readonly key: string,
  ) {}

  /** Forgets how far the fixture has been replayed. A damaged file is replaced. */
  reset(): void {
    const content = attempt([TfwireError], () => this.read()) ?? emptyContent();
    const others = Object.entries(content.progress).filter(([key]) => !key.startsWith(this.key));
    this.write({ ...content, progress: Object.fromEntries(others) });
  }

  /** `place` names a directory and a workspace. */
  progressIn(place: string): SavedProgress | undefined {
    return this.read().progress[`${this.key} ${place}`];
  }

  /** The calls that have been used in any place. */
  get usedCalls(): number[] {
    return Object.entries(this.read().progress).flatMap(([key, { used }]) => (key.startsWith(this.key) ? used : []));
  }

  /** Whether a replay wrote this state, and nothing else has changed it since. */
  isReplayedState({ lineage, serial }: StateSummary): boolean {
    return this.read().states[lineage] === serial;
  }

  isReplayedPlan(archive: Uint8Array): boolean {
    return this.read().plans.includes(hash("sha256", archive));
  }

  saveProgress(place: string, progress: SavedProgress): void {
    const content = this.read();
    this.write({ ...content, progress: { ...content.progress, [`${this.key} ${place}`]: progress } });
  }

  addReplayedState({ lineage, serial }: StateSummary): void {
    const content = this.read();
    this.write({ ...content, states: { ...content.states, [lineage]: serial } });
  }

  addReplayedPlan(archive: Uint8Array): void {
    const content = this.read();
    this.write({ ...content, plans: [...content.plans, hash("sha256", archive)].slice(-MAX_PLANS) });
  }

  private read(): Content {
    if (!isFile(this.path)) return emptyContent();
    const json: unknown = attempt([TfwireError, SyntaxError], () => JSON.parse(readText(this.path)));
    const content = CONTENT_SHAPE.safeParse(json).data;
    if (!content) throw new TfwireError(`${this.path} is damaged`, "Start again with --reset.");
    return content;
  }

  private write(content: Content): void {
    const temporary = `${this.path}.${process.pid}`;
    try {
      ensureRecordingDirectory(dirname(this.path));
      writeFileSync(temporary, JSON.stringify(content), { mode: 0o600 });
      renameSync(temporary, this.path);
    } catch (cause) {
      throw new TfwireError(`cannot save replay's progress in ${this.path}: ${reasonOf(cause)}`, undefined, { cause });
    }
  }
}

/** The file for replays that are started in the current directory. */
export function progressFileFor(fixture: Fixture): ProgressFile {
  return new ProgressFile(resolve(tfwireDirectoryOf(process.cwd()), "replay.json"), fixtureKey(fixture));
}
