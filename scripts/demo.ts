/** Records a real bug of a released provider, and shows what tfwire makes of it. */
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { attemptAnything, reasonOf } from "../src/errors.js";
import { APPLY, MAIN, Sandbox } from "./sandbox.js";
import { condaClient, install, OPENTOFU, program, providerPackage, ROOT, TERRAFORM } from "./toolbox.js";

const SCENARIO = "bug-inconsistent-result";
const FALLBACK = `recordings/${SCENARIO}.json`;

async function prepare(): Promise<Sandbox> {
  const client = condaClient();
  if (client) install(client, [TERRAFORM, providerPackage("random", "3.6.0")]);
  const core = [TERRAFORM, OPENTOFU].find((spec) => attemptAnything(() => program(spec)));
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

function tfwire(...args: string[]): void {
  const { TERM, LANG, NO_COLOR } = process.env;
  console.log(`\n$ tfwire ${args.join(" ")}`);
  const place = sandbox
    ? { cwd: sandbox.directory, env: { ...sandbox.env, TERM, LANG, NO_COLOR } }
    : { env: { ...process.env, TFWIRE_DB: join(ROOT, FALLBACK) } };
  const { status } = spawnSync(process.execPath, [MAIN, ...args], { ...place, stdio: "inherit" });
  // The apply fails and `explain` finds out why, so 1 is expected.
  if (status !== 0 && status !== 1) process.exit(status ?? 1);
}

if (sandbox) tfwire("run", "--", sandbox.coreName, ...APPLY);
else tfwire("explain");
tfwire("show", "random_shuffle.none");
if (process.stdin.isTTY && process.stdout.isTTY) tfwire("ui");
