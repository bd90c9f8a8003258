/** Records a real bug of a released provider, and shows what tfwire makes of it. */
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { reasonOf } from "../src/errors.js";
import { APPLY, MAIN, Sandbox } from "./sandbox.js";
import { condaClient, findTool, install, OPENTOFU, providerPackage, ROOT, TERRAFORM } from "./toolbox.js";

const SCENARIO = "bug-inconsistent-result";
/** The fixture that is shown if the scenario cannot be run. */
const FALLBACK = `recordings/${SCENARIO}.json`;

/** An initialised copy of the scenario. It throws if no CLI can be found or installed. */
async function prepare(): Promise<Sandbox> {
  const client = condaClient();
  if (client) install(client, [TERRAFORM, providerPackage("random", "3.6.0")]);
  const core = [TERRAFORM, OPENTOFU].find((spec) => findTool(spec));
  if (!core) throw new Error("there is no conda client, terraform or tofu on PATH");

  const sandbox = new Sandbox({ scenario: SCENARIO, core });
  process.on("exit", () => sandbox.remove());
  return sandbox.init();
}

const sandbox = await prepare().catch((error: unknown) => {
  console.error(
    `No run can be made here: ${reasonOf(error)}\nThis demo shows ${FALLBACK} instead, which was recorded earlier.`,
  );
});

/** Prints a tfwire command and runs it. */
function tfwire(...args: string[]): void {
  const { TERM, LANG, NO_COLOR } = process.env;
  console.log(`\n$ tfwire ${args.join(" ")}`);
  const options = sandbox
    ? { cwd: sandbox.directory, env: { ...sandbox.env, TERM, LANG, NO_COLOR } }
    : { env: { ...process.env, TFWIRE_DB: join(ROOT, FALLBACK) } };
  const { status } = spawnSync(process.execPath, [MAIN, ...args], { ...options, stdio: "inherit" });
  // The apply fails and `explain` finds out why, so 1 is expected.
  if (status !== 0 && status !== 1) process.exit(status ?? 1);
}

if (sandbox) tfwire("run", "--", sandbox.coreName, ...APPLY);
else tfwire("explain");
tfwire("show", "random_shuffle.none");
if (process.stdin.isTTY && process.stdout.isTTY) tfwire("ui");
