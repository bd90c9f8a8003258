/** Every other file in this folder is an addon, and exports an `AddonFactory` as its default. No list names them. */
import { readdirSync } from "node:fs";
import type { Addon } from "../proxy/addon.js";
import type { SessionWriter } from "../store/writer.js";

export interface AddonContext {
  /** The session in the recording. */
  readonly session: SessionWriter;
  /** Shows the user a message, after `tfwire: `. */
  readonly tell: (message: string) => void;
}

/** Makes an addon for one session, so its variables need no resetting between core commands. */
export type AddonFactory = (context: AddonContext) => Addon;

/** The addons by name, in order of name. In its bundles, the build replaces this function with static imports. */
export async function loadAddons(): Promise<ReadonlyMap<string, AddonFactory>> {
  const addons = new Map<string, AddonFactory>();
  for (const file of readdirSync(new URL(".", import.meta.url)).sort()) {
    const name = /^([\w-]+)\.[jt]s$/.exec(file)?.[1];
    if (!name || name === "index") continue;
    const module: { default: AddonFactory } = await import(new URL(file, import.meta.url).href);
    addons.set(name, module.default);
  }
  return addons;
}
