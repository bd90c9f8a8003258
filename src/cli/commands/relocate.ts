import { cpSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Command } from "commander";
import { attempt, reasonOf, TfwireError } from "../../errors.js";
import { openStored } from "../../fixture/open.js";
import { standingShims } from "../../shim/unwrap.js";
import { writeStandingShim } from "../../shim/wrap.js";
import type { WrapRecord } from "../../shim/wrap-record.js";
import { ensureRecordingDirectory, outsideDirectory, RECORDING_NAME, TFWIRE_DIRECTORY } from "../../store/location.js";
import { logFailure } from "../../system/debug.js";
import { listDirectory } from "../../system/files.js";
import { describe } from "../options.js";
import { remark } from "../output.js";

/** A recorder would go on writing to the old file. One that cannot be read is not being written either. */
async function assertNotLive(recording: string): Promise<void> {
  const stored = await openStored(recording).catch(logFailure("open the recording"));
  const isLive = stored !== undefined && stored.liveSessionIds().length > 0;
  stored?.close();
  if (isLive) throw new TfwireError(`${recording} is being recorded into`, "Try again when that command has ended.");
}

/** The standing shims that record into a directory, and must follow it. */
function shimsRecordingInto(directory: string): WrapRecord[] {
  const shims = standingShims(join(directory, RECORDING_NAME)).filter(
    ({ recording }) => dirname(recording) === directory,
  );
  const inside = shims.find(({ entry }) => entry === undefined);
  if (inside) throw new TfwireError(`${directory} holds the shim for ${inside.address}`, "Run `tfwire unwrap` first.");
  return shims;
}

function moveDirectory(from: string, to: string): void {
  try {
    mkdirSync(dirname(to), { recursive: true, mode: 0o700 });
    attempt(["EXDEV"], () => renameSync(from, to));
    if (!existsSync(from)) return;
    // The two are on different file systems. The copy gets its name only once it is whole.
    cpSync(from, `${to}.part`, { recursive: true });
    renameSync(`${to}.part`, to);
    rmSync(from, { recursive: true });
  } catch (cause) {
    throw new TfwireError(`cannot move ${from} to ${to}: ${reasonOf(cause)}`, undefined, { cause });
  }
}

async function run({ back = false }: { back?: boolean }): Promise<void> {
  const inside = join(process.cwd(), TFWIRE_DIRECTORY);
  const outside = outsideDirectory(process.cwd());
  const [from, to] = back ? [outside, inside] : [inside, outside];
  const shims = shimsRecordingInto(from);
  if (existsSync(from)) {
    if (listDirectory(to).length > 0) throw new TfwireError(`both ${from} and ${to} exist`, "Remove one of them.");
    await assertNotLive(join(from, RECORDING_NAME));
    moveDirectory(from, to);
  }
  ensureRecordingDirectory(to);
  for (const shim of shims) writeStandingShim({ ...shim, recording: join(to, basename(shim.recording)) });
  remark(`this directory's recordings are in ${to}, where every command run here finds them`);
  if (process.env.TFWIRE_DB) remark("TFWIRE_DB is set, and names another file for as long as it is");
}

export function register(program: Command): void {
  describe(
    program.command("relocate"),
    "keep this directory's recordings outside it from now on",
    "tfwire relocate",
    "tfwire relocate --back",
  )
    .option("--back", `keep them in ${TFWIRE_DIRECTORY} again`)
    .action(run);
}
