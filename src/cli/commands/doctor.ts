import type { Command } from "commander";
import { type Check, examine } from "../../doctor/doctor.js";
import { wrap } from "../../render/layout.js";
import { dim, type Line, line, type Span, span } from "../../render/styled.js";
import { printJson } from "../../values/json.js";
import { describe, wholeNumber } from "../options.js";
import { EXIT, print, widthOf } from "../output.js";
import { BINARY_HELP, findBuild } from "../provider.js";

const MARKS: Readonly<Record<Check["status"], Span>> = {
  ok: span("ok  ", "good"),
  warning: span("warn", "warning"),
  failed: span("FAIL", "error"),
  skipped: dim("skip"),
};

const DETAIL_COLUMN = 25;

function checkLines({ name, status, detail, advice }: Check): Line[] {
  return [
    ...wrap(
      line(MARKS[status], "  ", detail ? name.padEnd(DETAIL_COLUMN - 6) : name, status === "ok" ? dim(detail) : detail),
      widthOf(),
      DETAIL_COLUMN,
    ),
    ...(advice ? wrap(line(" ".repeat(DETAIL_COLUMN), advice), widthOf()) : []),
  ];
}

async function run(spec: string, { json, timeout }: { json?: boolean; timeout: number }): Promise<void> {
  for await (const check of examine(findBuild(spec).binary, timeout * 1000)) {
    if (check.status === "failed") process.exitCode = EXIT.findings;
    await print(
      json
        ? [printJson({ check: check.name, status: check.status, detail: check.detail, advice: check.advice })]
        : checkLines(check),
    );
  }
}

export function register(program: Command): void {
  describe(
    program.command("doctor"),
    "check a provider's start-up step by step, and say what to change",
    "tfwire doctor ./terraform-provider-thing",
  )
    .argument("<binary>", BINARY_HELP)
    .option("--timeout <seconds>", "how long to wait for each step", wholeNumber, 10)
    .option("--json", "print JSON")
    .action(run);
}
