import { Command, CommanderError } from "commander";
import { inheritance } from "../host/inheritance.js";
import { logFailure } from "../system/debug.js";
import { packageVersion } from "../system/package-file.js";
import { EXIT, reportFailure } from "./output.js";

type LoadCommand = () => Promise<{ register(program: Command): void }>;

/** The commands by their heading in the help, and then by name. Only the one that is run is loaded. */
type Commands = Readonly<Record<string, Readonly<Record<string, LoadCommand>>>>;

/** The program with only the command `name`. If there is no such command, it has all of them, for the help. */
async function createProgram(commands: Commands, name = ""): Promise<Command> {
  const program = new Command("tfwire")
    .description("Shows what Terraform or OpenTofu and a provider said to each other, and who broke the rules.")
    .version(packageVersion())
    .enablePositionalOptions()
    .exitOverride()
    .showHelpAfterError("Add --help to see how it is used.")
    .addHelpText("after", "\nExample:\n  tfwire run -- terraform apply\n  tfwire explain");

  const needsAll = name !== "--version" && !Object.values(commands).some((group) => Object.hasOwn(group, name));
  for (const [heading, group] of Object.entries(commands)) {
    program.commandsGroup(heading);
    for (const [each, load] of Object.entries(group)) {
      if (!needsAll && each !== name) continue;
      const { register } = await load();
      register(program);
    }
  }
  return program;
}

/** `--db FILE` may also come before the command's name. This moves the name in front of it. */
function commandFirst(args: readonly string[]): readonly string[] {
  const [first = ""] = args;
  if (first !== "--db" && !first.startsWith("--db=")) return args;
  const nameIndex = first === "--db" ? 2 : 1;
  const name = args[nameIndex];
  return name ? [name, ...args.toSpliced(nameIndex, 1)] : args;
}

/** Runs the command that this process's arguments name, and sets its exit status. */
export async function execute(commands: Commands): Promise<void> {
  // This restores the environment, which the shell half of the command has changed.
  inheritance();
  // A reader may leave early, as `head` does. That is no failure: `print` notices it and stops.
  process.stdout.on("error", logFailure("write to stdout"));
  // This one is not logged, since the debug log goes to stderr too.
  process.stderr.on("error", () => {});

  const args = commandFirst(process.argv.slice(2));
  const [name] = args;
  try {
    const program = await createProgram(commands, name);
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.failure;
      return;
    }
    reportFailure(error);
    // These two pass on their command's status, so a failure of their own needs one that commands do not use.
    process.exitCode = name === "run" || name === "replay" ? EXIT.ownFailure : EXIT.failure;
  }
}
