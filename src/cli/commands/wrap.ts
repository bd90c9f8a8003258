import type { Command } from "commander";
import { TfwireError } from "../../errors.js";
import { linesOf } from "../../render/styled.js";
import { wrap } from "../../shim/wrap.js";
import { recordingToWrite } from "../../store/location.js";
import { installationBlock } from "../../terraform/cli-config.js";
import { PROVISIONER_PREFIX } from "../../terraform/provider-address.js";
import { defaultFlavour } from "../../terraform/workspace.js";
import { dbOption, describe } from "../options.js";
import { print, remark } from "../output.js";

interface Options {
  readonly db?: string;
  readonly dir?: string;
  readonly write?: boolean;
  readonly provisioner?: string;
}

async function run(
  address: string | undefined,
  binary: string | undefined,
  { db, dir, write = false, provisioner }: Options,
): Promise<void> {
  if (provisioner !== undefined && (!/^[\w-]+$/.test(provisioner) || binary)) {
    throw new TfwireError(
      "--provisioner takes a name, and then only a binary",
      "Write it like: tfwire wrap --provisioner local-exec PATH",
    );
  }
  const name = provisioner ? PROVISIONER_PREFIX + provisioner : address;
  if (!name) throw new TfwireError("which provider?", "Give its address: tfwire wrap hashicorp/random");
  const record = wrap({
    name,
    binary: provisioner ? address : binary,
    directory: dir,
    recording: recordingToWrite(db),
    write,
    flavour: defaultFlavour(name),
  });

  if (!provisioner) await print(linesOf(installationBlock([[record.address, record.directory]])));
  remark(`${record.address} now has a shim in ${record.directory}, which runs ${record.binary}`);
  remark(`it records into ${record.recording}`);
  if (record.config) remark(`${record.config.path} now has this override. Undo it with: tfwire unwrap`);
  else if (!provisioner) remark("put the block above in your CLI configuration, or run this again with --write");
}

export function register(program: Command): void {
  describe(
    program.command("wrap"),
    "write a standing shim, so that plain terraform is recorded",
    "tfwire wrap hashicorp/random --write",
    "tfwire wrap --provisioner chef ./terraform-provisioner-chef",
  )
    .argument("[address]", "the provider")
    .argument("[binary]", "its executable (default: the one that this directory uses)")
    .option("--dir <dir>", "where to put the shim (default: beside the recording; for a provisioner, here)")
    .option("--write", "add the dev_overrides entry to your CLI configuration")
    .option("--provisioner <name>", "stand in for a provisioner plugin instead")
    .addOption(dbOption())
    .action(run);
}
