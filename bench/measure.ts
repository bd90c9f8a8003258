/** Timing on a noisy machine: contenders take turns, and only ratios within a round are compared. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { MAIN, type Sandbox } from "../scripts/sandbox.js";
import { formatDuration } from "../src/render/units.js";

/** Does the work once, and returns the milliseconds that count. */
export type Contender = () => Promise<number>;

export interface Table {
  readonly headings: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? 0) + (sorted[sorted.length >> 1] ?? 0)) / 2;
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

function shuffled<T>(items: readonly T[]): T[] {
  const keyed = items.map((item) => ({ item, key: Math.random() }));
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
}

/** Each contender's times, by round. Every round is in a new random order, so that none always follows the same. */
export async function interleaved(contenders: readonly Contender[], rounds: number): Promise<number[][]> {
  const runs = contenders.map((run) => ({ run, times: [] as number[] }));
  for (let round = 0; round < rounds; round++) {
    for (const { run, times } of shuffled(runs)) times.push(await run());
  }
  return runs.map(({ times }) => times);
}

/** The median of the rounds' ratios, with the lowest and the highest. */
export function ratio(times: readonly number[] = [], base: readonly number[] = []): string {
  const ratios = times.map((time, round) => time / (base[round] ?? Number.NaN));
  return `${median(ratios).toFixed(2)} (${Math.min(...ratios).toFixed(2)}–${Math.max(...ratios).toFixed(2)})`;
}

/** The headings of a table whose rows come from `comparePair`. */
export const PAIR_HEADINGS: readonly string[] = ["Case", "Rounds", "First", "Second", "Second / first"];

/** One row of a table: the median times of two contenders, and their ratio. */
export async function comparePair(name: string, contenders: readonly Contender[], rounds: number): Promise<string[]> {
  const times = await interleaved(contenders, rounds);
  const medians = times.map((each) => formatDuration(median(each)));
  return [name, String(rounds), ...medians, ratio(times[1], times[0])];
}

export const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(bytes < 1e7 ? 1 : 0)} MB`;

export interface Usage {
  readonly peakBytes: number;
  readonly cpuMs: number;
}

/** Runs a build of tfwire, and returns what its own process used, without the command under it. */
export async function usageOf(sandbox: Sandbox, args: readonly string[], main: string = MAIN): Promise<Usage> {
  await sandbox.must([process.execPath, ...reportingUsage(sandbox), main, ...args]);
  return readUsage(sandbox);
}

/** Node's arguments for writing its usage to a file, at exit and on SIGUSR2. */
export function reportingUsage({ root }: Sandbox): string[] {
  const code = `import { writeFileSync } from "node:fs";
for (const event of ["exit", "SIGUSR2"]) process.on(event, () => writeFileSync(${JSON.stringify(join(root, "usage"))}, JSON.stringify(process.resourceUsage())));`;
  return ["--import", `data:text/javascript;base64,${btoa(code)}`];
}

export function readUsage({ root }: Sandbox): Usage {
  const { maxRSS, userCPUTime, systemCPUTime }: NodeJS.ResourceUsage = JSON.parse(
    readFileSync(join(root, "usage"), "utf8"),
  );
  return { peakBytes: maxRSS * 1024, cpuMs: (userCPUTime + systemCPUTime) / 1000 };
}
