/** The UI's two entry points: `tfwire ui`, and `--ui` around a command. */

import type { ChildProcess } from "node:child_process";
import { render } from "ink";
import { reasonOf } from "../src/errors.js";
import type { Breakpoints } from "../src/inject/breakpoints.js";
import { withoutVariables } from "../src/model/command-line.js";
import type { Exit } from "../src/model/records.js";
import { formatExit } from "../src/render/units.js";
import { keepHeapSmall } from "../src/system/heap.js";
import { Latch } from "../src/system/timers.js";
import { App, type AppProps } from "./app.js";
import { CommandOutput } from "./command-output.js";
import { Source, type SourceOptions } from "./data/source.js";
import { clearScreen, takeTerminal } from "./terminal.js";

/** In raw mode the terminal sends no SIGINT for Ctrl-C. This sends it as the terminal would, to the process group. */
function interrupt(): void {
  process.kill(0, "SIGINT");
}

/** Draws until `quit` opens or one of `signals` comes, and leaves the terminal as it was. */
async function drawUntilQuit(
  props: Pick<AppProps, "source" | "command" | "breakpoints">,
  quit: Latch,
  signals: readonly NodeJS.Signals[],
): Promise<void> {
  const onQuit = (): void => quit.open();
  const restore = takeTerminal();
  for (const signal of signals) process.on(signal, onQuit);
  try {
    const ink = render(<App {...props} onQuit={onQuit} onInterrupt={interrupt} />, {
      exitOnCtrlC: false,
      patchConsole: false,
      maxFps: 120,
    });
    // On a resize the terminal rewraps what was drawn, so Ink can no longer erase it line by line.
    const onResize = (): void => {
      ink.clear();
      clearScreen();
    };
    process.stdout.prependListener("resize", onResize);
    await Promise.race([quit.opened, ink.waitUntilExit()]).finally(() => {
      process.stdout.off("resize", onResize);
      ink.unmount();
    });
  } finally {
    props.source.close();
    restore();
    for (const signal of signals) process.off(signal, onQuit);
  }
}

async function startSource(options: SourceOptions): Promise<Source> {
  const source = new Source(options);
  await source.start().catch((error: unknown) => {
    source.close();
    throw error;
  });
  return source;
}

/** Shows a recording or a fixture until the user quits. */
export async function showUi(options: SourceOptions): Promise<void> {
  keepHeapSmall();
  await drawUntilQuit({ source: await startSource(options) }, new Latch(), ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"]);
}

export interface WatchedCommand {
  readonly command: readonly string[];
  /** The recording that the command's calls go into. */
  readonly recording: string;
  readonly breakpoints: Breakpoints | undefined;
  /** Shown until the command has a session. */
  readonly waitingText?: string;
}

/** How a command and tfwire's own messages are joined to the UI. The names are those of `RunOptions`. */
export interface CommandHooks {
  readonly stdio: "pipe";
  onStart(child: ChildProcess): void;
  watchPrompts(onVariableTyped: (name: string, text: string) => void): void;
  warn(message: string): void;
  /** Adds a line that belongs on stdout. */
  print(line: string): void;
}

/** Calls `run` with the UI around it. Quitting lets held calls go, and leaves the command running in the plain terminal. */
export async function runInUi<Result extends { readonly exit: Exit }>(
  { command, recording, breakpoints, waitingText }: WatchedCommand,
  run: (hooks: CommandHooks) => Promise<Result>,
): Promise<Result> {
  const output = new CommandOutput(withoutVariables(command).join(" "), waitingText);
  const source = await startSource({ path: recording, since: performance.timeOrigin });
  const quit = new Latch();
  const warn = (message: string): void => output.add(process.stderr, `tfwire: ${message}\n`);
  const finished = run({
    stdio: "pipe",
    onStart: (child) => output.attach(child),
    watchPrompts: (onVariableTyped) => {
      output.onVariableTyped = onVariableTyped;
    },
    warn,
    print: (text) => output.add(process.stdout, `${text}\n`),
  });
  finished.then(
    ({ exit }) => output.end(formatExit(exit)),
    // The caller gets the error, from the promise that this function returns.
    () => quit.open(),
  );
  // SIGINT is meant for the command, and does not close the UI. If the UI fails, the command still runs to its end.
  await drawUntilQuit({ source, command: output, breakpoints }, quit, ["SIGTERM", "SIGHUP"]).catch((error: unknown) =>
    warn(`the UI failed: ${reasonOf(error)}`),
  );
  breakpoints?.turnOff();
  output.release();
  return finished.finally(() => process.stdin.unpipe().unref());
}
