import type { Command } from "commander";
import { TfwireError } from "../../errors.js";
import { bySeverity, findingJson } from "../../model/findings.js";
import { findingsLines, findingsSummary } from "../../render/findings.js";
import { count } from "../../render/units.js";
import { isFile } from "../../system/files.js";
import { printJson } from "../../values/json.js";
import { verifyFixture } from "../../verify/verify.js";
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

function parseSetting(text: string): [string, string] {
  // A key in the path may hold `=` too.
  const [, path, value] = /^((?:[^="]|"(?:[^"\\]|\\.)*")+)=(.*)$/s.exec(text) ?? [];
  if (path === undefined || value === undefined)
    throw new TfwireError("--set takes PATH=VALUE", "Write it like --set password=… or --set 'headers[\"X-Key\"]=…'.");
  return [path, value];
}

async function run(path: string, { provider, read, apply, set = [], json, reveal }: Options): Promise<void> {
  const [address, spec] = isFile(provider) ? ["", provider] : splitAssignment(provider);
  const build = findBuild(spec);
  const { passed, findings, sent, unchecked } = await verifyFixture(path, {
    binary: build.binary,
    address: address || build.address,
    read,
    apply,
    reveal,
    settings: Object.fromEntries(set.map(parseSetting)),
    onStart: (name) =>
      apply &&
      remark(
        `--apply: ${name} will now create, change and delete real things, as the fixture did. What the fixture left standing is not cleaned up`,
      ),
    onProgress: progress("verifying calls:"),
  });
  process.exitCode = passed ? EXIT.ok : EXIT.findings;
  await print(
    json
      ? findings.toSorted(bySeverity).map((finding) => printJson(findingJson(finding)))
      : findingsLines(findings, widthOf()),
  );
  if (unchecked.length > 0)
    remark(
      `${count(unchecked.length, "recorded fault")} not checked: ${apply ? "the calls were not reached" : "that needs --read or --apply"}`,
    );
  remark(`${passed ? "passed" : "failed"}: ${count(sent, "call")} sent, ${findingsSummary(findings)}`);
}

export function register(program: Command): void {
  describe(
    program.command("verify"),
    "play core: check a build of a provider against a fixture",
    "tfwire verify bug.json --provider ./terraform-provider-random --apply",
    "tfwire verify stack.json --provider hashicorp/random@3.4.1",
  )
    .argument("<fixture>", "a file from `tfwire export`")
    .requiredOption("--provider <[address=]binary>", BINARY_HELP)
    .option("--read", "also send reads and imports")
    .option("--apply", "also send those, and the calls that change real things")
    .option("--set <path=value>", "a provider setting, such as a masked one (or TFWIRE_SET_PATH)", collect)
    .option("--json", "print findings as JSON")
    .option("--reveal", "show secrets")
    .action(run);
}
