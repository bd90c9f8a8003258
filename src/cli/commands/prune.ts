import { type Command, InvalidArgumentError } from "commander";
import { TfwireError } from "../../errors.js";
import { openStored } from "../../fixture/open.js";
import { count, formatIds, formatSize } from "../../render/units.js";
import { isWritableRecording } from "../../store/database.js";
import { recordingToRead } from "../../store/location.js";
import { hasUnusedPages, type PruneRule, pruneFile, sessionsToPrune } from "../../store/maintenance.js";
import { recordingSize } from "../../store/room.js";
import { storeError } from "../../store/store-error.js";
import { dbOption, describe, wholeNumber } from "../options.js";
import { remark, shortPath } from "../output.js";

interface Options {
  readonly db?: string;
  readonly keep?: number;
  /** In milliseconds. */
  readonly olderThan?: number;
  readonly dryRun?: boolean;
}

const UNIT_SECONDS: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

/** Parses an age such as `12h` into milliseconds. */
function parseAgeMs(text: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)([smhdw])$/.exec(text) ?? [];
  if (!amount) throw new InvalidArgumentError("Write it like 30m, 12h, 7d or 2w.");
  return Number(amount) * (UNIT_SECONDS[unit] ?? 0) * 1000;
}

/** The sessions that the rule removes, and whether pruning would change the file. */
async function planPruning(path: string, rule: PruneRule): Promise<{ ids: number[]; changesFile: boolean }> {
  const recording = await openStored(path);
  try {
    if (recording.kind === "fixture") throw new TfwireError(`${shortPath(path)} is a fixture, and cannot be pruned`);
    if (!isWritableRecording(path)) {
      throw new TfwireError(
        `${shortPath(path)} or its directory is read-only, so it cannot be pruned`,
        "Make both writable, or copy it elsewhere and name the copy with --db.",
      );
    }
    const ids = sessionsToPrune(recording.sessions(), rule).map(({ id }) => id);
    return { ids, changesFile: ids.length > 0 || hasUnusedPages(recording) };
  } finally {
    recording.close();
  }
}

async function run({ db, keep, olderThan, dryRun }: Options): Promise<void> {
  if (keep === undefined && olderThan === undefined)
    throw new TfwireError("which sessions should go?", "Give --keep COUNT, --older-than AGE, or both.");
  const path = recordingToRead(db);
  const before = olderThan === undefined ? undefined : Date.now() - olderThan;
  try {
    const { ids, changesFile } = await planPruning(path, { keep, before });
    const sessions = ids.length > 0 ? `${count(ids.length, "session")} (${formatIds(ids)})` : "0 sessions";
    if (dryRun) return remark(`would remove ${sessions}`);

    const oldSize = formatSize(recordingSize(path));
    if (changesFile) pruneFile(path, ids);
    const newSize = formatSize(recordingSize(path));
    remark(`removed ${sessions}; ${shortPath(path)} went from ${oldSize} to ${newSize}`);
  } catch (error) {
    throw storeError(path, error, { canPrune: false });
  }
}

export function register(program: Command): void {
  describe(
    program.command("prune"),
    "remove old sessions, and give the space back",
    "tfwire prune --keep 10",
    "tfwire prune --older-than 7d",
  )
    .option("--keep <count>", "keep this many of the newest sessions, whatever their age", wholeNumber)
    .option("--older-than <age>", "remove only sessions older than this, such as 12h or 7d", parseAgeMs)
    .option("--dry-run", "only say which sessions would be removed")
    .addOption(dbOption())
    .action(run);
}
