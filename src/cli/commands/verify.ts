import type { Command } from "commander";
import { TfwireError } from "../../errors.js";
import { bySeverity, findingJson } from "../../model/findings.js";
import { findingsLines, findingsSummary } from "../../render/findings.js";
import { count } from "../../render/units.js";
import { isFile } from "../../system/files.js";
import { printJson } from "../../values/json.js";
import { type Verification, verifyFixture } from "../../verify/verify.js";
import { collect, describe, splitAssignment } from "../options.js";
import { EXIT, print, progress, remark, widthOf } from "../output.js";
import { BINARY_HELP, findBuild } from "../provider.js";

interface Options {
  readonly provider: string;
  readonly read?: boolean;
  readonly apply?: boolean;
  readonly set?: string[];
  readonly json?: boolean;
  readonly reveal?: boolean;
}

/** `PATH=VALUE`. The path ends at the first `=` that is not inside a quoted key. */
const SETTING = /^((?:[^="]|"(?:[^"\\]|\\.)*")+)=(.*)$/s;

function parseSetting(text: string): [path: string, value: string] {
  const [, path, value] = SETTING.exec(text) ?? [];
  if (path === undefined || value === undefined) {
    throw new TfwireError("--set takes PATH=VALUE", "Write it like --set password=… or --set 'headers[\"X-Key\"]=…'.");
  }
  return [path, value];
}

function warnOfApply(provider: string): void {
  remark(
    `--apply: ${provider} will now create, change and delete real objects, as it did when the fixture was recorded. ` +
      "Objects that the fixture does not destroy are not cleaned up",
  );
}

async function report({ passed, findings, sent, unchecked }: Verification, { json, apply }: Options): Promise<void> {
  if (json) await print(findings.toSorted(bySeverity).map((finding) => printJson(findingJson(finding))));
  else await print(findingsLines(findings, widthOf()));
  if (unchecked.length > 0) {
    const reason = apply ? "the calls were not reached" : "that needs --read or --apply";
    remark(`${count(unchecked.length, "recorded fault")} not checked: ${reason}`);
  }
  remark(`${passed ? "passed" : "failed"}: ${count(sent, "call")} sent, ${findingsSummary(findings)}`);
}

async function run(path: string, options: Options): Promise<void> {
  const { provider, read, apply, set = [], reveal } = options;
  // The path of a binary may itself contain `=`, so an existing file is never split into ADDRESS=BINARY.
  const [address, binary] = isFile(provider) ? ["", provider] : splitAssignment(provider);
  const build = findBuild(binary);
  const verification = await verifyFixture(path, {
    binary: build.binary,
    address: address || build.address,
    read,
    apply,
    reveal,
    settings: Object.fromEntries(set.map(parseSetting)),
    onStart: apply ? warnOfApply : undefined,
    onProgress: progress("verifying calls:"),
  });
  process.exitCode = verification.passed ? EXIT.ok : EXIT.findings;
  await report(verification, options);
}

export function register(program: Command): void {
  describe(
    program.command("verify"),
    "check a build of a provider against a fixture, without Terraform",
    "tfwire verify bug.json --provider ./terraform-provider-random --apply",
    "tfwire verify stack.json --provider hashicorp/random@3.4.1",
  )
    .argument("<fixture>", "a file from `tfwire export`")
    .requiredOption("--provider <[address=]binary>", BINARY_HELP)
    .option("--read", "also send reads and imports")
    .option("--apply", "also send reads, imports, and the calls that change real objects")
    .option("--set <path=value>", "a provider setting, such as a masked one (or TFWIRE_SET_<PATH>)", collect)
    .option("--json", "print findings as JSON")
    .option("--reveal", "show secrets")
    .action(run);
}
