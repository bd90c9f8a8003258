import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { servePlugin } from "../../src/plugin/server.js";
import { ANY_LOOPBACK_PORT } from "../../src/plugin/sockets.js";
import { shellQuote } from "../../src/system/shell.js";
import { installationBlock } from "../../src/terraform/cli-config.js";
import { formatReattach } from "../../src/terraform/reattach.js";
import { FAKE_PLUGIN } from "./build-fakes.js";
import { atEnd, type Project, project } from "./harness.js";
import { REQUIRING_SCRIPTED, SCRIPTED, scriptedHandler } from "./scripted.js";

/** A project whose provider runs in this process. `overrides` may be changed between commands. */
export async function scriptedProject(source: string, overrides = {}, core?: string) {
  const made = project({ core });
  const server = await servePlugin(ANY_LOOPBACK_PORT, () => scriptedHandler(overrides));
  atEnd(server.close);
  made.env.TF_REATTACH_PROVIDERS = formatReattach([{ provider: SCRIPTED, protocol: 6, endpoint: server.endpoint }]);
  made.write("main.tf", REQUIRING_SCRIPTED + source);
  return made;
}

/** Makes `script` the provider of a project, by the user's own `dev_overrides`. Returns its path. */
export function overrideWith(made: Project, script: string, mode = 0o755) {
  const directory = join(made.root, "build");
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, "terraform-provider-scripted"), `#!/bin/sh\n${script}\n`, { mode });
  writeFileSync(join(made.root, "home/.terraformrc"), installationBlock([[SCRIPTED, directory]]));
  if (!made.has("main.tf"))
    made.write("main.tf", `${REQUIRING_SCRIPTED}resource "scripted_thing" "a" {\n  name = "a"\n}\n`);
  return join(directory, "terraform-provider-scripted");
}

/** The shell line that runs fake-plugin.ts with one of its quirks. */
export const fakePlugin = (quirk = "none") =>
  `exec ${shellQuote(process.execPath)} ${shellQuote(FAKE_PLUGIN)} ${quirk}`;
