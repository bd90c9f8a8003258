/**
 * A local state of replay's own, which takes the place of a directory's real backend. For one command, an override file
 * declares the local backend, and a substitute data directory says that `init` has set that up.
 */
import { hash } from "node:crypto";
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { reasonOf, TfwireError } from "../errors.js";
import { ensureRecordingDirectory } from "../store/location.js";
import { type Environment, listDirectory } from "../system/files.js";
import { blocksCalled, configurationFiles, isOverrideFile, readBlocks } from "../terraform/configuration.js";
import { itemsCalled } from "../terraform/configuration-syntax.js";
import type { DataFiles } from "../terraform/data-directory.js";
import { hclString } from "../terraform/hcl.js";
import { readOptionalText } from "../terraform/optional-file.js";
import type { LocalBackend } from "../terraform/plan-backend.js";
import type { Workspace } from "../terraform/workspace.js";

const OVERRIDE_ENDING = "_tfwire_replay_override.tf";
/** The file in a data directory that names the selected workspace. */
const SELECTION_FILE = "environment";
const NAME_DIGITS = 12;

/** Where the scratch states are, beside replay's progress in `tfwireDirectory`. */
export function scratchRoot(tfwireDirectory: string): string {
  return join(tfwireDirectory, "replay");
}

export class ScratchState {
  readonly directory: string;
  readonly backend: LocalBackend;

  /** `configuration` is the directory in which core runs. */
  constructor(
    tfwireDirectory: string,
    private readonly configuration: string,
  ) {
    const name = hash("sha256", relative(process.cwd(), configuration)).slice(0, NAME_DIGITS);
    this.directory = join(scratchRoot(tfwireDirectory), name);
    this.backend = {
      path: join(this.directory, "terraform.tfstate"),
      workspace_dir: join(this.directory, "workspaces"),
    };
  }

  /** Once a directory's replay has used it, later commands there use it too. */
  get isInUse(): boolean {
    return existsSync(this.directory);
  }

  create(): void {
    ensureRecordingDirectory(dirname(dirname(this.directory)));
    mkdirSync(this.directory, { recursive: true, mode: 0o700 });
  }

  /** The workspace that a command under replay has selected. That leaves the user's own selection as it is. */
  get selectedWorkspace(): string | undefined {
    return readOptionalText(join(this.directory, SELECTION_FILE))?.trim();
  }

  keepSelection(dataDirectory: string): void {
    writeFileSync(join(this.directory, SELECTION_FILE), readOptionalText(join(dataDirectory, SELECTION_FILE)) ?? "");
  }

  /** Core finds that the hash is not that of the override, compares the settings themselves, and goes on. */
  dataFiles(workspaceName: string): DataFiles {
    const saved = { version: 3, backend: { type: "local", config: this.backend, hash: 0 } };
    return { "terraform.tfstate": JSON.stringify(saved), [SELECTION_FILE]: workspaceName };
  }

  /**
   * Adds the override file, and returns a function that removes it. It is a link to `target`, in a directory that goes
   * when replay ends. So if replay is killed, the link makes core fail, and never sends a real run to the scratch state.
   */
  addOverride(target: string): () => void {
    const settings = Object.entries(this.backend).map(([name, path]) => `    ${name} = ${hclString(path)}\n`);
    writeFileSync(target, `terraform {\n  backend "local" {\n${settings.join("")}  }\n}\n`);
    // Core applies override files in order of name, so this one must sort after the others.
    const last = configurationFiles(this.configuration).findLast(isOverrideFile);
    const link = join(this.configuration, `${basename(last ?? "")}${process.pid}${OVERRIDE_ENDING}`);
    try {
      symlinkSync(target, link);
    } catch (cause) {
      const hint = "Replay in a copy of the configuration that you can write to.";
      throw new TfwireError(`cannot put a scratch state in place of the backend: ${link}: ${reasonOf(cause)}`, hint, {
        cause,
      });
    }
    return () => rmSync(link, { force: true });
  }
}

/** OpenTofu merges this into the configuration's `encryption` block. */
const NO_ENCRYPTION = `method "unencrypted" "tfwire_replay" {}
state { method = method.unencrypted.tfwire_replay }
plan { method = method.unencrypted.tfwire_replay }
`;

/** The variable that keeps a scratch state in clear, if it would be encrypted. Replay can then write it, and needs no key. */
export function withoutEncryption({ directory, flavour }: Workspace, env: Environment): Environment {
  if (flavour !== "tofu") return {};
  const settings = blocksCalled({ blocks: readBlocks(directory, flavour) }, "terraform").flatMap(({ body }) => body);
  return env.TF_ENCRYPTION || itemsCalled(settings, "encryption").length > 0 ? { TF_ENCRYPTION: NO_ENCRYPTION } : {};
}

/** Removes the override files that a killed replay has left in a directory. */
export function removeStaleOverrides(directory: string): void {
  for (const name of listDirectory(directory)) {
    const path = join(directory, name);
    if (name.endsWith(OVERRIDE_ENDING) && !existsSync(path)) rmSync(path, { force: true });
  }
}
