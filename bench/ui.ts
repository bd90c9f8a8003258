/** Measures the UI in a real terminal. The times include what tmux takes to send a key and to read the screen. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MAIN, type Sandbox } from "../scripts/sandbox.js";
import { Terminal } from "../scripts/terminal.js";
import { ROOT } from "../scripts/toolbox.js";
import { formatDuration } from "../src/render/units.js";
import { shellQuote } from "../src/system/shell.js";
import {
  type Contender,
  comparePair,
  median,
  megabytes,
  PAIR_HEADINGS,
  readUsage,
  reportingUsage,
  type Table,
  timed,
} from "./measure.js";
import { callCount, configuration, copyOfRecording, dropIndex, huge, oneResource, withDatabase } from "./subjects.js";

const MEMORY_HEADINGS = ["Recording", "Slowest key", "Memory", "Idle CPU"];

const FIRST_FRAME_ROUNDS = 15;
const KEY_ROUNDS = 7;

const SCREEN_TIMEOUT_MS = 20_000;
/** How long the UI is given to finish listing the calls, before keys are timed. */
const SETTLE_MS = 1000;
const PAUSE_BETWEEN_KEYS_MS = 150;
const INDEXING_POLL_MS = 50;
/** How long the UI is left alone to measure its idle CPU time. */
const IDLE_MS = 5000;
/** How long the UI is given to write its usage after SIGUSR2. */
const USAGE_REPORT_MS = 100;

/** The keys to press, by their names in tmux. Each must change the screen. */
const KEYS = {
  callList: "k k k PPage g j NPage G k v g G v",
  /** Moving, paging, opening a call, its tabs, and the other views. */
  everyView: "k PPage G g j NPage g G k Enter Tab Tab Tab Tab Escape v g G v 3 Enter Escape 4 5 j G 6 1 2",
  longString: "Enter j Tab j j j j j j j Enter G PPage Escape Tab Tab Escape",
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

async function inTerminal<Result>(made: Sandbox, use: (terminal: Terminal) => Promise<Result>): Promise<Result> {
  const terminal = new Terminal(made, 120, 40);
  try {
    return await use(terminal);
  } finally {
    terminal.close();
  }
}

/** The milliseconds from typing a command until the screen shows `text`. With `exec`, it takes the shell's pid. */
function timeStart(terminal: Terminal, command: readonly string[], text: string): Promise<number> {
  return timed(async () => {
    terminal.type(["exec", ...command].map(shellQuote).join(" "));
    await waitForScreen(terminal, (screen) => screen.includes(text));
  });
}

/** The UI's first frame counts only once it has calls in it. */
function startUi(terminal: Terminal, nodeOptions: readonly string[] = []): Promise<number> {
  return timeStart(terminal, [process.execPath, ...nodeOptions, MAIN, "ui"], "PlanResourceChange");
}

async function timeKeys(terminal: Terminal, keys: string, afterEach = (): void => {}): Promise<number[]> {
  const timesMs: number[] = [];
  for (const key of keys.split(" ")) {
    await sleep(PAUSE_BETWEEN_KEYS_MS);
    timesMs.push(await timeKey(terminal, key));
    afterEach();
  }
  return timesMs;
}

/** Starts the UI on a sandbox's recording, presses `keys`, waits for any indexing, and returns a row of the table. */
function measureMemory(name: string, made: Sandbox, keys: string): Promise<string[]> {
  return inTerminal(made, async (terminal) => {
    const pid = Number(terminal.tmux("display", "-p", "#{pane_pid}"));
    await startUi(terminal, reportingUsage(made));
    const samples: number[] = [];
    const sample = (): void => void samples.push(memoryOf(pid));
    const keyTimesMs = await timeKeys(terminal, keys, sample);
    while (/indexing|analysing/i.test(terminal.screen())) {
      sample();
      await sleep(INDEXING_POLL_MS);
    }
    const idlePercent = await idleCpuPercent(made, pid);
    return [
      name,
      formatDuration(Math.max(...keyTimesMs)),
      megabytes(Math.max(...samples)),
      `${idlePercent.toFixed(1)}%`,
    ];
  });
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

async function indexed(made: Sandbox): Promise<Sandbox> {
  await made.must(["tfwire", "explain"]);
  return made;
}

/** The first frame against a bare Ink program, and the median key against the same keys in a small recording. */
export async function uiSpeed(): Promise<Table> {
  const small = await indexed(await oneResource());
  const large = await indexed(await huge());
  const unindexed = copyOfRecording(large);
  const calls = `${callCount(large)} calls`;

  // The UI loads React's production build, so the bare program does too.
  const bareInk = ["env", "NODE_ENV=production", process.execPath, join(ROOT, "bench/one-line.mjs")];
  const startBareInk: Contender = () =>
    inTerminal(small, (terminal) => timeStart(terminal, bareInk, "One line of Ink"));
  const startLarge: Contender = () => inTerminal(large, startUi);
  const startUnindexed: Contender = () => {
    dropIndex(unindexed);
    return inTerminal(unindexed, startUi);
  };
  const medianKey =
    (made: Sandbox): Contender =>
    () =>
      inTerminal(made, async (terminal) => {
        await startUi(terminal);
        await sleep(SETTLE_MS);
        return median(await timeKeys(terminal, KEYS.everyView));
      });

  const rows = [
    await comparePair(`first frame: one line of Ink, ${calls}`, [startBareInk, startLarge], FIRST_FRAME_ROUNDS),
    await comparePair("the same, with no index yet", [startBareInk, startUnindexed], FIRST_FRAME_ROUNDS),
    await comparePair(`median key: one resource, ${calls}`, [medianKey(small), medianKey(large)], KEY_ROUNDS),
  ];
  return { headings: PAIR_HEADINGS, rows };
}

export async function uiMemory(): Promise<Table> {
  const large = await huge();
  const calls = `${callCount(large)} calls`;
  const inOneDirectory = copyOfRecording(large);
  withDatabase(inOneDirectory, (db) =>
    db.exec("UPDATE sessions SET directory = (SELECT min(directory) FROM sessions)"),
  );
  for (const made of [large, inOneDirectory]) dropIndex(made);

  const rows = [
    await measureMemory(`${calls} in 12 directories, while they are first indexed`, large, KEYS.callList),
    await measureMemory("the same in one directory", inOneDirectory, KEYS.callList),
    await measureMemory(`${calls}, indexed`, await indexed(large), KEYS.everyView),
    await measureMemory("a string of 5 MiB", await indexed(await longString()), KEYS.longString),
    await measureMemory("one resource", await indexed(await oneResource()), KEYS.everyView),
  ];
  return { headings: MEMORY_HEADINGS, rows };
}
