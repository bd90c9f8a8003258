import type { Command } from "commander";
import { TfwireError } from "../../errors.js";
import { onEndingSignals } from "../../host/signals.js";
import type { Exit } from "../../model/records.js";
import { attach } from "../../record/attach.js";
import { count } from "../../render/units.js";
import { recordingToWrite } from "../../store/location.js";
import { UNKNOWN_EXIT } from "../../system/processes.js";
import { shellQuote } from "../../system/shell.js";
import { parseReattach } from "../../terraform/reattach.js";
import { FORCE_HELP, finishInjector, type InjectionOptions, loadInjector, withInjectionOptions } from "../injection.js";
import { loadUi } from "../load-ui.js";
import { dbOption, describe } from "../options.js";
import { print, remark, shortPath } from "../output.js";

interface Options extends InjectionOptions {
  readonly db?: string;
  readonly tcp?: boolean;
  readonly force?: boolean;
}

async function run(words: string[], options: Options): Promise<void> {
  const { db, tcp, ui, force } = options;
  const value = words.join(" ") || process.env.TF_REATTACH_PROVIDERS;
  if (!value)
    throw new TfwireError(
      "there is no provider to attach to",
      "Start one with -debug, and pass the TF_REATTACH_PROVIDERS line that it prints.",
    );
  const recording = recordingToWrite(db);
  const targets = parseReattach(value);
  const injector = await loadInjector(options, { protectsState: !force });

  /** `announce` gets the line that core needs. */
  const recordUntilStopped = async (
    warn: (message: string) => void,
    announce: (line: string) => unknown,
  ): Promise<{ exit: Exit }> => {
    const attachment = await attach(targets, {
      recording,
      tcp: tcp === true || process.platform === "win32",
      onSession: (calls) => warn(`recorded a session of ${count(calls, "call")}`),
      warn,
      injector: injector?.addon,
    });
    const stopped = new Promise(onEndingSignals);
    await announce(`TF_REATTACH_PROVIDERS=${shellQuote(attachment.value)}`);
    warn(
      `give core that value instead. Recording into ${shortPath(recording)} until Ctrl-C, which leaves the provider running`,
    );
    await stopped;
    await attachment.close();
    return { exit: UNKNOWN_EXIT };
  };

  if (ui) {
    const { runInUi } = await loadUi("tfwire attach without --ui");
    const waitingText = "Waiting for core. To copy the TF_REATTACH_PROVIDERS line that it needs, press o, g and y.";
    const watched = { command: ["tfwire", "attach"], recording, breakpoints: injector?.breakpoints, waitingText };
    await runInUi(watched, (hooks) => recordUntilStopped(hooks.warn, hooks.print));
  } else {
    await recordUntilStopped(remark, (line) => print([line]));
  }
  await finishInjector(injector);
}

export function register(program: Command): void {
  const command = describe(
    program.command("attach"),
    "record a provider that is running under a debugger",
    `tfwire attach "TF_REATTACH_PROVIDERS='{…}'"`,
  )
    .argument("[reattach-json...]", "what the provider printed (default: $TF_REATTACH_PROVIDERS)")
    .option("--tcp", "listen on loopback TCP, which other local users can reach, not on a private socket")
    .option("--ui", "watch it live in this terminal")
    .option("--force", FORCE_HELP)
    .addOption(dbOption());
  withInjectionOptions(command).action(run);
}
