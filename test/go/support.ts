import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { GO_PROVIDER, goEnvironment } from "../../scripts/go.js";
import { eventually, project, shared } from "../support/harness.js";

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

export const TOKEN = "tok-0d4b8e6a1c3f5792";

/** The directory with the provider and the API as programs. */
export const builtPrograms = shared(async () => {
  const made = goProject();
  await made.must(go("build", "-o", made.directory, ".", "./cmd/notes-api"));
  return made;
});

/** A project with these resources and an API of its own. `build` is the value for `run --provider`. */
export async function notesProject(resources: string) {
  const programs = await builtPrograms();
  const made = goProject();
  const api = made.start([programs.path("notes-api"), "-token", TOKEN]);
  const endpoint = await eventually(() => /^(http:.*)\n/.exec(api.output())[1]);
  made.write(
    "main.tf",
    `terraform {
      required_providers {
        notes = { source = "example.com/tfwire/notes" }
      }
    }
    provider "notes" {
      endpoint = "${endpoint}"
      token    = "${TOKEN}"
    }
    ${resources}`,
  );
  return { made, build: `example.com/tfwire/notes=${programs.path("terraform-provider-notes")}` };
}
