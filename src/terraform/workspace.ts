/** Works out from a core command line which directory, workspace and state files it uses. */
import { realpathSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { attempt } from "../errors.js";
import { type CoreCommand, parseCoreCommand, withEnvironmentArguments } from "../model/command-line.js";
import { type Environment, findProgram } from "../system/files.js";
import { jsonAt, jsonText } from "../values/json.js";
import { readOptionalJson, readOptionalText } from "./optional-file.js";
import { DEFAULT_HOSTS, type Flavour } from "./provider-address.js";

/** Where one core command works, and with which files. */
export interface Workspace {
  readonly command: CoreCommand;
  readonly flavour: Flavour;
  /** The working directory, after `-chdir`. */
  readonly directory: string;
  /** `.terraform`, unless `TF_DATA_DIR` names another. */
  readonly dataDirectory: string;
  /** The name of the selected workspace, such as `default`. */
  readonly name: string;
  /** The backend that `init` set up, `local` by default. */
  readonly backend: string;
  /** Undefined with a remote backend. */
  readonly state: LocalState | undefined;
}

/** Where the local backend keeps state. */
export interface LocalState {
  /** The files that the command reads and writes. */
  readonly read: string;
  readonly written: string;
  readonly ofDefaultWorkspace: string;
  /** It has a directory for each other workspace. */
  readonly workspacesDirectory: string;
}

/** Whether a program's name is that of Terraform or OpenTofu, with or without a version. */
export function isCoreProgram(program: string): boolean {
  return /^(terraform|tofu|opentofu)([-_]?v?\d[\w.-]*)?(\.exe)?$/i.test(basename(program));
}

/** A path with its links resolved, or the path as it is if it cannot be followed. */
export function resolveLinks(path: string): string {
  const resolved = attempt(["ENOENT", "ENOTDIR", "EACCES", "EPERM", "ELOOP", "ENAMETOOLONG", "EIO", "ESTALE"], () =>
    realpathSync(path),
  );
  return resolved ?? path;
}

/** Goes by the program's name and by the name that it links to, since `terraform` may be a link to `tofu`. */
function flavourOf(program: string): Flavour {
  const isTofu = [program, resolveLinks(program)].some((path) => /tofu/i.test(basename(path)));
  return isTofu ? "tofu" : "terraform";
}

export function workspaceOf(commandLine: readonly string[], cwd: string, env: Environment): Workspace {
  const command = parseCoreCommand(withEnvironmentArguments(commandLine, env));
  const flavour = flavourOf(commandLine[0] ?? "");
  const directory = resolveLinks(resolve(cwd, command.chdir ?? ""));
  const dataDirectory = resolve(directory, env.TF_DATA_DIR || ".terraform");
  const name = env.TF_WORKSPACE || readOptionalText(join(dataDirectory, "environment"))?.trim() || "default";

  // Despite its name, this file holds the backend's settings, as `init` saved them.
  const saved = readOptionalJson(join(dataDirectory, "terraform.tfstate"));
  const backend = jsonText(saved, "backend", "type") ?? jsonText(saved, "state_store", "type") ?? "local";
  const workspace = { command, flavour, directory, dataDirectory, name, backend };
  if (backend !== "local") return { ...workspace, state: undefined };

  const settings = jsonAt(saved, "backend", "config");
  const ofDefaultWorkspace = resolve(directory, jsonText(settings, "path") || "terraform.tfstate");
  const workspacesDirectory = resolve(directory, jsonText(settings, "workspace_dir") || "terraform.tfstate.d");
  const ofWorkspace = name === "default" ? ofDefaultWorkspace : join(workspacesDirectory, name, "terraform.tfstate");
  const read = resolve(directory, command.options.get("state") || ofWorkspace);
  const written = resolve(directory, command.options.get("state-out") || read);
  return { ...workspace, state: { read, written, ofDefaultWorkspace, workspacesDirectory } };
}

/**
 * The CLI that the user most likely means when no command names one. It goes by the provider's address, then by the
 * lock file in the current directory, and then by what is on PATH.
 */
export function defaultFlavour(address = ""): Flavour {
  if (address.includes(DEFAULT_HOSTS.tofu)) return "tofu";
  const lockFile = readOptionalText(".terraform.lock.hcl") ?? "";
  if (lockFile.includes(DEFAULT_HOSTS.tofu) || lockFile.includes('"tofu init"')) return "tofu";
  if (findProgram("terraform", process.env)) return "terraform";
  return findProgram("tofu", process.env) ? "tofu" : "terraform";
}
