/** What one variation costs in `probe`, and what it costs with the real CLI. */
import { APPLY, DESTROY, type Sandbox } from "../scripts/sandbox.js";
import { providerBinary } from "../scripts/toolbox.js";
import { type Contender, comparePair, PAIR_HEADINGS, type Table, timed } from "./measure.js";
import { configuration, sandbox } from "./subjects.js";

const VERSION = "0.14.0";
const ROUNDS = 5;

const RESOURCE = `variable "days" {
  default = 1
}

resource "time_offset" "probe" {
  offset_days = var.days
}
`;

const PLAN = ["plan"];
const CREATE = [APPLY, PLAN, DESTROY];
const UPDATE = [APPLY, [...APPLY, "-var=days=2"], [...PLAN, "-var=days=2"], DESTROY];

/** The milliseconds of a whole probe, for each variation that the provider did not refuse. */
function probing(made: Sandbox, flags: readonly string[]): Contender {
  return async () => {
    const startedAt = performance.now();
    const { stderr } = await made.exec(["tfwire", "probe", "--provider", providerBinary("time", VERSION), ...flags]);
    const tried = /from (\d+) variations/.exec(stderr)?.[1];
    if (tried === undefined) throw new Error(stderr);
    const refused = /refused (\d+) more/.exec(stderr)?.[1] ?? 0;
    return (performance.now() - startedAt) / (Number(tried) - Number(refused));
  };
}

/** The mean milliseconds of the commands of each variation. */
function runningCli(made: Sandbox, variations: readonly (readonly (readonly string[])[])[]): Contender {
  const runAll = async (): Promise<void> => {
    for (const args of variations.flat()) await made.must(["terraform", ...args]);
  };
  return async () => (await timed(runAll)) / variations.length;
}

export async function probe(): Promise<Table> {
  const empty = sandbox();
  const configured = await configuration("time", VERSION, RESOURCE).init();
  const planned = [probing(empty, []), runningCli(configured, [[PLAN]])];
  const applied = [probing(empty, ["--apply"]), runningCli(configured, [CREATE, UPDATE])];
  const rows = [
    await comparePair("one variation: `probe`, and the CLI", planned, ROUNDS),
    await comparePair("one variation: `probe --apply`, and the CLI", applied, ROUNDS),
  ];
  return { headings: PAIR_HEADINGS, rows };
}
