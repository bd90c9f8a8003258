import type { Command } from "commander";
import { recordingToRead } from "../../store/location.js";
import { loadUi } from "../load-ui.js";
import { describe } from "../options.js";
import { extraFiles, namedSecrets, type ReadingOptions, withSourceOptions } from "../reading.js";

async function run(file: string | undefined, options: ReadingOptions): Promise<void> {
  const { showUi } = await loadUi("`tfwire calls` or `tfwire explain`");
  await showUi({
    path: recordingToRead(file ?? options.db),
    session: options.session,
    reveal: options.reveal,
    secrets: namedSecrets(options),
    files: extraFiles(options),
  });
}

export function register(program: Command): void {
  withSourceOptions(
    describe(
      program.command("ui"),
      "watch and explore a recording in the terminal",
      "tfwire ui",
      "tfwire ui bug.json",
    ).argument("[file]", "a recording or a fixture, as with --db"),
  ).action(run);
}
