/** The UI in a real terminal. Times include tmux's own, for sending a key and for reading the screen. */
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { MAIN, type Sandbox } from "../scripts/sandbox.js";
import { Terminal } from "../scripts/terminal.js";
import { sum } from "../src/collections.js";
import { formatDuration } from "../src/render/units.js";
import { shellQuote } from "../src/system/shell.js";
import { median, megabytes, readUsage, reportingUsage, type Table, timed } from "./measure.js";
import { callCount, configuration, dropIndex, huge, oneResource } from "./subjects.js";

const IDLE_MS = 5000;

/** Each changes the screen: moving, paging, opening a call, its tabs, and the other views. */
const TOUR = "k k k PPage g j NPage G k Enter Tab Tab Tab Tab Escape v g G v 3 j G Enter Escape 4 5 j G 6 1 2".split(
  " ",
);

async function until(terminal: Terminal, test: (screen: string) => boolean): Promise<void> {
  const deadline = Date.now() + 20_000;
  while (!test(terminal.screen("-e"))) {
    if (Date.now() > deadline) throw new Error(`the screen never changed:\n${terminal.screen()}`);
    await sleep(1);
  }
}

/** The resident bytes of a process and its children. */
function memoryOf(pid: number): number {
  const table = execFileSync("ps", ["ax", "-o", "pid=,ppid=,rss="], { encoding: "utf8" });
  const rows = table.split("\n").map((row) => row.trim().split(/\s+/).map(Number));
  return 1024 * sum(rows.map(([own, parent, rss = 0]) => (own === pid || parent === pid ? rss : 0)));
}

async function measure(name: string, made: Sandbox, keys: readonly string[]): Promise<string[]> {
  const terminal = new Terminal(made, 120, 40);
  try {
    const pid = Number(terminal.tmux("display", "-p", "#{pane_pid}"));
    const command = ["exec", process.execPath, ...reportingUsage(made), MAIN, "ui"].map(shellQuote).join(" ");
    const firstFrame = await timed(async () => {
      terminal.type(command);
      await until(terminal, (screen) => screen.includes("PlanResourceChange"));
    });

    const [latencies, memory]: [number[], number[]] = [[], []];
    for (const key of keys) {
      await sleep(150);
      const before = terminal.screen("-e");
      const press = async (): Promise<void> => {
        terminal.tmux("send-keys", key);
        await until(terminal, (screen) => screen !== before);
      };
      latencies.push(await timed(press));
      memory.push(memoryOf(pid));
    }
    for (; /indexing|analysing/i.test(terminal.screen()); await sleep(200)) memory.push(memoryOf(pid));

    const cpuMs = async (): Promise<number> => {
      await sleep(IDLE_MS);
      process.kill(pid, "SIGUSR2");
      await sleep(100);
      return readUsage(made).cpuMs;
    };
    const [before, after] = [await cpuMs(), await cpuMs()];
    const times = [firstFrame, median(latencies), Math.max(...latencies)].map(formatDuration);
    return [name, ...times, megabytes(Math.max(...memory)), `${((100 * (after - before)) / IDLE_MS).toFixed(1)}%`];
  } finally {
    terminal.close();
  }
}

async function longString(): Promise<Sandbox> {
  const made = configuration(
    "null",
    "3.3.0",
    'resource "null_resource" "a" {\n triggers = { text = file("text") }\n}\n',
  );
  made.write("text", "The quick brown fox jumps over.\n".repeat(5 * 2 ** 15));
  await (await made.init()).must(made.recorded("plan"));
  return made;
}

export async function ui(): Promise<Table> {
  const [small, large, long] = [await oneResource(), await huge(), await longString()];
  dropIndex(large);
  const rows = [
    await measure(
      `${callCount(large)} calls, while they are first indexed`,
      large,
      "k k k PPage g j NPage G k v g G v".split(" "),
    ),
  ];
  for (const made of [small, large, long]) await made.must(["tfwire", "explain"]);
  rows.push(await measure(`${callCount(large)} calls`, large, TOUR));
  rows.push(
    await measure(
      "a string of 5 MiB",
      long,
      "Enter j Tab j j j j j j j Enter G PPage Escape Tab Tab Escape".split(" "),
    ),
  );
  rows.push(
    await measure("one resource", small, "k j Enter Tab Tab Tab Tab Escape v 3 Enter Escape 4 5 6 1 2".split(" ")),
  );
  return { headings: ["Recording", "First frame", "Key to frame, median", "Slowest key", "Memory", "Idle CPU"], rows };
}
