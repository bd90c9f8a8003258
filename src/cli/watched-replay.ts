/** `tfwire replay` with the interceptor in front of the fixture, as changing, recording or watching its calls needs. */

import { join } from "node:path";
import type { CommandHooks } from "../../ui/start.js";
import type { Fixture } from "../fixture/read.js";
import type { Injector } from "../inject/injector.js";
import { Interception } from "../replay/interception.js";
import { type ReplayResult, replay } from "../replay/replay.js";
import type { ReplayOptions } from "../replay/report.js";
import { recordingToWrite } from "../store/location.js";
import { makePrivateDirectory, removeDirectory } from "../system/private-directory.js";
import { loadUi } from "./load-ui.js";

export interface Watching {
  readonly injector: Injector | undefined;
  /** Without this, the recording is a temporary one. */
  readonly db?: string;
  readonly ui?: boolean;
}

async function replayInto(
  recording: string,
  fixture: Fixture,
  options: ReplayOptions,
  { injector, ui }: Watching,
): Promise<ReplayResult> {
  const run = async ({ warn = options.notify, watchPrompts, ...io }: Partial<CommandHooks>): Promise<ReplayResult> => {
    const interception = await Interception.start({ recording, injector: injector?.addon, tell: warn });
    watchPrompts?.((name, text) => interception.recorder.variableTyped(name, text));
    try {
      return await replay(fixture, { ...options, ...io, notify: warn, interception });
    } finally {
      await interception.recorder.close();
    }
  };
  if (!ui) return run({});
  const { runInUi } = await loadUi("tfwire replay without --ui");
  return runInUi({ command: options.command, recording, breakpoints: injector?.breakpoints }, run);
}

export async function watchedReplay(
  fixture: Fixture,
  options: ReplayOptions,
  watching: Watching,
): Promise<ReplayResult> {
  if (watching.db !== undefined) return replayInto(recordingToWrite(watching.db), fixture, options, watching);
  const directory = makePrivateDirectory();
  try {
    return await replayInto(join(directory, "replay.db"), fixture, options, watching);
  } finally {
    removeDirectory(directory);
  }
}
