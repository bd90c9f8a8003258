/** The UI's two entry points: `tfwire ui` and `tfwire run --ui`. */
import { render } from "ink";
import { reasonOf } from "../src/errors.js";
import { withoutVariables } from "../src/model/command-line.js";
import { record } from "../src/record/run.js";
import type { RunOptions, RunResult } from "../src/record/run-options.js";
import { formatExit } from "../src/render/units.js";
import { App } from "./app.js";
import { CommandOutput } from "./command-output.js";
import { Controller } from "./controller.js";
import type { SourceOptions } from "./source.js";
import { enterAlternateScreen } from "./terminal.js";

/** Draws until the user quits or one of `signals` comes, and leaves the terminal as it was. */
async function drawUntilQuit(controller: Controller, signals: readonly NodeJS.Signals[]): Promise<void> {
  const restore = enterAlternateScreen();
  for (const signal of signals) process.on(signal, controller.quit);
  try {
    const ink = render(<App controller={controller} />, {
      exitOnCtrlC: false,
      patchConsole: false,
      maxFps: 120,
    });
    // On a resize the terminal rewraps what was drawn, so Ink can no longer erase it line by line. Clear the screen.
    const onResize = (): void => {
      ink.clear();
      process.stdout.write("\x1b[2J\x1b[H");
    };
    process.stdout.prependListener("resize", onResize);
    await Promise.race([controller.finished, ink.waitUntilExit()]).finally(() => {
      process.stdout.off("resize", onResize);
      ink.unmount();
    });
  } finally {
    controller.close();
    restore();
    for (const signal of signals) process.off(signal, controller.quit);
  }
}

/** Shows a recording or a fixture until the user quits. */
export async function showUi(options: SourceOptions): Promise<void> {
  const controller = new Controller(options);
  await controller.source.start().catch((error: unknown) => {
    controller.close();
    throw error;
  });
  await drawUntilQuit(controller, ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"]);
}

/** Records a command with the UI around it. Quitting leaves the command running in the plain terminal. */
export async function recordInUi(options: RunOptions): Promise<RunResult> {
  const output = new CommandOutput(withoutVariables(options.command).join(" "));
  const controller = new Controller({ path: options.recording, since: performance.timeOrigin }, output);
  await controller.source.start();

  const warn = (message: string): void => output.add(process.stderr, `tfwire: ${message}\n`);
  const recorded = record({
    ...options,
    warn,
    stdio: "pipe",
    onStart: (child) => output.attach(child),
    watchPrompts: (onVariableTyped) => {
      output.onVariableTyped = onVariableTyped;
    },
  });
  const showOutcome = (outcome: string): void => {
    output.outcome = outcome;
    output.onChange();
  };
  recorded.then(
    ({ exit }) => showOutcome(formatExit(exit)),
    // The caller gets the error, from the promise that this function returns.
    () => controller.quit(),
  );
  // SIGINT is meant for the command, and does not close the UI. If the UI fails, the command still runs to its end.
  await drawUntilQuit(controller, ["SIGTERM", "SIGHUP"]).catch((error: unknown) =>
    warn(`the UI failed: ${reasonOf(error)}`),
  );
  output.release();
  return recorded.finally(() => process.stdin.unpipe().unref());
}
