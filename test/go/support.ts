import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { GO_PROVIDER, goEnvironment } from "../../scripts/go.js";
import { project } from "../support/harness.js";

/** A project with Go on its PATH. The test library's directories are in it, so that a panic leaves nothing behind. */
export function goProject(core?: string) {
  const made = project({ core });
  const temporary = join(made.root, "tmp");
  mkdirSync(temporary);
  Object.assign(made.env, goEnvironment(made.env.PATH), { TF_ACC: "1", TMPDIR: temporary });
  return made;
}

/** The command line of a Go command in the provider's module. */
export const go = (...args: string[]) => ["go", "-C", GO_PROVIDER, ...args];

/** Leaves out the updates that the steps of a test ask for. */
export const unasked = (findings) => findings.filter(({ cause }) => cause?.kind !== "configuration");
