/** The first release, built from this repository's history, so that a benchmark can compare with it in one run. */
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, TOOLS } from "../scripts/toolbox.js";

export const FIRST_RELEASE = "983fb04";

/** Builds it beside the other tools unless it is there already, and returns the path of its `tfwire` script. */
export function buildFirstRelease(): string {
  const directory = join(TOOLS, `tfwire-${FIRST_RELEASE}`);
  const marker = join(directory, ".installed");
  if (!existsSync(marker)) {
    rmSync(directory, { recursive: true, force: true });
    mkdirSync(directory, { recursive: true });
    execFileSync("git", ["archive", "--output", join(directory, "source.tar"), FIRST_RELEASE], { cwd: ROOT });
    execFileSync("tar", ["-xf", "source.tar"], { cwd: directory });
    // Installing also builds, through the package's `prepare` script.
    execFileSync("npm", ["ci", "--no-audit", "--no-fund"], { cwd: directory });
    writeFileSync(marker, "");
  }
  return join(directory, "dist/src/cli/main.js");
}
