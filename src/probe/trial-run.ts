/** Runs one trial: the commands that a user would run for that variation, and then a destroy. */

import type { DecodedCall } from "../model/records.js";
import type { Block } from "../protocol/block.js";
import { responseOf } from "../protocol/messages.js";
import type { ProviderSchema } from "../protocol/schema.js";
import { atApply, inPlan } from "../repro/arguments.js";
import type { CommandStep } from "../repro/reproduction.js";
import { get, isNull, isWhollyKnown, string, textOf, type Value } from "../values/value.js";
import { isCreation } from "../verify/created-objects.js";
import { editedConfig, editedSettings } from "./edit.js";
import type { ProbeSecrets } from "./probe-secrets.js";
import type { Processes } from "./processes.js";
import { ResourceCalls } from "./resource-calls.js";
import { type StateEntry, type Trial, usesRecordedObject } from "./seed.js";
import { CommandFailed, Transcript, type TranscriptWalk } from "./transcript.js";

/** What all trials of a probe share. */
export interface TrialContext {
  readonly schemas: ProviderSchema;
  readonly processes: Processes;
  readonly secrets: ProbeSecrets;
}

/** One command of a trial. Its values are masked. */
export interface TrialCommand extends Pick<CommandStep, "command" | "settings" | "skipsRefresh"> {
  readonly config: Value;
  /** Whether the plan must be empty, since the object already has this configuration. */
  readonly isRepeat?: boolean;
  readonly isImport?: boolean;
  /** Whether it is a second try at the destroy, with a state that core would no longer have. */
  readonly isRetry?: boolean;
}

export class TrialRun {
  readonly transcript: Transcript;
  readonly commands: TrialCommand[] = [];
  /** Whether a read has found nothing. */
  hasFoundNothing = false;
  private readonly resource: ResourceCalls;
  private readonly block: Block;
  private beforeUpdate: StateEntry | undefined;
  /** False if the stored object is the recorded one, or has turned out to be one of the user's. */
  private ownsObject: boolean;

  constructor(
    readonly trial: Trial,
    private readonly context: TrialContext,
  ) {
    const { typeName } = trial.seed;
    this.block = context.schemas.schema("resource", typeName)?.block as Block;
    this.ownsObject = !usesRecordedObject(trial);
    this.transcript = new Transcript(
      context.processes,
      typeName,
      context.processes.timeoutMs * (trial.timeoutFactor ?? 1),
    );
    this.resource = new ResourceCalls(this.transcript, context.schemas, this.block);
  }

  /** The object that the trial has created and not destroyed, if any. */
  get standing(): StateEntry | undefined {
    return this.ownsObject ? this.resource.stored : undefined;
  }

  /** The object that the trial's create has returned, if `mayDestroy` has not allowed its destroy. */
  get spared(): StateEntry | undefined {
    return this.trial.mayDestroy && !this.ownsObject ? this.resource.stored : undefined;
  }

  /** The call at which the first command failed, if it did. */
  get stopInFirstCommand(): DecodedCall | undefined {
    return this.transcript.stops.map(({ decoded }) => decoded).find(({ call }) => call.session === 1);
  }

  /** A create that had no answer, or reported success with no object, may have made one all the same. */
  get hasUncertainCreate(): boolean {
    const isUncertain = (decoded: DecodedCall): boolean =>
      isCreation(decoded) && !decoded.call.failed && responseOf(decoded).new_state.kind !== "object";
    return this.transcript.calls.some(isUncertain);
  }

  async run(): Promise<this> {
    try {
      await untilFailure(() => this.runOperation());
    } finally {
      await this.cleanUp();
    }
    return this;
  }

  private async runOperation(): Promise<void> {
    const { seed, operation, edits, level } = this.trial;
    const asSeeded = { config: seed.config, settings: seed.settings.masked };
    if (operation !== "create") {
      if (usesRecordedObject(this.trial)) this.resource.stored = seed.recorded?.entry;
      else await this.apply({ command: "apply", ...asSeeded });
      this.beforeUpdate = this.resource.stored;
    }
    if (operation === "import") return this.import({ command: "plan", ...asSeeded, isImport: true });
    if (operation === "upgrade")
      return this.planAgain({ command: "plan", ...asSeeded, skipsRefresh: level === "plan" });

    const config = editedConfig(seed.config, edits);
    const settings = editedSettings(seed.settings.masked, edits);
    await this.apply({ command: "apply", config, settings, skipsRefresh: usesRecordedObject(this.trial) });
    if (level === "apply")
      await this.planAgain({ command: "plan", config: atApply(config), settings: asSeeded.settings });
  }

  private unmasked(config: Value): Value {
    return this.context.secrets.unmask(inPlan(config), this.block.type);
  }

