/** How the time to read, export and replay grows with a recording. */
import { readdirSync, statSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { APPLY, type Sandbox } from "../scripts/sandbox.js";
import { type Contender, comparePair, PAIR_HEADINGS, type Table, timed, usageOf } from "./measure.js";
import {
  appliedPet,
  aws,
  callCount,
  copiesOfWide,
  copyOfRecording,
  huge,
  oneResource,
  RECORDING,
  readWithoutIndex,
  remove,
  sandbox,
  tenthOfWide,
  wide,
  withDatabase,
  withMoto,
} from "./subjects.js";

const EXPLAIN = ["tfwire", "explain", "--session", "all"];
const EXPORT = ["tfwire", "export", "--session", "all", "-o", "fixture.json"];

function callCounts(recordings: readonly Sandbox[]): string {
  return `${recordings.map(callCount).join(" and ")} calls`;
}

/**
 * Makes a new directory and initialises it under replay. `args` are tfwire's arguments for replaying the apply there.
 */
async function prepareReplay(recorded: Sandbox): Promise<{ made: Sandbox; args: string[] }> {
  const made = sandbox();
  const replay = ["replay", recorded.path("fixture.json"), "--", made.coreName];
  const configFiles = readdirSync(recorded.directory).filter((name) => name.endsWith(".tf"));
  for (const name of configFiles) made.write(name, recorded.read(name));
  made.env.TF_VAR_port = recorded.env.TF_VAR_port;
  await made.must(["tfwire", ...replay, "init"]);
  return { made, args: [...replay, ...APPLY] };
}

function replayTime(recorded: Sandbox): Contender {
  return async () => {
    const { made, args } = await prepareReplay(recorded);
    return timed(() => made.must(["tfwire", ...args]));
  };
}

export function replayCpuTime(recorded: Sandbox): Contender {
  return async () => {
    const { made, args } = await prepareReplay(recorded);
    const { cpuMs } = await usageOf(made, args);
    return cpuMs;
  };
}

function directApplyTime(recorded: Sandbox): Contender {
  return () => {
    remove(recorded, "other.tfstate");
    return timed(() => recorded.must([recorded.coreName, ...APPLY, "-state=other.tfstate"]));
  };
}

/** Indexing, exporting and replaying, each at one size and at ten times that size. */
export async function scaling(): Promise<Table> {
  const rounds = 3;
  const smaller = [await tenthOfWide(), await wide()];
  const larger = [await wide(), await copiesOfWide(10)];
  const rows: string[][] = [];
  for (const pair of [smaller, larger]) {
    for (const command of [EXPLAIN, EXPORT]) {
      const contenders = pair.map((made) => readWithoutIndex(made, command));
      rows.push(await comparePair(`\`${command[1]}\`, ${callCounts(pair)}`, contenders, rounds));
    }
  }
  // These replay the fixtures that `export` has just written.
  rows.push(
    await comparePair(`\`replay\`, tfwire's CPU time, ${callCounts(smaller)}`, smaller.map(replayCpuTime), rounds),
  );
  rows.push(await comparePair(`\`replay\`, with core, ${callCounts(smaller)}`, smaller.map(replayTime), rounds));
  rows.push(await comparePair("the same applies without tfwire", smaller.map(directApplyTime), rounds));
  return { headings: PAIR_HEADINGS, rows };
}

/** Times `show` of the last read in a recording. Looking that call up also builds the index. */
async function showLastRead(made: Sandbox): Promise<Contender> {
  const { stdout } = await made.must(["tfwire", "calls", "method:read", "type:_"]);
  const id = /(\d+) +[\d:.]+ +Read[^\n]*\n$/.exec(stdout)?.[1] ?? "";
  return () => timed(() => made.must(["tfwire", "show", id]));
}

/** Showing one call, in a recording with many calls and in one with a large schema. */
export async function show(): Promise<Table> {
  const rounds = 11;
  const manyCalls = await huge();
  const inSmall = await showLastRead(await oneResource());
  const inManyCalls = await showLastRead(manyCalls);
  const inAws = await showLastRead(await aws());
  const rows = [
    await comparePair(`\`show\`: one resource, and ${callCount(manyCalls)} calls`, [inSmall, inManyCalls], rounds),
    await comparePair("`show`: one resource, and `aws`", [inSmall, inAws], rounds),
  ];
  return { headings: PAIR_HEADINGS, rows };
}

/** A replayed apply against a live one. */
export async function replay(): Promise<Table> {
  const recorded = await aws();
  await recorded.must(EXPORT);
  const live = await sandbox("aws").init();
  const liveTime: Contender = async () => {
    await withMoto(live);
    remove(live, "terraform.tfstate");
    return timed(() => live.must([live.coreName, ...APPLY]));
  };
  const kilobytes = Math.round(statSync(recorded.path("fixture.json")).size / 1000);
  const name = `apply of \`aws\`: replayed from ${kilobytes} KB, and live`;
  return { headings: PAIR_HEADINGS, rows: [await comparePair(name, [replayTime(recorded), liveTime], 3)] };
}

const FIRST_READS = [["explain"], ["calls"], ["sessions"], ["resources"], ["show", "random_pet.elsewhere"]];

/**
 * A copy of a recording whose index is up to date. The original is indexed, so that other tables need not do it again.
 */
async function indexedCopy(original: Sandbox): Promise<Sandbox> {
  await original.must(["tfwire", "sessions"]);
  return copyOfRecording(original);
}

/** The first read after a small new session in another directory, in a small recording and in a large one. */
export async function firstRead(only?: string): Promise<Table> {
  const recordings = [await indexedCopy(await oneResource()), await indexedCopy(await huge())];
  const sizes = callCounts(recordings);
  const elsewhere = await appliedPet("elsewhere");
  const commands = FIRST_READS.filter(([name]) => only === undefined || name === only);

  const rows: string[][] = [];
  for (const args of commands) {
    const contenders = recordings.map((made) => async () => {
      await elsewhere.must(elsewhere.recorded("plan"), { env: { TFWIRE_DB: made.path(RECORDING) } });
      return timed(() => made.must(["tfwire", ...args]));
    });
    rows.push(await comparePair(`\`${args[0]}\`, ${sizes}`, contenders, 15));
  }
  return { headings: PAIR_HEADINGS, rows };
}

/** A recorder stores output as it reads it, in runs of about this many lines. */
const LINES_PER_OUTPUT_ROW = 100;

/**
 * Replaces a recording's logs with `lineCount` lines of one request, logged during its last plan. Returns that call's
 * id.
 */
function logLinesInOneCall(made: Sandbox, lineCount: number): number {
  return withDatabase(made, (db) => {
    const call = db
      .prepare<[], { id: number; launch: number; at: number }>(
        `SELECT id, launch, (started_at + ended_at) / 2 AS at FROM calls
         WHERE method LIKE '%/PlanResourceChange' ORDER BY id DESC`,
      )
      .get();
    if (!call) throw new Error("the recording has no plan");
    const line = JSON.stringify({
      "@level": "debug",
      "@message": "waiting for the object",
      "@timestamp": new Date(call.at).toISOString(),
      tf_req_id: "one-request",
      tf_rpc: "PlanResourceChange",
      tf_resource_type: "random_pet",
    });
    const data = gzipSync(`${line}\n`.repeat(LINES_PER_OUTPUT_ROW));
    db.exec("DELETE FROM output");
    const insert = db.prepare("INSERT INTO output (launch, stream, at, data) VALUES (?, 'stderr', ?, ?)");
    for (let lines = 0; lines < lineCount; lines += LINES_PER_OUTPUT_ROW) insert.run(call.launch, call.at, data);
    return call.id;
  });
}

async function logsOfOneCall(lineCount: number): Promise<Contender> {
  const made = copyOfRecording(await oneResource());
  const command = ["tfwire", "logs", "--call", String(logLinesInOneCall(made, lineCount))];
  // This first run builds the index, and checks that the lines are found.
  const { stdout } = await made.must(command);
  const printed = stdout.split("waiting for the object").length - 1;
  if (printed !== lineCount) throw new Error(`${command.join(" ")} printed ${printed} of ${lineCount} lines`);
  return () => timed(() => made.must(command));
}

/** `logs --call` for a request that logged many lines, and for one that logged ten times as many. */
export async function logs(): Promise<Table> {
  const contenders = [await logsOfOneCall(5000), await logsOfOneCall(50_000)];
  const row = await comparePair("`logs --call`, 5,000 and 50,000 lines of one request", contenders, 5);
  return { headings: PAIR_HEADINGS, rows: [row] };
}
