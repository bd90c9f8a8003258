/** What the commands that read a recording have in common. */
import { existsSync } from "node:fs";
import type { Command } from "commander";
import { errorCode, reasonOf, TfwireError } from "../errors.js";
import { openRecording } from "../fixture/open.js";
import { selectSessions, sessionsOfTest } from "../model/selection.js";
import type { ShownRecording } from "../secrets/masked.js";
import type { NamedSecrets } from "../secrets/secret-set.js";
import { recordingToRead } from "../store/location.js";
import { storeError } from "../store/store-error.js";
import { type FileOptions, requireOtherMeaning, unusableFile, withFileArgument } from "./file-argument.js";
import { collect, dbOption, notSecretOption } from "./options.js";
import { progress, remark } from "./output.js";

export interface SecretOptions {
  readonly reveal?: boolean;
  readonly secret?: string[];
  readonly secretEnv?: string[];
  readonly secretPattern?: string[];
  readonly notSecret?: string[];
}

export interface ReadingOptions extends SecretOptions, FileOptions {
  readonly session?: string;
  readonly test?: string;
  readonly json?: boolean;
  readonly state?: string[];
  readonly plan?: string[];
}

/** Adds the options of `SecretOptions`. */
export function withSecretOptions(command: Command): Command {
  return command
    .optionsGroup("Secrets:")
    .option("--reveal", "show secrets")
    .option("--secret <value>", "mask this value too", collect)
    .option("--secret-env <name>", "mask this environment variable's value too", collect)
    .option("--secret-pattern <regex>", "also mask the matches of this pattern, or of its first group", collect)
    .addOption(notSecretOption())
    .optionsGroup("Options:");
}

/** Adds the options that say what to read and what to mask: all of `ReadingOptions` but `--json`. */
export function withSourceOptions(command: Command): Command {
  return withSecretOptions(
    command
      .addOption(dbOption())
      .option("-s, --session <ids>", "an id, a list, a range or `all` (default: the latest run)")
      .option("--state <file>", "take addresses and sensitivity marks from this state too", collect)
      .option("--plan <file>", "take them from this saved plan too, or from its `show -json` output", collect),
  );
}

/** Adds all the options of `ReadingOptions`, and lets an argument name the file. */
export function withReadingOptions(command: Command): Command {
  return withFileArgument(withSourceOptions(command.option("--json", "print JSON")));
}

/** Adds `--test`, with which `withRecording` leaves out the sessions of other tests. */
export function withTestOption(command: Command): Command {
  return command.option("--test <name>", "only this Go test or test file; NAME/STEP is one step or run block of it");
}

/** The values and patterns that the user asked to have masked, and the values not to. */
export function namedSecrets({
  secret = [],
  secretEnv = [],
  secretPattern = [],
  notSecret = [],
}: SecretOptions): NamedSecrets {
  const fromEnvironment = secretEnv.map((name) => {
    const value = process.env[name];
    if (!value) throw new TfwireError(`--secret-env: ${name} is not set, so it could not be masked`);
    return value;
  });
  const patterns = secretPattern.map((source) => {
    try {
      return new RegExp(source);
    } catch (cause) {
      throw new TfwireError(`--secret-pattern: ${reasonOf(cause)}`, undefined, { cause });
    }
  });
  return { values: [...secret, ...fromEnvironment], patterns, publicValues: notSecret };
}

export function namesSecrets({ secret, secretEnv, secretPattern }: SecretOptions): boolean {
  return Boolean(secret ?? secretEnv ?? secretPattern);
}

/** The state and plan files that the user gave as further sources of addresses and sensitivity marks. */
export function extraFiles({ state = [], plan = [] }: ReadingOptions): string[] {
  return [...state, ...plan];
}

/** Opens the recording, calls `use` with it and the ids of the sessions to report on, and closes it again. */
export async function withRecording(
  options: ReadingOptions,
  use: (recording: ShownRecording, sessions: number[]) => Promise<void>,
): Promise<void> {
  const path = recordingToRead(options.db);
  const { possibleFile } = options;
  if (possibleFile !== undefined && !existsSync(path)) throw unusableFile(possibleFile);
  const recording = await openRecording(path, {
    reveal: options.reveal,
    secrets: namedSecrets(options),
    files: extraFiles(options),
    onProgress: progress("indexing calls:"),
  });
  try {
    if (possibleFile !== undefined) requireOtherMeaning(recording, possibleFile);
    const selected = selectSessions(recording, options.session);
    const sessions = options.test === undefined ? selected : sessionsOfTest(recording, selected, options.test);
    for (const { id, gap } of recording.sessions()) {
      if (gap && sessions.includes(id)) remark(`session ${id} has a gap. ${gap}`);
    }
    await use(recording, sessions);
  } catch (error) {
    throw errorCode(error)?.startsWith("SQLITE_") ? storeError(path, error) : error;
  } finally {
    recording.close();
  }
}
