import type { Command } from "commander";
import { bySeverity, findingJson } from "../../model/findings.js";
import { findingsLines } from "../../render/findings.js";
import { printJson } from "../../values/json.js";
import { previewRemarks, standingRemark, summaryRemarks } from "../../verify/report.js";
import type { Verification } from "../../verify/verification.js";
import { verifyFixture } from "../../verify/verify.js";
import { findNamedBuild, parseSettings, say } from "../build-options.js";
import { collect, describe } from "../options.js";
import { EXIT, print, progress, widthOf } from "../output.js";
import { BINARY_HELP } from "../provider.js";

interface Options {
  readonly provider: string;
  readonly read?: boolean;
  readonly apply?: boolean;
  readonly strict?: boolean;
  readonly isolate?: boolean;
  readonly set?: string[];
  readonly json?: boolean;
  readonly reveal?: boolean;
}

async function report(verification: Verification, { json, apply }: Options): Promise<void> {
  const { findings, standing } = verification;
  if (json) await print(findings.toSorted(bySeverity).map((finding) => printJson(findingJson(finding))));
  else await print(findingsLines(findings, widthOf()));
  if (apply) say([standingRemark(standing)]);
  say(summaryRemarks(verification));
}

async function run(path: string, options: Options): Promise<void> {
  const { provider, read, apply, strict, isolate = false, set, reveal } = options;
  const verification = await verifyFixture(path, {
    ...findNamedBuild(provider),
    read,
    apply,
    strict,
    isolate,
    reveal,
    settings: parseSettings(set),
    onApply: (preview) => say(previewRemarks(preview, isolate)),
    onAbort: (standing) => say([standingRemark(standing)]),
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
    .option("--strict", "also fail if a recorded fault or a call could not be checked")
    .option("--isolate", "give the provider an empty environment and home")
    .option("--set <path=value>", "a provider setting, such as a masked one (or TFWIRE_SET_<PATH>)", collect)
    .option("--json", "print findings as JSON")
    .option("--reveal", "show secrets")
    .action(run);
}
