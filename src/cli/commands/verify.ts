import type { Command } from "commander";
import { TfwireError } from "../../errors.js";
import { bySeverity, findingJson } from "../../model/findings.js";
import { findingsLines } from "../../render/findings.js";
import { dim, indent, line } from "../../render/styled.js";
import { isFile } from "../../system/files.js";
import { printJson } from "../../values/json.js";
import { previewRemarks, type Remark, standingRemark, summaryRemarks } from "../../verify/report.js";
import type { Verification } from "../../verify/verification.js";
import { verifyFixture } from "../../verify/verify.js";
import { collect, describe, splitAssignment } from "../options.js";
import { EXIT, print, printAside, progress, widthOf } from "../output.js";
import { BINARY_HELP, findBuild } from "../provider.js";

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

/** `PATH=VALUE`. The path ends at the first `=` that is not inside a quoted key. */
const SETTING = /^((?:[^="]|"(?:[^"\\]|\\.)*")+)=(.*)$/s;

function parseSetting(text: string): [path: string, value: string] {
  const [, path, value] = SETTING.exec(text) ?? [];
  if (path === undefined || value === undefined) {
    throw new TfwireError("--set takes PATH=VALUE", "Write it like --set password=… or --set 'headers[\"X-Key\"]=…'.");
  }
  return [path, value];
}

/** `line` escapes the text, which has names and values from the fixture and from the build. */
function say(remarks: readonly Remark[]): void {
  for (const { heading, rows = [] } of remarks) {
    printAside([line(dim("tfwire: "), heading), ...indent(rows.map((row) => line(row)))]);
  }
}

async function report(verification: Verification, { json, apply }: Options): Promise<void> {
  const { findings, standing } = verification;
  if (json) await print(findings.toSorted(bySeverity).map((finding) => printJson(findingJson(finding))));
  else await print(findingsLines(findings, widthOf()));
  if (apply) say([standingRemark(standing)]);
  say(summaryRemarks(verification));
}

async function run(path: string, options: Options): Promise<void> {
  const { provider, read, apply, strict, isolate = false, set = [], reveal } = options;
  // The path of a binary may itself contain `=`, so an existing file is never split into ADDRESS=BINARY.
  const [address, binary] = isFile(provider) ? ["", provider] : splitAssignment(provider);
  const build = findBuild(binary);
  const verification = await verifyFixture(path, {
    binary: build.binary,
    address: address || build.address,
    read,
    apply,
    strict,
    isolate,
    reveal,
    settings: Object.fromEntries(set.map(parseSetting)),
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
