import type { Command } from "commander";
import { TfwireError } from "../../errors.js";
import { exposureWarning } from "../../record/exposure.js";
import { linesOf } from "../../render/styled.js";
import { wrap } from "../../shim/wrap.js";
import type { WrapRecord } from "../../shim/wrap-record.js";
import { recordingToWrite } from "../../store/location.js";
import { tryOrLog } from "../../system/debug.js";
import { readText } from "../../system/files.js";
import { installationBlock } from "../../terraform/cli-config.js";
import { hasAddedInstallationBlock } from "../../terraform/cli-config-edit.js";
import { readModules } from "../../terraform/configuration.js";
import { type Flavour, PROVISIONER_PREFIX } from "../../terraform/provider-address.js";
import { defaultFlavour, workspaceOf } from "../../terraform/workspace.js";
import { dbOption, describe } from "../options.js";
import { print, remark } from "../output.js";

interface Options {
  readonly db?: string;
  readonly dir?: string;
  readonly write?: boolean;
  readonly provisioner?: string;
}

/** Says what an override changes for core, in every directory and for as long as it stands. */
function warnOfOverride({ address, config, followsLockFile }: WrapRecord): void {
  remark(
    `warning: while the override stands, core checks neither the version nor the checksum of ${address}. ` +
      "In every directory, `init` of Terraform 1.15 or newer cannot install or upgrade it, and may drop it from the lock file",
  );
  if (!config || hasAddedInstallationBlock(readText(config.path), config.methods)) {
    remark("warning: with a provider_installation block, `init` no longer looks in each project's terraform.d/plugins");
  }
  if (followsLockFile) remark("until you unwrap, initialise a directory with: tfwire run -- terraform init");
}

function warnOfExposure(recording: string, flavour: Flavour): void {
  const workspace = workspaceOf([flavour], process.cwd(), process.env);
  const warning = exposureWarning(workspace, readModules(workspace), recording);
  if (warning) remark(warning);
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
  const flavour = defaultFlavour(name);
  const recording = recordingToWrite(db);
  const record = wrap({ name, binary: provisioner ? address : binary, directory: dir, recording, write, flavour });

  if (!provisioner) await print(linesOf(installationBlock([[record.address, record.directory]])));
  const build = record.followsLockFile ? "the build that each directory's lock file names" : record.binary;
  remark(`${record.address} now has a shim in ${record.directory}, which runs ${build}`);
  remark(`it records into ${recording}`);
  if (record.config) remark(`${record.config.path} now has that dev_overrides entry. Undo it with: tfwire unwrap`);
  else if (!provisioner) remark("put the block above in your CLI configuration, or run this again with --write");
  if (!provisioner) warnOfOverride(record);
  tryOrLog("read the configuration", () => warnOfExposure(recording, flavour));
}

export function register(program: Command): void {
  describe(
    program.command("wrap"),
    "write a standing shim, so that plain terraform is recorded",
    "tfwire wrap hashicorp/random --write",
    "tfwire wrap --provisioner chef ./terraform-provisioner-chef",
  )
    .argument("[address]", "the provider")
    .argument("[binary]", "its executable (default: the one that each directory's lock file names)")
    .option("--dir <dir>", "where to put the shim (default: under ~/.local/share/tfwire; for a provisioner, here)")
    .option("--write", "add the dev_overrides entry to your CLI configuration")
    .option("--provisioner <name>", "stand in for a provisioner plugin instead")
    .addOption(dbOption())
    .action(run);
}
