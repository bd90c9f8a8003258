import { type Command, InvalidArgumentError, Option } from "commander";

/** For an option that may be given several times. */
export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(value: string): number {
  if (!/^\d{1,15}$/.test(value)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(value);
}

export function dbOption(): Option {
  return new Option("--db <file>", "the recording (default: $TFWIRE_DB, or .tfwire/recording.db)");
}

/** Gives a command its summary and the examples that end its help. */
export function describe(command: Command, summary: string, ...examples: string[]): Command {
  return command
    .description(summary)
    .addHelpText(
      "after",
      `\nExample${examples.length > 1 ? "s" : ""}:\n${examples.map((example) => `  ${example}`).join("\n")}`,
    );
}

/** `NAME=VALUE` as its two halves. With no `=`, the name is empty. */
export function splitAssignment(text: string): [name: string, value: string] {
  const at = text.indexOf("=");
  return [text.slice(0, Math.max(0, at)), text.slice(at + 1)];
}
