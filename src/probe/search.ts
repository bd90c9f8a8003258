/** Decides which trials are run, at which level and in which order, until they or the time run out. */

import { groupBy } from "../collections.js";
import type { Block } from "../protocol/block.js";
import type { Progress } from "../store/indexer.js";
import { formatPath } from "../values/path.js";
import { isNull, leavesWhere, textOf } from "../values/value.js";
import type { StandingObject } from "../verify/apply-preview.js";
import { isCreation } from "../verify/created-objects.js";
import { Bugs, type BugsContext } from "./bugs.js";
import { editsOf } from "./config-edits.js";
import { Coverage } from "./coverage.js";
import { endangersObject } from "./existing-objects.js";
import { faultsOf } from "./judge.js";
import { errorOf } from "./processes.js";
import type { Random } from "./random.js";
import type { Level, Seed, Trial } from "./seed.js";
import { settingEditsOf } from "./setting-edits.js";
import { TrialRun } from "./trial-run.js";
import { combinedTrials, singleTrials, takingTurns } from "./variations.js";

export interface SearchContext extends Omit<BugsContext, "runTrial" | "canRun"> {
  readonly level: Level;
  readonly random: Random;
  readonly onProgress?: Progress;
}

/** How a trial ended. It is `refused` if the provider turned it down in a way that is no fault. */
type Outcome = "passed" | "refused" | "faulty";

/** Seeds that set the same arguments have the same variations, so only one of them is varied. */
function shapeOf({ typeName, config }: Seed): string {
  const paths = leavesWhere(config, (leaf) => !isNull(leaf)).map(({ path }) =>
    path.filter((step) => typeof step === "string"),
  );
  return JSON.stringify([typeName, [...new Set(paths.map(formatPath))]]);
}

export class Search {
  readonly coverage = new Coverage();
  readonly bugs: Bugs;
  private readonly left: StandingObject[] = [];
  /** The types that are no longer applied. */
  private readonly onlyPlanned = new Set<string>();
  private current: TrialRun | undefined;
  private total = 0;

  constructor(private readonly context: SearchContext) {
    this.bugs = new Bugs({
      ...context,
      runTrial: (trial) => this.runTrial(trial),
      canRun: ({ seed, level }) => this.levelFor(seed.typeName, level) === level,
    });
  }

  /** The objects that were created and not destroyed. If a trial is under way, its own is among them. */
  get standing(): StandingObject[] {
    const { current } = this;
    if (current?.trial.level !== "apply") return this.left;
    const [own = { name: current.trial.seed.typeName, isCertain: false }] = this.leftBy(current);
    return [...this.left, own];
  }

  /** With `--apply`, stops applying the types of which a recorded object is in danger. */
  async protect(standing: readonly Seed[]): Promise<void> {
    if (this.context.level !== "apply") return;
    for (const [typeName, seeds] of groupBy(standing, (seed) => seed.typeName)) {
      const isEndangered = await endangersObject(seeds, this.context, (trial) => this.runTrial(trial));
      if (isEndangered) this.stopApplying(typeName, "a recorded object still exists, and a create could overwrite it");
    }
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

  /** Runs each seed as it is. Returns those that are worth varying, each with the level that works for it. */
  private async runSeeds(seeds: readonly Seed[]): Promise<Map<Seed, Level>> {
    const byShape = new Map<string, { seed: Seed; level: Level }>();
    const rank = ({ seed, level }: { seed: Seed; level: Level }): number =>
      2 * Number(level === "apply") + Number(seed.recorded !== undefined);
    this.total += seeds.length;
    for (const seed of seeds) {
      const level = await this.runSeed(seed);
      const best = byShape.get(shapeOf(seed));
      if (level && (!best || rank({ seed, level }) > rank(best))) byShape.set(shapeOf(seed), { seed, level });
    }
    return new Map([...byShape.values()].map(({ seed, level }) => [seed, level]));
  }

  /** The level at which a create of the seed works, if there is one. */
  private async runSeed(seed: Seed): Promise<Level | undefined> {
    const { typeName } = seed;
    const level = this.levelFor(typeName, this.context.level);
    const result = await this.attempt({ seed, operation: "create", edits: [], level });
    if (!result) return undefined;
    const [stop] = result.run.transcript.stops;
    // After a failure in a later command, variations can still show faults in the first.
    if (!stop || stop.decoded.call.session > 1) return level;

    const isRefusal = stop.decoded.call.failed;
    const reason = isRefusal
      ? this.masked(errorOf(stop.decoded), result.run)
      : "it shows a finding before anything is varied";
    if (stop.decoded.call.method.role !== "change") {
      this.coverage.unseeded.push({ typeName, reason });
      return undefined;
    }
    this.coverage.unapplied.push({ typeName, reason });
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
    return [...others, ...singleTrials(seed, [...editsOf(block, config), ...settingEditsOf(settings.masked)], level)];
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
    const level = this.levelFor(wanted.seed.typeName, wanted.level);
    if (wanted.operation !== "create" && level !== "apply" && !wanted.seed.recorded) return undefined;
    let run = await this.runTrial(wanted);
    // The recorded object is gone, but its state can still be planned.
    if (run.hasFoundNothing && wanted.operation === "upgrade") run = await this.runTrial({ ...wanted, level: "plan" });
    const faults = faultsOf(run);
    const isTurnedDown = run.transcript.stops.length > 0 || run.hasFoundNothing;
    const outcome = faults.length > 0 ? "faulty" : isTurnedDown ? "refused" : "passed";
    coverage.add(run, outcome === "refused");
    await this.bugs.add(run, faults);
    this.checkSeedStillWorks(run);
    context.onProgress?.(coverage.tried, this.total + 1);
    return { run, outcome };
  }

  /** An update begins with a create of the seed, which has worked before. An object that was left is most likely in its way. */
  private checkSeedStillWorks(run: TrialRun): void {
    const { operation, seed } = run.trial;
    const decoded = run.transcript.stops[0]?.decoded;
    const isSeedRefused =
      operation !== "create" && decoded?.call.session === 1 && decoded.call.failed && isCreation(decoded);
    if (!isSeedRefused) return;
    this.left.push({ name: seed.typeName, isCertain: false });
    this.stopApplying(seed.typeName, `the seed can no longer be created: ${this.masked(errorOf(decoded), run)}`);
  }

  private levelFor(typeName: string, level: Level): Level {
    return level === "apply" && this.onlyPlanned.has(typeName) ? "read" : level;
  }

  private stopApplying(typeName: string, reason: string): void {
    this.onlyPlanned.add(typeName);
    this.coverage.unapplied.push({ typeName, reason });
  }

  private async runTrial(wanted: Trial): Promise<TrialRun> {
    const { typeName } = wanted.seed;
    this.current = new TrialRun({ ...wanted, level: this.levelFor(typeName, wanted.level) }, this.context);
    const run = await this.current.run();
    this.current = undefined;
    this.left.push(...this.leftBy(run));
    const failure = run.standing && run.transcript.stops.at(-1);
    if (failure)
      this.stopApplying(typeName, `an object could not be destroyed: ${this.masked(errorOf(failure.decoded), run)}`);
    return run;
  }

  private leftBy(run: TrialRun): StandingObject[] {
    const name = run.trial.seed.typeName;
    if (!run.standing) return run.hasUncertainCreate ? [{ name, isCertain: false }] : [];
    return [{ name, id: this.masked(textOf(run.standing.attributes, "id"), run) || undefined, isCertain: true }];
  }

  private masked(text: string, { transcript }: TrialRun): string {
    return this.context.secrets.maskerFor(transcript.calls).text(text);
  }
}
