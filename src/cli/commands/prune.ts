import { statSync } from "node:fs";
import { type Command, InvalidArgumentError } from "commander";
import { TfwireError } from "../../errors.js";
import { openStored } from "../../fixture/open.js";
import { count, formatIds, formatSize } from "../../render/units.js";
import { storeError } from "../../store/database.js";
import { recordingToRead } from "../../store/location.js";
import { removeSessions, sessionsToPrune } from "../../store/maintenance.js";
import { dbOption, describe, wholeNumber } from "../options.js";
import { remark, shortPath } from "../output.js";

interface Options {
  readonly db?: string;
  readonly keep?: number;
  readonly olderThan?: number;
  readonly dryRun?: boolean;
}

const UNIT_SECONDS: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

function age(text: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)([smhdw])$/.exec(text) ?? [];
  if (!amount) throw new InvalidArgumentError("Write it like 30m, 12h, 7d or 2w.");
  return Number(amount) * (UNIT_SECONDS[unit] ?? 0) * 1000;
}

async function run({ db, keep, olderThan, dryRun }: Options): Promise<void> {
  if (keep === undefined && olderThan === undefined)
    throw new TfwireError("which sessions should go?", "Give --keep COUNT, --older-than AGE, or both.");
  const path = recordingToRead(db);
  const recording = await openStored(path);
  try {
    if (recording.db.memory)
      throw new TfwireError(
        `${shortPath(path)} is ${recording.kind === "fixture" ? "a fixture" : "read-only"}, and cannot be pruned`,
      );
    const ids = sessionsToPrune(recording.sessions(), {
      keep,
      before: olderThan === undefined ? undefined : Date.now() - olderThan,
    }).map(({ id }) => id);
    const which = `${count(ids.length, "session")}${ids.length > 0 ? ` (${formatIds(ids)})` : ""}`;
    if (dryRun) return remark(`would remove ${which}`);
    const before = statSync(path).size;
    if (ids.length > 0) removeSessions(recording, ids);
    remark(
      `removed ${which}; ${shortPath(path)} went from ${formatSize(before)} to ${formatSize(statSync(path).size)}`,
    );
  } catch (error) {
    throw storeError(path, error);
  } finally {
    recording.close();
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
    .option("--older-than <age>", "remove only sessions older than this, such as 12h or 7d", age)
    .option("--dry-run", "only say what would go")
    .addOption(dbOption())
    .action(run);
}
