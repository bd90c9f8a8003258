import { readFileSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { packageFile } from "../system/package-file.js";
import { EXIT, reportFailure } from "./output.js";

/** By heading and by name, the way to load each command. Only the one that is run is loaded. */
type Commands = Readonly<Record<string, Readonly<Record<string, () => Promise<{ register(program: Command): void }>>>>>;

/** The program, with the one command that `name` is, or else with all of them. */
async function createProgram(commands: Commands, name = ""): Promise<Command> {
  const { version }: { version: string } = JSON.parse(readFileSync(packageFile("package.json"), "utf8"));
  const program = new Command("tfwire")
    .description("Shows what Terraform or OpenTofu and a provider said to each other, and who broke the rules.")
    .version(version)
    .enablePositionalOptions()
    .exitOverride()
    .showHelpAfterError("Add --help to see how it is used.")
    .addHelpText("after", "\nExample:\n  tfwire run -- terraform apply\n  tfwire explain");

  const needsAll = name !== "--version" && !Object.values(commands).some((group) => Object.hasOwn(group, name));
  for (const [heading, group] of Object.entries(commands)) {
    program.commandsGroup(heading);
    for (const [each, load] of Object.entries(group)) if (needsAll || each === name) (await load()).register(program);
  }
  return program;
}

/** Runs the command that this process's arguments name, and sets its exit status. */
export async function execute(commands: Commands): Promise<void> {
  // A reader that leaves early, such as `head`, is no error. `print` notices, and stops.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

  const args = process.argv.slice(2);
  // `--db FILE` may also come before the command's name.
  const leading = args[0] === "--db" ? 2 : args[0]?.startsWith("--db=") ? 1 : 0;
  const name = args[leading];
  if (leading > 0 && name) args.unshift(...args.splice(leading, 1));

  try {
    await (await createProgram(commands, name)).parseAsync(args, { from: "user" });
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
