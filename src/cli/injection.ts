/** The options with which `run`, `replay` and `attach` change traffic. What carries them out is loaded only on demand. */
import type { Command } from "commander";
import { TfwireError } from "../errors.js";
import type { Injector } from "../inject/injector.js";
import { collect } from "./options.js";
import { remark } from "./output.js";

export interface InjectionOptions {
  readonly inject?: string[];
  readonly break?: string[];
  readonly addon?: string[];
  readonly ui?: boolean;
}

/** How long tfwire waits, after all else is done, for what an addon has left running. */
const EXIT_GRACE_MS = 1000;

/** The help of `--force`, for the commands whose providers are real. */
export const FORCE_HELP = "allow changes to calls that make the real state differ from reality";

export function withInjectionOptions(command: Command): Command {
  return command
    .optionsGroup("Changing calls (each may be repeated):")
    .option(
      "--inject <rule>",
      "'FILTER => ACTION', where ACTION is error [TEXT], delay TIME, crash, vanish or set PATH=JSON",
      collect,
    )
    .option("--break <filter>", "with --ui: hold these calls, to inspect, edit or fail them", collect)
    .option("--addon <file>", "load an ES module whose hooks get each call", collect)
    .optionsGroup("Options:");
}

/** Undefined if the options change no call. It throws if one of them is malformed or unsafe. */
export async function loadInjector(
  { inject: rules = [], break: breaks = [], addon: addons = [], ui }: InjectionOptions,
  { protectsState }: { readonly protectsState: boolean },
): Promise<Injector | undefined> {
  if (rules.length + breaks.length + addons.length === 0) return undefined;
  if (breaks.length > 0 && !ui) throw new TfwireError("--break holds calls in the UI", "Add --ui.");
  const { Injector } = await import("../inject/injector.js");
  const injector = await Injector.load({ rules, breaks, addons, protectsState });
  if (injector.hasUserAddons) injector.strayErrors.catchAll();
  return injector;
}

/** Tells the user what became of each rule. Returns false if one of them, or an addon, did not work. */
export async function finishInjector(injector: Injector | undefined): Promise<boolean> {
  if (!injector) return true;
  const { messages, hasWorked } = await injector.finish();
  for (const message of messages) remark(message);
  // A timer or a socket that an addon has left open must not keep tfwire from ending.
  if (injector.hasUserAddons) setTimeout(() => process.exit(), EXIT_GRACE_MS).unref();
  return hasWorked;
}
