/**
 * Lets a reading command take its recording or fixture as an argument, as in `tfwire show bug.json 12`. The name alone
 * does not show which argument that is: `random_pet.json` is an address, and `calls out.json` searches for a text.
 */
import { existsSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import type { Command, ParseOptionsResult } from "commander";
import { attempt, TfwireError } from "../errors.js";
import { isSqliteFile } from "../fixture/open.js";
import { parseFilter } from "../model/filter.js";
import type { Recording } from "../model/recording.js";
import { requireStories, suggestResource } from "../model/selection.js";
import { isFile, listDirectory, readText } from "../system/files.js";
import { didYouMean } from "../values/suggestion.js";

export interface FileOptions {
  readonly db?: string;
  /** An argument that is named like a recording or a fixture, and is not one. It may be an address or a filter. */
  readonly possibleFile?: string;
}

/** A command's arguments without its file, and the options that take the file's place. */
export interface SplitArguments extends FileOptions {
  readonly rest: string[];
}

const FILE_ENDINGS = new Set([".json", ".jsonc", ".db", ".sqlite"]);
/** An argument with any of these is a filter or an instance's address. */
const FILTER_SYNTAX = /^[!-]|[:=<>"*[]/;
/** Every fixture has this member, though a formatter may have moved it anywhere. */
const FIXTURE_MARK = /"format"\s*:\s*"tfwire-fixture"/;

function isRecordingOrFixture(path: string): boolean {
  if (!isFile(path)) return false;
  // A file that cannot be read is treated as any other word is.
  return attempt([TfwireError], () => isSqliteFile(path) || FIXTURE_MARK.test(readText(path))) ?? false;
}

function isNamedLikeFile(argument: string): boolean {
  const isPath = argument.startsWith("./") || argument.startsWith("../");
  return (isPath || FILE_ENDINGS.has(extname(argument).toLowerCase())) && !FILTER_SYNTAX.test(argument);
}

/** The error for a name that is no recording or fixture. `recording` is given if the name was looked for there too. */
export function unusableFile(name: string, recording?: Recording): TfwireError {
  if (existsSync(name)) {
    return new TfwireError(`${name} is neither a tfwire recording nor a fixture`, "Name another file.");
  }
  const directory = dirname(name);
  const files = listDirectory(directory)
    .filter(isNamedLikeFile)
    .map((file) => join(directory, file));
  const orResource = recording ? ", and nothing in the recording has that name" : "";
  return new TfwireError(
    `there is no file ${name}${orResource}`,
    didYouMean(name, files) ?? (recording && suggestResource(recording.stories(), name)),
  );
}

/** Finds the file among a command's arguments. The command itself takes at most `ownCount` of them. */
export function splitFileArgument(args: readonly string[], ownCount: number): SplitArguments {
  const index = args.findIndex(isRecordingOrFixture);
  if (index >= 0) return { db: args[index], rest: args.toSpliced(index, 1) };

  const named = args.find((each, at) => isNamedLikeFile(each) && args[at - 1]?.toLowerCase() !== "not");
  if (args.length <= ownCount) return { possibleFile: named, rest: [...args] };

  // There is an argument too many, so a file was certainly meant.
  const file = named ?? args.find((each) => existsSync(each) || (each.includes("/") && !FILTER_SYNTAX.test(each)));
  if (file !== undefined) throw unusableFile(file);
  return { rest: [...args] };
}

function hasText(recording: Recording, text: string): boolean {
  const filter = parseFilter(`text:"${text}"`);
  for (const call of recording.calls()) if (filter(call, recording)) return true;
  return false;
}

/** Throws unless a `possibleFile` means something else: a resource, a module or a text that the recording has. */
export function requireOtherMeaning(recording: Recording, name: string): void {
  if (attempt([TfwireError], () => requireStories(recording, name)) || hasText(recording, name)) return;
  throw unusableFile(name, recording);
}

/** Makes a file among the arguments stand for `--db FILE`. Call it after the command's own arguments are declared. */
export function withFileArgument(command: Command): Command {
  const own = command.registeredArguments;
  const ownCount = own.some(({ variadic }) => variadic) ? Number.POSITIVE_INFINITY : own.length;

  // Commander has no hook between reading the options and counting the arguments, so its method is wrapped.
  const parseOptions = command.parseOptions.bind(command);
  command.parseOptions = (args: string[]): ParseOptionsResult => {
    const parsed = parseOptions(args);
    // Unknown options include --help, which commander deals with next.
    if (command.getOptionValue("db") !== undefined || parsed.unknown.length > 0) return parsed;
    const { rest, db, possibleFile } = splitFileArgument(parsed.operands, ownCount);
    command.setOptionValue("db", db).setOptionValue("possibleFile", possibleFile);
    return { ...parsed, operands: rest };
  };

  return command.usage(command.usage().replace("[options]", "[options] [file]")).configureHelp({
    visibleArguments: () => [command.createArgument("[file]", "a recording or a fixture, as with --db"), ...own],
  });
}
