/** Makes the fixtures in recordings/ again from real runs, and the README's example and screen. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { withSection } from "./markdown.js";
import { APPLY, DESTROY, Sandbox } from "./sandbox.js";
import { Terminal } from "./terminal.js";
import { ROOT } from "./toolbox.js";

/** For each scenario, the arguments of the core commands to record. */
const STEPS: Readonly<Record<string, readonly (readonly string[])[]>> = {
  "bug-inconsistent-result": [APPLY],
  "bug-final-plan": [APPLY, [...APPLY, "-var", "days=40"]],
  "bug-crash": [APPLY],
  lifecycle: [APPLY, [...APPLY, "-var", "step=2"], [...DESTROY, "-var", "step=2"]],
};

async function writeScreen(sandbox: Sandbox): Promise<void> {
  const terminal = new Terminal(sandbox, 96, 18);
  try {
    terminal.type("tfwire ui");
    await terminal.waitFor(/! findings/);
    await terminal.press("!", "Enter");
    const screen = await terminal.waitFor(/PLANNED +APPLIED/);
    const compact = screen.trimEnd().replace(/\n{3,}/g, "\n\n");
    const codeBlock = ["```text", compact, "```"].join("\n");
    writeFileSync(join(ROOT, "README.md"), withSection("README.md", "screen", codeBlock));
  } finally {
    terminal.close();
  }
}

/** The first finding of `explain`, for a replacement that a deferred data source causes. */
async function writeExample(): Promise<void> {
  const sandbox = new Sandbox({ scenario: "causes/deferred-data-replaces", name: "example" });
  try {
    await sandbox.init();
    await sandbox.must(sandbox.recorded(...APPLY));
    await sandbox.must(sandbox.recorded(...APPLY, "-var", "release=2"));
    const { stdout } = await sandbox.must(["tfwire", "explain", "random_pet.server"]);
    const codeBlock = ["```console", "$ tfwire explain random_pet.server", stdout.trimEnd(), "```"].join("\n");
    writeFileSync(join(ROOT, "README.md"), withSection("README.md", "example", codeBlock));
  } finally {
    sandbox.remove();
  }
}

await writeExample();
for (const [scenario, steps] of Object.entries(STEPS)) {
  const sandbox = new Sandbox({ scenario });
  try {
    await sandbox.init();
    for (const step of steps) await sandbox.exec(sandbox.recorded(...step));
    await sandbox.must(["tfwire", "export", "--session", "all", "-o", join(ROOT, "recordings", `${scenario}.json`)]);
    if (scenario === "bug-inconsistent-result") await writeScreen(sandbox);
  } finally {
    sandbox.remove();
  }
}
