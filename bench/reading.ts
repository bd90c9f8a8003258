/** How reading, exporting and replaying grow with a recording. */
import { readdirSync, statSync } from "node:fs";
import { APPLY, type Sandbox } from "../scripts/sandbox.js";
import { formatDuration } from "../src/render/units.js";
import { type Contender, interleaved, median, ratio, type Table, timed, usageOf } from "./measure.js";
import {
  aws,
  callCount,
  copiesOfWide,
  dropIndex,
  huge,
  oneResource,
  remove,
  sandbox,
  tenthOfWide,
  wide,
  withMoto,
} from "./subjects.js";

const HEADINGS = ["Case", "Rounds", "First", "Second", "Second / first"];
const EXPLAIN = ["tfwire", "explain", "--session", "all"];
const EXPORT = ["tfwire", "export", "--session", "all", "-o", "fixture.json"];

async function compare(name: string, contenders: readonly Contender[], rounds: number): Promise<string[]> {
  const times = await interleaved(contenders, rounds);
  return [name, String(rounds), ...times.map((each) => formatDuration(median(each))), ratio(times[1], times[0])];
}

/** With the indexing, which the first reader pays for. */
const firstRead =
  (command: readonly string[]) =>
  (made: Sandbox): Contender =>
  () => {
    dropIndex(made);
    return timed(() => made.must(command));
  };

/** A fresh directory, initialised under replay. Returns it with the arguments that replay the apply there. */
async function replayOf(recorded: Sandbox): Promise<[Sandbox, string[]]> {
  const made = sandbox();
  const replay = ["replay", recorded.path("fixture.json"), "--", made.coreName];
  for (const name of readdirSync(recorded.directory)) if (name.endsWith(".tf")) made.write(name, recorded.read(name));
  made.env.TF_VAR_port = recorded.env.TF_VAR_port;
  await made.must(["tfwire", ...replay, "init"]);
  return [made, [...replay, ...APPLY]];
}

const replayTime =
  (recorded: Sandbox): Contender =>
  async () => {
    const [made, args] = await replayOf(recorded);
    return timed(() => made.must(["tfwire", ...args]));
  };

const replayCpu =
  (recorded: Sandbox): Contender =>
  async () =>
    (await usageOf(...(await replayOf(recorded)))).cpuMs;

const directTime =
  (recorded: Sandbox): Contender =>
  () => {
    remove(recorded, "other.tfstate");
    return timed(() => recorded.must([recorded.coreName, ...APPLY, "-state=other.tfstate"]));
  };

export async function scaling(): Promise<Table> {
  const [small, medium, large] = [await tenthOfWide(), await wide(), await copiesOfWide(10)];
  const sizes = (pair: readonly Sandbox[]): string => `${pair.map(callCount).join(" and ")} calls`;
  const rows: string[][] = [];
  for (const pair of [
    [small, medium],
    [medium, large],
  ]) {
    for (const command of [EXPLAIN, EXPORT])
      rows.push(await compare(`\`${command[1]}\`, ${sizes(pair)}`, pair.map(firstRead(command)), 3));
  }
  const pair = [small, medium];
  rows.push(await compare(`\`replay\`, tfwire's CPU time, ${sizes(pair)}`, pair.map(replayCpu), 3));
  rows.push(await compare(`\`replay\`, with core, ${sizes(pair)}`, pair.map(replayTime), 3));
  rows.push(await compare("the same applies without tfwire", pair.map(directTime), 3));
  return { headings: HEADINGS, rows };
}

async function showing(made: Sandbox): Promise<Contender> {
  const { stdout } = await made.must(["tfwire", "calls", "method:read", "type:_"]);
  const id = /(\d+) +[\d:.]+ +Read[^\n]*\n$/.exec(stdout)?.[1] ?? "";
  return () => timed(() => made.must(["tfwire", "show", id]));
}

export async function show(): Promise<Table> {
  const small = await showing(await oneResource());
  const rows = [
    await compare(
      `\`show\`: one resource, and ${callCount(await huge())} calls`,
      [small, await showing(await huge())],
      11,
    ),
    await compare("`show`: one resource, and `aws`", [small, await showing(await aws())], 11),
  ];
  return { headings: HEADINGS, rows };
}

export async function replay(): Promise<Table> {
  const [recorded, live] = [await aws(), await sandbox("aws").init()];
  await recorded.must(EXPORT);
  const applyLive: Contender = async () => {
    remove(await withMoto(live), "terraform.tfstate");
    return timed(() => live.must([live.coreName, ...APPLY]));
  };
  const size = `${Math.round(statSync(recorded.path("fixture.json")).size / 1000)} KB`;
  return {
    headings: HEADINGS,
    rows: [await compare(`apply of \`aws\`: replayed from ${size}, and live`, [replayTime(recorded), applyLive], 3)],
  };
}
