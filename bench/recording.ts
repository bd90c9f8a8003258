/** What recording costs the user's run. */
import { mkdirSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { APPLY, MAIN, type Sandbox, type StartOptions } from "../scripts/sandbox.js";
import { formatDuration } from "../src/render/units.js";
import { buildFirstRelease, FIRST_RELEASE } from "./first-release.js";
import {
  type Contender,
  comparePair,
  interleaved,
  median,
  megabytes,
  PAIR_HEADINGS,
  ratio,
  type Table,
  timed,
  usageOf,
} from "./measure.js";
import { aws, oneResource, remove, sandbox, tenTimesWide, wide } from "./subjects.js";

const SCRATCH = "scratch";
const DB = `${SCRATCH}/recording.db`;
const HASH_CACHE = "../home/.cache/tfwire/package-hashes";
const TRACE = { TF_LOG: "trace", TF_LOG_PATH: `${SCRATCH}/trace.log` };

/** A standing shim's recorder outlives core by less than this, and must not run into the next turn. */
const SETTLE_MS = 300;

function clear(made: Sandbox, ...leftovers: string[]): void {
  remove(made, SCRATCH, ...leftovers);
  mkdirSync(made.path(SCRATCH));
}

interface Case {
  readonly name: string;
  readonly subject: () => Promise<Sandbox>;
  readonly args: readonly string[];
  readonly rounds: number;
  readonly isWrapped?: boolean;
  readonly leftovers?: readonly string[];
}

const CASES: readonly Case[] = [
  { name: "plan of one resource, by `run`", subject: oneResource, args: ["plan"], rounds: 41 },
  { name: "plan of one resource, by `wrap`", subject: oneResource, args: ["plan"], rounds: 41, isWrapped: true },
  {
    name: "first apply of `lifecycle`",
    subject: () => sandbox("lifecycle").init(),
    args: APPLY,
    rounds: 15,
    leftovers: ["terraform.tfstate", "out"],
  },
  { name: "plan of `wide`", subject: wide, args: ["plan"], rounds: 25 },
  { name: "plan of `aws`", subject: aws, args: ["plan"], rounds: 5 },
  { name: "plan of `aws`, with no cached hash", subject: aws, args: ["plan"], rounds: 5, leftovers: [HASH_CACHE] },
];

async function compare({ name, subject, args, rounds, isWrapped, leftovers = [] }: Case): Promise<string[]> {
  const made = await subject();
  const core = [made.coreName, ...args];
  const contender =
    (command: readonly string[], env: StartOptions["env"] = {}): Contender =>
    async () => {
      await sleep(SETTLE_MS);
      clear(made, ...leftovers);
      return timed(() => made.must(command, { env }));
    };

  const wrapped = { TF_CLI_CONFIG_FILE: made.write("wrapped.tfrc", made.read("../home/.terraformrc")), TFWIRE_DB: DB };
  if (isWrapped) await made.must(["tfwire", "wrap", "random", "--write", "--dir", "shims"], { env: wrapped });
  const [direct, ...others] = await interleaved(
    [
      contender(core),
      isWrapped ? contender(core, wrapped) : contender(made.recorded(...args), { TFWIRE_DB: DB }),
      contender(core, TRACE),
      contender(core, { TF_LOG_SDK_PROTO_DATA_DIR: made.path(SCRATCH) }),
    ],
    rounds,
  );
  return [name, String(rounds), formatDuration(median(direct ?? [])), ...others.map((times) => ratio(times, direct))];
}

/** `only` is a part of the names of the cases to run. */
export async function overhead(only = ""): Promise<Table> {
  const rows: string[][] = [];
  for (const each of CASES.filter(({ name }) => name.includes(only))) rows.push(await compare(each));
  return { headings: ["Case", "Rounds", "Direct", "tfwire", "`TF_LOG=trace`", "`TF_LOG_SDK_PROTO_DATA_DIR`"], rows };
}

/** The CPU time of the recorder's own process, in the first release and in this build. */
export async function recorderCpu(): Promise<Table> {
  const made = await wide();
  const contenders = [buildFirstRelease(), MAIN].map((main) => async () => {
    clear(made);
    const { cpuMs } = await usageOf(made, ["run", "--db", DB, "--", made.coreName, "plan"], main);
    return cpuMs;
  });
  const row = await comparePair(`plan of \`wide\`: commit ${FIRST_RELEASE}, and this build`, contenders, 15);
  return { headings: PAIR_HEADINGS, rows: [row] };
}

/** What the interceptor and one rule add to a recorded run. The rule is tried on every call, and matches none. */
export async function injection(): Promise<Table> {
  const cases = [
    { name: "plan of one resource", subject: oneResource, rounds: 41 },
    { name: "plan of `wide`", subject: wide, rounds: 11 },
  ];
  const rows: string[][] = [];
  for (const { name, subject, rounds } of cases) {
    const made = await subject();
    const contenders = [[], ["--inject", "type:absent_type => error"]].map((flags) => () => {
      clear(made);
      return timed(() => made.must(["tfwire", "run", "--db", DB, ...flags, "--", made.coreName, "plan"]));
    });
    rows.push(await comparePair(`${name}: \`run\`, and \`run --inject\``, contenders, rounds));
  }
  return { headings: PAIR_HEADINGS, rows };
}

export async function footprint(): Promise<Table> {
  const rows: string[][] = [];
  for (const [name, subject] of Object.entries({ "`wide`": wide, "ten times `wide`": tenTimesWide, "`aws`": aws })) {
    const made = await subject();
    clear(made);
    const { peakBytes } = await usageOf(made, ["run", "--db", DB, "--", made.coreName, "plan"]);
    await made.must([made.coreName, "plan"], { env: TRACE });
    const [size = 0, traced = 0] = [DB, TRACE.TF_LOG_PATH].map((file) => statSync(made.path(file)).size);
    rows.push([name, megabytes(peakBytes), megabytes(size), megabytes(traced), (size / traced).toFixed(3)]);
  }
  return { headings: ["Plan of", "Recorder's peak memory", "Recording", "Trace log", "Recording / trace log"], rows };
}
