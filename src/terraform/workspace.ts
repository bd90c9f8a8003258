import { realpathSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { attemptAnything } from "../errors.js";
import { type CoreCommand, parseCoreCommand } from "../model/command-line.js";
import { type Environment, findProgram, readText } from "../system/files.js";
import { type Json, jsonAt, jsonText, parseJson } from "../values/json.js";
import { DEFAULT_HOSTS, type Flavour } from "./provider-address.js";

/** Where one core command works, and with which files. */
export interface Workspace {
  readonly command: CoreCommand;
  readonly flavour: Flavour;
  /** After `-chdir`. */
  readonly directory: string;
  readonly dataDirectory: string;
  readonly name: string;
  /** The backend that `init` set up, `local` by default. */
  readonly backend: string;
  /** The state files that the command reads and writes. Undefined with a remote backend. */
  readonly state: { readonly read: string; readonly written: string } | undefined;
}

/** Whether a program's name is that of Terraform or OpenTofu, with or without a version. */
export function isCoreProgram(program: string): boolean {
  return /^(terraform|tofu|opentofu)([-_]?v?\d[\w.-]*)?(\.exe)?$/i.test(basename(program));
}

export function flavourOf(program: string): Flavour {
  return /tofu/i.test(basename(attemptAnything(() => realpathSync(program)) ?? program) + basename(program))
    ? "tofu"
    : "terraform";
}

/** A command with the options that `TF_CLI_ARGS` adds. */
function withImpliedArguments(command: readonly string[], env: Environment): CoreCommand {
  const { subcommand } = parseCoreCommand(command);
  const implied =
    `${env.TF_CLI_ARGS ?? ""} ${env[`TF_CLI_ARGS_${subcommand}`] ?? ""}`.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? [];
  const at = command.indexOf(subcommand, 1) + 1 || command.length;
  return parseCoreCommand(
    command.toSpliced(at, 0, ...implied.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"))),
  );
}

export function workspaceOf(commandLine: readonly string[], cwd: string, env: Environment): Workspace {
  const command = withImpliedArguments(commandLine, env);
  const given = resolve(cwd, command.chdir ?? "");
  const directory = attemptAnything(() => realpathSync(given)) ?? given;
  const dataDirectory = resolve(directory, env.TF_DATA_DIR || ".terraform");
  const name =
    env.TF_WORKSPACE || attemptAnything(() => readText(join(dataDirectory, "environment")).trim()) || "default";
  const saved: Json | undefined = attemptAnything(() => parseJson(readText(join(dataDirectory, "terraform.tfstate"))));
  const backend = jsonText(saved, "backend", "type") ?? jsonText(saved, "state_store", "type") ?? "local";

  const settings = jsonAt(saved, "backend", "config");
  const usual =
    name === "default"
      ? jsonText(settings, "path") || "terraform.tfstate"
      : join(jsonText(settings, "workspace_dir") || "terraform.tfstate.d", name, "terraform.tfstate");
  const read = resolve(directory, command.options.get("state") || usual);
  const state =
    backend === "local" ? { read, written: resolve(directory, command.options.get("state-out") || read) } : undefined;
  return { command, flavour: flavourOf(commandLine[0] ?? ""), directory, dataDirectory, name, backend, state };
}

/** The CLI that the user most likely means when no command says: by the address, the lock file, or what is installed. */
export function usualFlavour(address = ""): Flavour {
  const lockFile = attemptAnything(() => readText(".terraform.lock.hcl")) ?? "";
  if (`${address} ${lockFile}`.includes(DEFAULT_HOSTS.tofu) || lockFile.includes('"tofu init"')) return "tofu";
  return !findProgram("terraform", process.env) && findProgram("tofu", process.env) ? "tofu" : "terraform";
}