  private async beginWalk(kind: TranscriptWalk["kind"]): Promise<void> {
    const process = await this.context.processes.with(this.trial.seed.settings);
    await this.transcript.beginWalk({ kind, command: this.commands.length - 1, process });
  }

  /** Begins a command, and runs `walk` as its plan walk. Unknown settings need a process of their own. */
  private async inPlanWalk<Result>(command: TrialCommand, walk: () => Promise<Result>): Promise<Result> {
    this.commands.push(command);
    if (isWhollyKnown(command.settings)) {
      await this.beginWalk("plan");
      return walk();
    }
    const { seed, edits } = this.trial;
    const unknowns = edits.map((edit) => ({ ...edit, value: inPlan(edit.value) }));
    const process = await this.context.processes.start(editedSettings(seed.settings.live, unknowns));
    try {
      await this.transcript.beginWalk({ kind: "plan", command: this.commands.length - 1, process });
      return await walk();
    } finally {
      await this.context.processes.close(process.client);
    }
  }

  private plan(command: TrialCommand): ReturnType<ResourceCalls["plan"]> {
    return this.inPlanWalk(command, async () => {
      const stored = await this.resource.upgrade();
      const prior = command.skipsRefresh ? stored : await this.resource.read(stored);
      this.hasFoundNothing ||= !isNull(stored.state) && isNull(prior.state);
      this.resource.store(prior);
      return this.resource.plan(prior, this.unmasked(command.config));
    });
  }

  private async apply(command: TrialCommand): Promise<void> {
    const plan = await this.plan(command);
    if (plan.action === "no-op") return;
    // The read has lost the object. A second one is not created, since the first may still be there.
    if (plan.action === "create" && this.resource.stored) throw new CommandFailed();
    await this.beginWalk("apply");
    await this.resource.apply(plan, this.unmasked(atApply(command.config)), this.trial.level === "apply");
  }

  private async planAgain(command: TrialCommand): Promise<void> {
    const { action } = await this.plan({ ...command, isRepeat: true });
    this.transcript.isSuspect ||= action !== "no-op";
  }

  /** The id is a guess, since a type may be imported by something else. An import block only plans. */
  private async import(command: TrialCommand): Promise<void> {
    const id = get(this.resource.stored?.attributes, "id");
    await this.inPlanWalk(command, async () => {
      const prior =
        textOf(id) === "" ? undefined : await this.resource.read(await this.resource.import(string(textOf(id))));
      this.hasFoundNothing = isNull(prior?.state);
      if (!prior || this.hasFoundNothing) return;
      const { action } = await this.resource.plan(prior, this.unmasked(command.config));
      this.transcript.isSuspect ||= action === "replace";
    });
  }

  /** A failed update can leave values in the state with which the delete fails too. The earlier state is then tried. */
  private async cleanUp(): Promise<void> {
    if (this.standing && this.trial.mayDestroy) this.ownsObject = await this.trial.mayDestroy(this.standing);
    const hasFailedApply = this.transcript.stops.some(({ decoded }) => decoded.call.method.role === "change");
    if (this.standing) await untilFailure(() => this.destroy({ skipsRefresh: !hasFailedApply }));
    const left = this.standing;
    // After a replacement, the earlier state is that of another object, whose delete would say nothing about this one.
    const isSameObject = textOf(this.beforeUpdate?.attributes, "id") === textOf(left?.attributes, "id");
    if (!left || !hasFailedApply) return;
    this.resource.stored = (isSameObject && this.beforeUpdate) || left;
    await untilFailure(() => this.destroy({ skipsRefresh: true, isRetry: true }));
    if (this.standing) this.resource.stored = left;
  }

  private async destroy(options: Pick<TrialCommand, "skipsRefresh" | "isRetry">): Promise<void> {
    const { resource } = this;
    const { config } = this.commands.at(-1) as TrialCommand;
    const settings = this.trial.seed.settings.masked;
    const command: TrialCommand = { command: "destroy", config: atApply(config), settings, ...options };
    const plannedPrivate = await this.inPlanWalk(command, async () => {
      const stored = await resource.upgrade();
      const prior = options.skipsRefresh ? stored : await resource.read(stored);
      this.hasFoundNothing ||= isNull(prior.state);
      // Core would forget the object. The read may be wrong, so the second try sends a delete all the same.
      if (isNull(prior.state)) throw new CommandFailed();
      resource.store(prior);
      return resource.planDelete(prior);
    });
    await this.beginWalk("apply");
    await resource.delete(await resource.upgrade(), plannedPrivate);
  }
}

/** Runs commands until one fails. The transcript then says why. */
export async function untilFailure(commands: () => Promise<void>): Promise<void> {
  try {
    await commands();
  } catch (error) {
    if (!(error instanceof CommandFailed)) throw error;
  }
}
