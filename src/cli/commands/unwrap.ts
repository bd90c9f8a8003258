import { resolve } from "node:path";
import type { Command } from "commander";
import { TfwireError } from "../../errors.js";
import { standingShims, unwrap } from "../../shim/wrap.js";
import { recordingToRead } from "../../store/location.js";
import { isProviderNamed } from "../../terraform/provider-address.js";
import { defaultFlavour } from "../../terraform/workspace.js";
import { dbOption, describe } from "../options.js";
import { remark } from "../output.js";

interface Options {
  readonly db?: string;
  readonly dir?: string;
  readonly provisioner?: string;
}

function run(address: string | undefined, { db, dir, provisioner }: Options): void {
  const name = provisioner ?? address;
  const shims = standingShims(recordingToRead(db), defaultFlavour(name), dir && resolve(dir)).filter(
    (shim) => !name || isProviderNamed(shim.address, name),
  );
  if (shims.length === 0) {
    const problem = name ? `${name} is not wrapped here` : "no provider is wrapped here";
    throw new TfwireError(problem, "If the shim is elsewhere, name its directory with --dir.");
  }
  for (const shim of shims) {
    const removed = `removed the shim for ${shim.address}`;
    const wasRestored = unwrap(shim);
    if (wasRestored) remark(`${removed}, and its entry in ${shim.config?.path}`);
    else remark(`${removed}. If your CLI configuration names it, take that out`);
  }
}

export function register(program: Command): void {
  describe(program.command("unwrap"), "undo wrap", "tfwire unwrap", "tfwire unwrap hashicorp/random")
    .argument("[address]", "the provider (default: all that are wrapped)")
    .option("--dir <dir>", "where the shim is")
    .option("--provisioner <name>", "a provisioner instead")
    .addOption(dbOption())
    .action(run);
}
