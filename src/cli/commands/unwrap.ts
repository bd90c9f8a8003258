import { resolve } from "node:path";
import type { Command } from "commander";
import { TfwireError } from "../../errors.js";
import { configNaming, standingShims, unwrap } from "../../shim/unwrap.js";
import { type WrapRecord, wrapRecordsIn } from "../../shim/wrap-record.js";
import { recordingToRead } from "../../store/location.js";
import { isProviderNamed } from "../../terraform/provider-address.js";
import { dbOption, describe } from "../options.js";
import { remark } from "../output.js";

interface Options {
  readonly db?: string;
  readonly dir?: string;
  readonly provisioner?: string;
}

/** With `--db`, only the shims that record into that file count. */
function findShims({ db, dir }: Options): WrapRecord[] {
  if (dir) return wrapRecordsIn(resolve(dir));
  const recording = recordingToRead(db);
  return standingShims(recording).filter((shim) => db === undefined || shim.recording === recording);
}

function run(address: string | undefined, options: Options): void {
  const name = options.provisioner ?? address;
  const shims = findShims(options).filter((shim) => !name || isProviderNamed(shim.address, name));
  if (shims.length === 0) {
    const problem = name ? `${name} is not wrapped` : "no provider is wrapped";
    throw new TfwireError(problem, "If there is such a shim, name its directory with --dir.");
  }
  for (const shim of shims) {
    const removed = `removed the shim for ${shim.address}`;
    const wasRestored = unwrap(shim);
    const stillNaming = configNaming(shim);
    if (stillNaming) remark(`${removed}. Take its entry out of ${stillNaming}, or core will fail to find the provider`);
    else if (wasRestored) remark(`${removed}, and its entry in ${shim.config?.path}`);
    else remark(`${removed}. If your CLI configuration names it, take that out`);
  }
}

export function register(program: Command): void {
  describe(
    program.command("unwrap"),
    "undo wrap, from any directory",
    "tfwire unwrap",
    "tfwire unwrap hashicorp/random",
  )
    .argument("[address]", "the provider (default: all that are wrapped)")
    .option("--dir <dir>", "where the shim is")
    .option("--provisioner <name>", "a provisioner instead")
    .addOption(dbOption())
    .action(run);
}
