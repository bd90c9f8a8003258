/** Measures the UI in a real terminal. The times include what tmux takes to send a key and to read the screen. */
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { MAIN, type Sandbox } from "../scripts/sandbox.js";
import { Terminal } from "../scripts/terminal.js";
import { formatDuration } from "../src/render/units.js";
import { shellQuote } from "../src/system/shell.js";
import { median, megabytes, readUsage, reportingUsage, type Table, timed } from "./measure.js";
import { callCount, configuration, dropIndex, huge, oneResource } from "./subjects.js";

const HEADINGS = ["Recording", "First frame", "Key to frame, median", "Slowest key", "Memory", "Idle CPU"];

const SCREEN_TIMEOUT_MS = 20_000;
const PAUSE_BETWEEN_KEYS_MS = 150;
const INDEXING_POLL_MS = 200;
/** How long the UI is left alone to measure its idle CPU time. */
const IDLE_MS = 5000;
/** How long the UI is given to write its usage after SIGUSR2. */
const USAGE_REPORT_MS = 100;

/** The keys to press, by their names in tmux. Each must change the screen. */
const KEYS = {
  callList: "k k k PPage g j NPage G k v g G v",
  /** Moving, paging, opening a call, its tabs, and the other views. */
  everyView: "k k k PPage g j NPage G k Enter Tab Tab Tab Tab Escape v g G v 3 j G Enter Escape 4 5 j G 6 1 2",
  longString: "Enter j Tab j j j j j j j Enter G PPage Escape Tab Tab Escape",
  oneResource: "k j Enter Tab Tab Tab Tab Escape v 3 Enter Escape 4 5 6 1 2",
};

/** The screen with its colours, since moving the cursor changes nothing else. */
function styledScreen(terminal: Terminal): string {
  return terminal.screen("-e");
}

async function waitForScreen(terminal: Terminal, isReady: (screen: string) => boolean): Promise<void> {
  const deadline = Date.now() + SCREEN_TIMEOUT_MS;
  while (!isReady(styledScreen(terminal))) {
    if (Date.now() > deadline) throw new Error(`the screen never changed:\n${terminal.screen()}`);
    await sleep(1);
  }
}

/** The resident bytes of a process and its children. */
function memoryOf(pid: number): number {
  const table = execFileSync("ps", ["ax", "-o", "pid=,ppid=,rss="], { encoding: "utf8" });
  let kibibytes = 0;
  for (const row of table.split("\n")) {
    const [ownPid, parentPid, resident = 0] = row.trim().split(/\s+/).map(Number);
    if (ownPid === pid || parentPid === pid) kibibytes += resident;
  }
  return 1024 * kibibytes;
}

/** The milliseconds from pressing a key until the screen changes. */
function timeKey(terminal: Terminal, key: string): Promise<number> {
  const before = styledScreen(terminal);
  return timed(async () => {
    terminal.tmux("send-keys", key);
    await waitForScreen(terminal, (screen) => screen !== before);
  });
}

/** The share of one core that the UI uses while nothing happens, once it has had time to settle. */
async function idleCpuPercent(made: Sandbox, pid: number): Promise<number> {
  const cpuMsAfterIdling = async (): Promise<number> => {
    await sleep(IDLE_MS);
    process.kill(pid, "SIGUSR2");
    await sleep(USAGE_REPORT_MS);
    return readUsage(made).cpuMs;
  };
  const before = await cpuMsAfterIdling();
  const after = await cpuMsAfterIdling();
  return (100 * (after - before)) / IDLE_MS;
}

/** Starts the UI on a sandbox's recording, presses `keys`, and returns a row of the table. */
async function measure(name: string, made: Sandbox, keys: string): Promise<string[]> {
  const terminal = new Terminal(made, 120, 40);
  try {
    // With `exec`, the UI takes over the pid of the terminal's shell.
    const pid = Number(terminal.tmux("display", "-p", "#{pane_pid}"));
    const command = ["exec", process.execPath, ...reportingUsage(made), MAIN, "ui"].map(shellQuote).join(" ");
    const firstFrameMs = await timed(async () => {
      terminal.type(command);
      await waitForScreen(terminal, (screen) => screen.includes("PlanResourceChange"));
    });

    const keyTimesMs: number[] = [];
    const memorySamples: number[] = [];
    for (const key of keys.split(" ")) {
      await sleep(PAUSE_BETWEEN_KEYS_MS);
      keyTimesMs.push(await timeKey(terminal, key));
      memorySamples.push(memoryOf(pid));
    }
    while (/indexing|analysing/i.test(terminal.screen())) {
      memorySamples.push(memoryOf(pid));
      await sleep(INDEXING_POLL_MS);
    }

    const idlePercent = await idleCpuPercent(made, pid);
    const times = [firstFrameMs, median(keyTimesMs), Math.max(...keyTimesMs)].map(formatDuration);
    return [name, ...times, megabytes(Math.max(...memorySamples)), `${idlePercent.toFixed(1)}%`];
  } finally {
    terminal.close();
  }
}

/** A recording of a plan that has a string of 5 MiB. */
async function longString(): Promise<Sandbox> {
  const resource = 'resource "null_resource" "a" {\n triggers = { text = file("text") }\n}\n';
  const made = configuration("null", "3.3.0", resource);
  const line = "The quick brown fox jumps over.\n";
  made.write("text", line.repeat((5 * 1024 * 1024) / line.length));
  await made.init();
  await made.must(made.recorded("plan"));
  return made;
}

export async function ui(): Promise<Table> {
  const small = await oneResource();
  const large = await huge();
  const long = await longString();

  dropIndex(large);
  const rows = [await measure(`${callCount(large)} calls, while they are first indexed`, large, KEYS.callList)];

  // The other rows are measured with the index up to date.
  for (const made of [small, large, long]) await made.must(["tfwire", "explain"]);
  rows.push(await measure(`${callCount(large)} calls`, large, KEYS.everyView));
  rows.push(await measure("a string of 5 MiB", long, KEYS.longString));
  rows.push(await measure("one resource", small, KEYS.oneResource));
  return { headings: HEADINGS, rows };
}
