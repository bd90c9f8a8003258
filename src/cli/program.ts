import { createRequire } from "node:module";
import { Command } from "commander";

interface CommandModule {
  register(program: Command): void;
}

/** Each command is loaded only when it is run, since `run` is on the path of every Terraform command. */
const COMMANDS: Readonly<Record<string, Readonly<Record<string, () => Promise<CommandModule>>>>> = {
  "Record:": {
    run: () => import("./commands/run.js"),
    wrap: () => import("./commands/wrap.js"),
    unwrap: () => import("./commands/unwrap.js"),
    attach: () => import("./commands/attach.js"),
  },
  "Look:": {
    ui: () => import("./commands/ui.js"),
    explain: () => import("./commands/explain.js"),
    sessions: () => import("./commands/sessions.js"),
    calls: () => import("./commands/calls.js"),
    resources: () => import("./commands/resources.js"),
    show: () => import("./commands/show.js"),
    logs: () => import("./commands/logs.js"),
    diff: () => import("./commands/diff.js"),
    stats: () => import("./commands/stats.js"),
    prune: () => import("./commands/prune.js"),
  },
  "Share and test:": {
    export: () => import("./commands/export.js"),
    replay: () => import("./commands/replay.js"),
    verify: () => import("./commands/verify.js"),
  },
  "Talk to a provider without core:": {
    doctor: () => import("./commands/doctor.js"),
    schema: () => import("./commands/schema.js"),
    call: () => import("./commands/call.js"),
  },
};

/** The program, with the one command that `name` is, or else with all of them. */
export async function createProgram(name?: string): Promise<Command> {
  const { version }: { version: string } = createRequire(import.meta.url)("tfwire/package.json");
  const program = new Command("tfwire")
    .description("Shows what Terraform or OpenTofu and a provider said to each other, and who broke the rules.")
    .version(version)
    .enablePositionalOptions()
    .exitOverride()
    .showHelpAfterError("Add --help to see how it is used.")
    .addHelpText("after", "\nExample:\n  tfwire run -- terraform apply\n  tfwire explain");
  const isKnown = Object.values(COMMANDS).some((group) => Object.hasOwn(group, name ?? ""));
  for (const [heading, group] of Object.entries(COMMANDS)) {
    program.commandsGroup(heading);
    for (const [each, load] of Object.entries(group)) if (!isKnown || each === name) (await load()).register(program);
  }
  return program;
}
