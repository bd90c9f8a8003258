/** Runs trials, and keeps track of the real objects that they leave. It stops applying a type once that is not safe. */

import { groupBy } from "../collections.js";
import type { DecodedCall } from "../model/records.js";
import { atApply } from "../repro/arguments.js";
import { quote } from "../values/json.js";
import { textOf } from "../values/value.js";
import type { StandingObject } from "../verify/apply-preview.js";
import { isCreation } from "../verify/created-objects.js";
import type { Omission } from "./coverage.js";
import { editedConfig } from "./edit.js";
import { safetyOf } from "./existing-objects.js";
import { errorOf } from "./processes.js";
import type { ExistingObject, Level, Trial } from "./seed.js";
import { type TrialContext, TrialRun } from "./trial-run.js";

export class TrialRunner {
  /** The types that are no longer applied, and why. */
  readonly stoppedTypes: Omission[] = [];
  private readonly left: StandingObject[] = [];
  private current: TrialRun | undefined;

  constructor(private readonly context: TrialContext) {}

  /** The objects that were created and not destroyed. If a trial is under way, its own is among them. */
  get standing(): StandingObject[] {
    const { current } = this;
    if (current?.trial.level !== "apply") return this.left;
    return [...this.left, this.leftBy(current) ?? { name: current.trial.seed.typeName, isCertain: false }];
  }

  /** The level at which a trial would be run now. */
  levelOf({ seed, level }: Pick<Trial, "seed" | "level">): Level {
    const isStopped = this.stoppedTypes.some(({ typeName }) => typeName === seed.typeName);
    return level === "apply" && isStopped ? "read" : level;
  }

  /**
   * Stops applying each type of which a create could overwrite a recorded object. Returns the trials that were run to
   * check those types. They may show a fault that no later trial can, since none is applied.
   */
  async checkExistingObjects(objects: readonly ExistingObject[]): Promise<TrialRun[]> {
    const runs: TrialRun[] = [];
    const runTrial = async (trial: Trial): Promise<void> => {
      const run = await this.run(trial);
      runs.push(run);
      this.noteSpared(run, objects);
    };
    for (const [typeName, ofType] of groupBy(objects, (each) => each.typeName)) {
      const safety = await safetyOf(ofType, this.context, runTrial);
      if (safety === "unsafe") {
        this.stoppedTypes.push({
          typeName,
          reason: "a recorded object may still exist, and a create could overwrite it",
        });
      } else if (safety !== "safe") {
        const error = this.context.secrets.maskerFor([safety]).text(errorOf(safety));
        this.stoppedTypes.push({ typeName, reason: `a recorded object could not be read: ${error}`, isFailure: true });
      }
    }
    return runs.filter(({ trial }) => this.levelOf(trial) !== "apply");
  }

  async run(trial: Trial): Promise<TrialRun> {
    this.current = new TrialRun({ ...trial, level: this.levelOf(trial) }, this.context);
    const run = await this.current.run();
    this.current = undefined;

    const { typeName } = trial.seed;
    const left = this.leftBy(run);
    const refusedSeed = refusedSeedOf(run);
    const lastStop = run.transcript.stops.at(-1)?.decoded;
    if (left) this.left.push(left);
    if (left?.isCertain) {
      const why = lastStop ? `: ${this.errorIn(run, lastStop)}` : "";
      this.stoppedTypes.push({ typeName, reason: `an object could not be destroyed${why}` });
    } else if (refusedSeed) {
      this.left.push({ name: typeName, isCertain: false });
      this.stoppedTypes.push({
        typeName,
        reason: `the seed can no longer be created: ${this.errorIn(run, refusedSeed)}`,
      });
    }
    return run;
  }

  /** The provider's error in one of a run's calls, masked. */
  errorIn(run: TrialRun, decoded: DecodedCall): string {
    return this.masked(errorOf(decoded), run);
  }

  /** An object that a check has not destroyed is most likely new, unless it has the id of a recorded one. */
  private noteSpared(run: TrialRun, recorded: readonly ExistingObject[]): void {
    if (!run.spared) return;
    const name = run.trial.seed.typeName;
    const id = textOf(run.spared.attributes, "id");
    if (recorded.some(({ typeName, entry }) => typeName === name && textOf(entry.attributes, "id") === id)) return;
    this.left.push({ name, id: this.masked(id, run) || undefined, isCertain: false });
  }

  private leftBy(run: TrialRun): StandingObject | undefined {
    const { seed, edits } = run.trial;
    const name = seed.typeName;
    if (run.standing) {
      const id = this.masked(textOf(run.standing.attributes, "id"), run);
      return { name, id: id || undefined, isCertain: !run.hasFoundNothing };
    }
    if (!run.hasUncertainCreate) return undefined;
    // There is no id, so a name in the configuration is all that the user could look for.
    const configured = textOf(atApply(editedConfig(seed.config, edits)), "name");
    return { name: configured ? `${name} named ${quote(configured)}` : name, isCertain: false };
  }

  private masked(text: string, { transcript }: TrialRun): string {
    return this.context.secrets.maskerFor(transcript.calls).text(text);
  }
}

/**
 * An update or an import begins with a create of the seed, which has worked before. If the provider now refuses that,
 * an object that an earlier trial has left is most likely in the way.
 */
function refusedSeedOf(run: TrialRun): DecodedCall | undefined {
  const decoded = run.stopInFirstCommand;
  const { operation, isRenamed } = run.trial;
  return operation !== "create" && !isRenamed && decoded?.call.failed && isCreation(decoded) ? decoded : undefined;
}
