import type { Command } from "commander";
import { type Check, runChecks } from "../../doctor/doctor.js";
import { wrap } from "../../render/layout.js";
import { dim, type Line, line, type Span, span } from "../../render/styled.js";
import { printJson } from "../../values/json.js";
import { describe, wholeNumber } from "../options.js";
import { EXIT, print, widthOf } from "../output.js";
import { BINARY_HELP, findBuild } from "../provider.js";

const STATUS_LABELS: Readonly<Record<Check["status"], Span>> = {
  ok: span("ok  ", "good"),
  warning: span("warn", "warning"),
  failed: span("FAIL", "error"),
  skipped: dim("skip"),
};

/** A row has a status label, two spaces, the check's name, and then its detail. */
const NAME_COLUMN = 6;
const DETAIL_COLUMN = 25;

function checkLines({ name, status, detail, advice }: Check): Line[] {
  const paddedName = detail === "" ? name : name.padEnd(DETAIL_COLUMN - NAME_COLUMN);
  const row = line(STATUS_LABELS[status], "  ", paddedName, status === "ok" ? dim(detail) : detail);
  const rowLines = wrap(row, widthOf(), DETAIL_COLUMN);
  if (!advice) return rowLines;
  return [...rowLines, ...wrap(line(" ".repeat(DETAIL_COLUMN), advice), widthOf())];
}

function checkJson({ name, status, detail, advice }: Check): string {
  return printJson({ check: name, status, detail, advice });
}

async function run(spec: string, { json, timeout }: { json?: boolean; timeout: number }): Promise<void> {
  const { binary } = findBuild(spec);
  for await (const check of runChecks(binary, timeout * 1000)) {
    if (check.status === "failed") process.exitCode = EXIT.findings;
    await print(json ? [checkJson(check)] : checkLines(check));
  }
}

export function register(program: Command): void {
  describe(
    program.command("doctor"),
    "check a provider's start-up step by step, and say what to change",
    "tfwire doctor ./terraform-provider-thing",
    "tfwire doctor hashicorp/random",
  )
    .argument("<binary>", BINARY_HELP)
    .option("--timeout <seconds>", "how long to wait for each step", wholeNumber, 10)
    .option("--json", "print JSON")
    .action(run);
}
