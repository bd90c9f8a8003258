import { mkdirSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { attemptAnything, TfwireError } from "../errors.js";
import type { IgnoreRule } from "../fixture/ignore-rules.js";
import type { Fixture, FixtureLaunch } from "../fixture/read.js";
import { type Supervised, type Supervisor, supervise } from "../host/supervise.js";
import type { CoreInvocation, OpenSession } from "../host/wrappers.js";
import type { Call, Exit } from "../model/records.js";
import type { Environment } from "../system/files.js";
import { helperCommand, shellQuote } from "../system/shell.js";
import { devOverrides, readCliConfig } from "../terraform/cli-config.js";
import { installedProviders, legacyProviders, PLATFORM } from "../terraform/installed.js";
import { hideSelections } from "../terraform/legacy-data.js";
import { isProviderNamed, isProvisioner, providerType } from "../terraform/provider-address.js";
import { formatReattach, parseReattach } from "../terraform/reattach.js";
import { isCoreProgram, type Workspace, workspaceOf } from "../terraform/workspace.js";
import { checkSafe, stampOf } from "./guard.js";
import { Ledger } from "./ledger.js";
import { Stage } from "./serve.js";
import type { Unmatched } from "./unmatched.js";

export interface ReplayOptions extends Supervised {
  readonly ignore: readonly IgnoreRule[];
  readonly force: boolean;
  readonly reset: boolean;
  /** Providers that may run for real. */
  readonly real: readonly string[];
}

export interface Replayed {
  readonly unmatched: readonly Unmatched[];
  readonly unusedApplies: readonly Call[];
  readonly crashes: readonly FixtureLaunch[];
  /** Why core commands that a script tried to run were stopped. */
  readonly refusals: readonly TfwireError[];
  readonly answered: number;
}

class Replay implements Supervisor<Replayed> {
  env: Environment = {};
  private readonly refusals: TfwireError[] = [];
  private commands = 0;

  constructor(
    private readonly stage: Stage,
    private readonly ledger: Ledger,
    private readonly directory: string,
    private readonly options: ReplayOptions,
  ) {}

  async begin(invocation: CoreInvocation): Promise<OpenSession> {
    try {
      return await this.open(invocation);
    } catch (error) {
      if (error instanceof TfwireError) this.refusals.push(error);
      throw error;
    }
  }

  /** The variables that keep core away from real providers in `workspace`. */
  async variables(workspace: Workspace, core: string, env: Environment): Promise<Environment> {
    const { stage, options } = this;
    const name = `replay-${++this.commands}`;
    const isReal = (address: string): boolean => options.real.some((each) => isProviderNamed(address, each));
    const config = readCliConfig(workspace.flavour, process.env, process.cwd());
    const legacy = legacyProviders(workspace, core, env.HOME || homedir()).map(({ address }) => address);
    const overridden = options.real.length > 0 ? [...devOverrides(config, workspace.flavour).keys()] : [];
    const others = [...installedProviders(workspace).map(({ address }) => address), ...legacy, ...overridden];
    const given = process.env.TF_REATTACH_PROVIDERS
      ? parseReattach(process.env.TF_REATTACH_PROVIDERS).filter(({ provider }) => isReal(provider))
      : [];
    return {
      TF_REATTACH_PROVIDERS: formatReattach([...(await stage.reattachments(others, options.real)), ...given]),
      ...(options.real.length === 0 && { TF_CLI_CONFIG_FILE: stage.offlineConfig(config, name) }),
      ...(workspace.command.subcommand !== "init" &&
        hideSelections(
          workspace,
          legacy.filter((address) => !isReal(address)),
          join(this.directory, `${name}.data`),
        )),
    };
  }

  async close(): Promise<Replayed> {
    const { stage, refusals } = this;
    await stage.close();
    this.ledger.save(stage.player.progress);
    return {
      unmatched: stage.unmatched,
      unusedApplies: stage.player.unusedApplies,
      crashes: [...stage.crashes],
      refusals,
      answered: stage.player.answered,
    };
  }

  private async open({ command, core, cwd, env }: CoreInvocation): Promise<OpenSession> {
    const workspace = workspaceOf([core, ...command.slice(1)], cwd, env);
    if (!this.options.force) checkSafe(workspace, this.ledger);
    // First, so that 0.13's view of the data directory has them.
    const removeProvisioners = await this.placeProvisioners(workspace);
    const variables = await this.variables(workspace, core, env);
    const stamp = (): string => JSON.stringify(workspace.state && stampOf(workspace.state.written));
    const before = stamp();
    return {
      env: { ...env, ...variables },
      end: async () => {
        removeProvisioners();
        const after = workspace.state && stamp() !== before ? stampOf(workspace.state.written) : undefined;
        if (after) this.ledger.noteState(after.lineage, after.serial);
      },
    };
  }

  /** Provisioners cannot be reattached, so a script for each goes where core looks. The highest version wins there. */
  private async placeProvisioners({ dataDirectory, command }: Workspace): Promise<() => void> {
    const names = command.subcommand === "init" ? [] : this.stage.plugins.filter(isProvisioner);
    const folder = join(dataDirectory, "plugins", PLATFORM);
    const created = names.length > 0 ? mkdirSync(folder, { recursive: true }) : undefined;
    const files = await Promise.all(
      names.map(async (name) => {
        const file = join(folder, `terraform-provisioner-${providerType(name).replace(/[^\w-]/g, "")}_v9999.0.0`);
        const helper = helperCommand("provisioner-main.js");
        writeFileSync(file, `#!/bin/sh\n${helper} ${shellQuote((await this.stage.endpointOf(name)).address)}\n`, {
          mode: 0o700,
        });
        return file;
      }),
    );
    return () => {
      for (const file of files) rmSync(file, { force: true });
      for (let empty = folder; created && empty.startsWith(created); empty = dirname(empty))
        attemptAnything(() => rmdirSync(empty));
    };
  }
}

/** Runs a command with the fixture in place of its providers. */
export async function replay(fixture: Fixture, options: ReplayOptions): Promise<Replayed & { exit: Exit }> {
  const ledger = new Ledger(fixture, options.reset);
  // A script may run core by a path of its own, where no wrapper sees it. Its directory is most likely this one.
  const isScript = !isCoreProgram(options.command[0] ?? "");
  const here = workspaceOf(isScript ? ["terraform", "apply"] : options.command, process.cwd(), process.env);
  if (!options.force) checkSafe(here, ledger);

  // With every apply played and nothing left in state, as after a test or a destroy, the story starts again.
  const used = new Set(ledger.progress?.used);
  const isSpent = fixture.calls.every(({ call }) => call.method.kind !== "ApplyResourceChange" || used.has(call.id));
  const isOver =
    isSpent &&
    !isScript &&
    (here.command.subcommand === "test" || (here.state && (stampOf(here.state.read)?.isEmpty ?? true)));
  return supervise(options, async (directory) => {
    const supervisor = new Replay(
      new Stage(fixture, directory, options.ignore, isOver ? undefined : ledger.progress),
      ledger,
      directory,
      options,
    );
    const { TF_DATA_DIR: _onlyForHere, ...anywhere } = await supervisor.variables(here, "terraform", process.env);
    supervisor.env = anywhere;
    return supervisor;
  });
}
