/** Parsers and help text that several commands share. */
import { type Command, InvalidArgumentError, Option } from "commander";

/** Parses an option that may be given several times into a list of its values. */
export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

/** An empty value is most often a shell variable that was not set. */
function collectNotEmpty(value: string, earlier?: readonly string[]): string[] {
  if (value === "") throw new InvalidArgumentError("It is empty.");
  return collect(value, earlier);
}

/** Parses an option's value. Fifteen digits always fit a JavaScript number exactly. */
export function wholeNumber(value: string): number {
  if (!/^\d{1,15}$/.test(value)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(value);
}

export function dbOption(): Option {
  return new Option("--db <file>", "the recording (default: $TFWIRE_DB, or .tfwire/recording.db)");
}

export function notSecretOption(): Option {
  return new Option("--not-secret <value>", "never mask this value; a recording remembers it").argParser(
    collectNotEmpty,
  );
}

/** Gives a command its summary and the examples that end its help. */
export function describe(command: Command, summary: string, ...examples: string[]): Command {
  const heading = examples.length > 1 ? "Examples:" : "Example:";
  const lines = examples.map((example) => `  ${example}`);
  return command.description(summary).addHelpText("after", `\n${heading}\n${lines.join("\n")}`);
}

/** Splits `NAME=VALUE` at the first `=`. With no `=`, the name is empty and the whole text is the value. */
export function splitAssignment(text: string): [name: string, value: string] {
  const at = text.indexOf("=");
  if (at < 0) return ["", text];
  return [text.slice(0, at), text.slice(at + 1)];
}
