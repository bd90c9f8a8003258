/** Gets the state of a remote or encrypted backend before and after the core commands of one `run`. */
import { basename, delimiter } from "node:path";
import { reasonOf } from "../errors.js";
import { onEndingSignals, wasIgnored } from "../host/signals.js";
import { canPullState, isEncryptedState, pullState, type StatePull } from "../terraform/state-pull.js";
import type { CoreFile } from "./core-files.js";

/** For each pull. After one has timed out, no other is tried. */
const TIMEOUT_MS = 15_000;

const COMMANDS_THAT_WRITE_STATE = new Set(["apply", "destroy", "refresh", "import"]);

export class StatePuller {
  /** The commands that have been run, such as `terraform state pull`. */
  private readonly commands = new Set<string>();
  private failure: string | undefined;
  private hasGivenUp = false;

  /** `directory` is the run's private directory. */
  constructor(private readonly directory: string) {}

  /** `files` are those that the command starts from. Returns them with the pulled state, if that is needed. */
  async before(pull: StatePull, files: readonly CoreFile[]): Promise<readonly CoreFile[]> {
    const { subcommand, operands } = pull.workspace.command;
    // A saved plan holds the state that it starts from.
    const appliesSavedPlan = subcommand === "apply" && operands.length > 0;
    const readsState = subcommand === "plan" || COMMANDS_THAT_WRITE_STATE.has(subcommand);
    return readsState && !appliesSavedPlan ? this.withState(pull, files) : files;
  }

  /** `files` are those that the command has left. */
  async after(pull: StatePull, files: readonly CoreFile[]): Promise<readonly CoreFile[]> {
    return COMMANDS_THAT_WRITE_STATE.has(pull.workspace.command.subcommand) ? this.withState(pull, files) : files;
  }

  /** What to tell the user at the end of the run, if core was asked for anything. */
  notice(): string | undefined {
    if (this.commands.size === 0) return undefined;
    const commands = [...this.commands].map((command) => `\`${command}\``).join(" and ");
    const outcome = this.failure ? `, but ${this.failure}, so fewer addresses and secrets are known` : "";
    return `ran ${commands} to read the remote or encrypted state${outcome}. --no-pull-state turns that off`;
  }

  private async withState(pull: StatePull, files: readonly CoreFile[]): Promise<readonly CoreFile[]> {
    const { workspace } = pull;
    const isUnreadable = !workspace.state || files.some(({ data }) => isEncryptedState(data));
    if (this.hasGivenUp || !isUnreadable || !canPullState(workspace)) return files;
    const data = await this.pull(pull);
    return data ? [...files, { path: "the pulled state", data }] : files;
  }

  private async pull(pull: StatePull): Promise<Buffer | undefined> {
    const controller = new AbortController();
    const timer = setTimeout(() => controller.abort(`it took more than ${TIMEOUT_MS / 1000} s`), TIMEOUT_MS);
    const stopListening = onEndingSignals((signal) => {
      if (!wasIgnored(signal)) controller.abort("it was interrupted");
    });
    // A version manager that looks for core on PATH must not find tfwire's wrapper, which would record the pull.
    const path = pull.env.PATH?.split(delimiter).filter((each) => !each.startsWith(`${this.directory}/`));
    const env = { ...pull.env, PATH: path?.join(delimiter) };
    try {
      return await pullState({ ...pull, env }, controller.signal, (command) => {
        this.commands.add(`${basename(pull.core)} ${command}`);
      });
    } catch (error) {
      this.hasGivenUp = controller.signal.aborted;
      this.failure = reasonOf(controller.signal.reason ?? error);
      return undefined;
    } finally {
      clearTimeout(timer);
      stopListening();
    }
  }
}
