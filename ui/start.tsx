import { render } from "ink";
import { reasonOf } from "../src/errors.js";
import { withoutVariables } from "../src/model/command-line.js";
import { type RunOptions, type RunResult, record } from "../src/record/run.js";
import { formatExit } from "../src/render/units.js";
import { App } from "./app.js";
import { CommandOutput } from "./command-output.js";
import { Controller } from "./controller.js";
import type { SourceOptions } from "./source.js";
import { takeScreen } from "./terminal.js";

/** Draws until the user quits or one of `signals` comes, and leaves the terminal as it was. */
async function present(controller: Controller, signals: readonly NodeJS.Signals[]): Promise<void> {
  const restore = takeScreen();
  for (const signal of signals) process.on(signal, controller.quit);
  try {
    const ink = render(<App controller={controller} />, {
      exitOnCtrlC: false,
      patchConsole: false,

      maxFps: 120,
    });
    // The terminal rewraps what was drawn, after which only a fresh start is right.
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

export async function showUi(options: SourceOptions): Promise<void> {
  const controller = new Controller(options);
  await controller.source.start().catch((error: unknown) => {
    controller.close();
    throw error;
  });
  await present(controller, ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"]);
}

/** Records a command with the UI around it. Quitting leaves the command running in the plain terminal. */
export async function recordInUi(options: RunOptions): Promise<RunResult> {
  const output = new CommandOutput(withoutVariables(options.command).join(" "));
  const controller = new Controller({ path: options.recording, since: performance.timeOrigin }, output);
  await controller.source.start();

  const warn = (message: string): void => output.add(process.stderr, `tfwire: ${message}\n`);
  const recorded = record({ ...options, warn, stdio: "pipe", onStart: (child) => output.attach(child) });
  const end = (ending: string): void => {
    output.ending = ending;
    output.onChange();
  };
  recorded.then(
    ({ exit }) => end(formatExit(exit)),
    () => controller.quit(),
  );
  // SIGINT is the command's own business. Even if the UI fails, the command is seen through.
  await present(controller, ["SIGTERM", "SIGHUP"]).catch((error: unknown) => warn(`the UI failed: ${reasonOf(error)}`));
  output.release();
  return recorded.finally(() => process.stdin.unpipe().unref());
}
