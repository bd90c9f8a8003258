/** Decides which trials are run, at which level and in which order, until they or the time run out. */

import { groupBy } from "../collections.js";
import type { Block } from "../protocol/block.js";
import type { Progress } from "../store/indexer.js";
import { Bugs, type BugsContext } from "./bugs.js";
import { editsOf } from "./config-edits.js";
import { Coverage, type Omission } from "./coverage.js";
import { switchThatKeepsObject } from "./deletion-arguments.js";
import { faultsOf } from "./judge.js";
import type { Random } from "./random.js";
import { type Level, type Seed, shapeOf, type Trial, usesRecordedObject } from "./seed.js";
import { settingEditsOf } from "./setting-edits.js";
import type { TrialRun } from "./trial-run.js";
import { combinedTrials, singleTrials, takingTurns } from "./variations.js";

export interface SearchContext extends BugsContext {
  readonly level: Level;
  readonly random: Random;
  readonly onProgress?: Progress;
}

/** How a trial ended. It is `refused` if the provider turned it down in a way that is no fault. */
type Outcome = "passed" | "refused" | "faulty";

/** A seed is better if it can be applied, then if its recorded object can be read, and then if it has one at all. */
function rankOf({ recorded }: Seed, level: Level): number {
  return 4 * Number(level === "apply") + 2 * Number(recorded?.isCurrent === true) + Number(recorded !== undefined);
}

export class Search {
  readonly coverage = new Coverage();
  readonly bugs: Bugs;
  private total = 0;

  constructor(private readonly context: SearchContext) {
    this.bugs = new Bugs(context);
  }

  async run(seeds: readonly Seed[]): Promise<void> {
    const { random } = this.context;
    const varied = await this.runSeeds(seeds);
    const singles = [...varied].flatMap(([seed, level]) => random.shuffled(this.singleTrialsOf(seed, level)));
    const passed = await this.runAll(takingTurns(singles));
    const combined = [...groupBy(passed, ({ seed }) => seed)].flatMap(([seed, trials]) =>
      combinedTrials(trials, varied.get(seed) as Level, random),
    );
    await this.runAll(takingTurns(combined));
  }

  /**
   * Runs each seed as it is. Returns those that are worth varying, each with the level that works for it. Seeds of one
   * shape have the same variations, so only one of them is varied.
   */
  private async runSeeds(seeds: readonly Seed[]): Promise<Map<Seed, Level>> {
    const byShape = new Map<string, { seed: Seed; level: Level }>();
    this.total += seeds.length;
    for (const seed of seeds) {
      const level = await this.runSeed(seed);
      const shape = shapeOf(seed);
      const best = byShape.get(shape);
      if (level && (!best || rankOf(seed, level) > rankOf(best.seed, best.level))) byShape.set(shape, { seed, level });
    }
    this.coverage.forgetUnseeded(new Set([...byShape.values()].map(({ seed }) => seed.typeName)));
    return new Map([...byShape.values()].map(({ seed, level }) => [seed, level]));
  }

  /** The level at which a create of the seed works, if there is one. */
  private async runSeed(seed: Seed): Promise<Level | undefined> {
    const { typeName } = seed;
    const level = this.startingLevel(seed);
    const result = await this.attempt({ seed, operation: "create", edits: [], level });
    if (!result) return undefined;
    // If only the second plan or the destroy fails, variations of the create can still show something.
    const stop = result.run.stopInFirstCommand;
    if (!stop) return level;

    const reason = stop.call.failed
      ? this.context.runner.errorIn(result.run, stop)
      : "it shows a finding before anything is varied";
    if (stop.call.method.role !== "change") {
      this.coverage.unseeded.push({ typeName, reason });
      return undefined;
    }
    this.coverage.unapplied.push({ typeName, reason, isFailure: result.outcome === "refused" });
    return "read";
  }

  private startingLevel(seed: Seed): Level {
    const level = this.context.runner.levelOf({ seed, level: this.context.level });
    const keeping = switchThatKeepsObject(seed.config);
    if (level !== "apply" || keeping === undefined) return level;
    this.coverage.unapplied.push({
      typeName: seed.typeName,
      reason: `${keeping} is on, so a destroy may leave the object`,
    });
    return "read";
  }

  private singleTrialsOf(seed: Seed, level: Level): Trial[] {
    const { typeName, config, settings, recorded } = seed;
    const block = this.context.schemas.schema("resource", typeName)?.block as Block;
    const readsRecorded = level !== "plan" && recorded?.isCurrent === true;
    const others: Trial[] = [];
    if (recorded) others.push({ seed, operation: "upgrade", edits: [], level: readsRecorded ? "read" : "plan" });
    if (level === "apply" || readsRecorded) others.push({ seed, operation: "import", edits: [], level });
    if (level !== "apply" && !recorded) this.coverage.withoutObject.add(typeName);
    return [...others, ...singleTrials(seed, [...editsOf(block, config), ...settingEditsOf(settings)], level)];
  }

  /** Returns the trials with edits that passed. */
  private async runAll(trials: readonly Trial[]): Promise<Trial[]> {
    const passed: Trial[] = [];
    this.total += trials.length;
    for (const trial of trials) {
      const result = await this.attempt(trial);
      if (result?.outcome === "passed" && trial.edits.length > 0) passed.push(trial);
    }
    return passed;
  }

  /** Runs and judges one variation. Undefined if there is no time for it, or no longer an object. */
  private async attempt(wanted: Trial): Promise<{ run: TrialRun; outcome: Outcome } | undefined> {
    const { coverage, context } = this;
    if (!context.hasTime()) {
      coverage.untried += 1;
      return undefined;
    }
    const level = context.runner.levelOf(wanted);
    if (usesRecordedObject({ ...wanted, level }) && !wanted.seed.recorded) return undefined;
    let run = await context.runner.run(wanted);
    const unread = wanted.operation === "upgrade" ? this.whyUnread(run) : undefined;
    if (unread) {
      coverage.unread.push(unread);
      // The recorded state can still be planned.
      run = await context.runner.run({ ...wanted, level: "plan" });
    }
    const faults = faultsOf(run);
    const isTurnedDown = run.transcript.stops.length > 0 || run.hasFoundNothing;
    const outcome = faults.length > 0 ? "faulty" : isTurnedDown ? "refused" : "passed";
    coverage.add(run, outcome === "refused");
    await this.bugs.add(run, faults);
    context.onProgress?.(coverage.tried, this.total + 1);
    return { run, outcome };
  }

  /** Why the read in a plan of the recorded state gave no object, unless that is a fault of the provider. */
  private whyUnread(run: TrialRun): Omission | undefined {
    const { typeName } = run.trial.seed;
    if (run.hasFoundNothing) return { typeName, reason: "the read did not find the recorded object" };
    const stop = run.stopInFirstCommand;
    if (stop?.call.method.kind !== "ReadResource" || faultsOf(run).length > 0) return undefined;
    return { typeName, reason: this.context.runner.errorIn(run, stop), isFailure: true };
  }
}
