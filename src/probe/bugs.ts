/** Collects the faults of all trials. Each new one is shrunk and checked again, and one that is known is only counted. */

import { type Group, isChange } from "../analysis/digest.js";
import { ensure, groupBy, unique } from "../collections.js";
import type { Finding } from "../model/findings.js";
import type { Block } from "../protocol/block.js";
import { withoutCalls } from "../repro/finding-text.js";
import type { Reproduction } from "../repro/reproduction.js";
import { maskFinding } from "../secrets/mask-finding.js";
import { formatPath } from "../values/path.js";
import { type Fault, faultsOf } from "./judge.js";
import { renamed } from "./rename.js";
import type { Trial } from "./seed.js";
import { complexityOf, shrink } from "./shrink.js";
import { type ProbedBuild, reproduceTrial } from "./to-reproduction.js";
import type { TrialContext, TrialRun } from "./trial-run.js";
import type { TrialRunner } from "./trial-runner.js";

/** The smallest variation that is known to show a bug. */
export interface Example {
  /** Those of one rule in one call, masked unless the user has asked to reveal. */
  readonly findings: Group;
  readonly trial: Trial;
  /**
   * False if it did not happen again. Unless it is a crash, it is then a note, since the CLI may not show it. Null if it
   * could not be tried again.
   */
  readonly isRepeatable: boolean | null;
  readonly reproduction: Reproduction;
}

export interface Bug extends Example {
  /** How many variations showed it. */
  readonly variationCount: number;
}

export interface BugsContext extends TrialContext {
  readonly build: ProbedBuild;
  readonly reveals: boolean;
  readonly runner: TrialRunner;
  hasTime(): boolean;
}

/** A trial's run, and its faults of one kind. */
interface Occurrence {
  readonly run: TrialRun;
  readonly faults: readonly [Fault, ...Fault[]];
}

interface Examined {
  readonly example: Example;
  /** Those of the faults that came together in it. */
  readonly keys: readonly string[];
}

/** A call that only seems to hang may be retrying for about as long as the time limit. */
const RETRY_TIMEOUT_FACTOR = 3;

function groupKey({ finding, decoded }: Fault): string {
  return `${decoded.call.id} ${finding.rule} ${finding.severity}`;
}

export class Bugs {
  /** The faults that came together share an entry. */
  private readonly byKey = new Map<string, { example: Example; variationCount: number }>();
  private renameCount = 0;

  constructor(private readonly context: BugsContext) {}

  /** A note is left out if an error about the same value says more. */
  get all(): Bug[] {
    const bugs = unique(this.byKey.values()).map(({ example, variationCount }) => ({ ...example, variationCount }));
    const placeOf = ({ findings: [first] }: Bug): string =>
      `${first.typeName}${formatPath(first.path ?? [])} ${isChange(first)}`;
    const isError = ({ findings: [first] }: Bug): boolean => first.severity === "error";
    const placesOfErrors = new Set(bugs.filter(isError).map(placeOf));
    return bugs.filter((bug) => isError(bug) || !placesOfErrors.has(placeOf(bug)));
  }

  async add(run: TrialRun, faults: readonly Fault[]): Promise<void> {
    for (const group of groupBy(faults, groupKey).values()) {
      const occurrence = { run, faults: group as [Fault] };
      const { key } = group.find((fault) => !this.byKey.has(fault.key)) ?? occurrence.faults[0];
      const known = this.byKey.get(key);
      if (known) known.variationCount += 1;
      const isBetter = !known?.example.isRepeatable || complexityOf(run.trial) < complexityOf(known.example.trial);
      if (!isBetter) continue;

      const { example, keys } = await this.examine(occurrence, key);
      const bug = known ?? { example, variationCount: 1 };
      if (example.isRepeatable) bug.example = example;
      for (const each of keys) ensure(this.byKey, each, () => bug);
    }
  }

  /** Runs a trial, and looks for the fault with this key. */
  private async look(trial: Trial, key: string): Promise<Occurrence | undefined> {
    const run = await this.context.runner.run(trial);
    const faults = faultsOf(run);
    const found = faults.find((fault) => fault.key === key);
    return found && { run, faults: faults.filter((fault) => groupKey(fault) === groupKey(found)) as [Fault] };
  }

  private canRun(trial: Trial): boolean {
    return this.context.runner.levelOf(trial) === trial.level;
  }

  /** Checks a fault again, and shrinks its trial. */
  private async examine(first: Occurrence, key: string): Promise<Examined> {
    const trial = { ...first.run.trial, timeoutFactor: RETRY_TIMEOUT_FACTOR };
    if (!this.canRun(trial)) return this.examined(first, null);
    // Core starts a new process for each walk, so a fault that needs the calls of earlier trials is not one that it has.
    await this.context.processes.closeAll();
    const again = await this.look(trial, key);
    if (!again) return this.examined(first, false);

    const smallest = await this.smallest(again, key);
    if ((await this.showsUnderNewName(smallest, key)) !== false) return this.examined(smallest, true);
    return this.examined(again, smallest !== again && (await this.showsUnderNewName(again, key)) === true);
  }

  private async smallest(known: Occurrence, key: string): Promise<Occurrence> {
    const { schemas, hasTime } = this.context;
    const { trial } = known.run;
    let smallest = known;
    await shrink(trial, schemas.schema("resource", trial.seed.typeName)?.block as Block, async (smaller) => {
      const occurrence = hasTime() && this.canRun(smaller) ? await this.look(smaller, key) : undefined;
      smallest = occurrence ?? smallest;
      return occurrence !== undefined;
    });
    return smallest;
  }

  /**
   * Some APIs keep a part of an object after its delete, and a later object of that name inherits it. A fault that
   * comes from that goes away under a new name. It is undefined if that cannot be tried, or the provider refuses the name.
   */
  private async showsUnderNewName({ run: { trial }, faults }: Occurrence, key: string): Promise<boolean | undefined> {
    const isAboutResult = faults.some(({ finding }) => isChange(finding) || finding.rule === "inconsistent-result");
    this.renameCount += 1;
    const other = renamed(trial, this.renameCount);
    if (!other || !isAboutResult || trial.level !== "apply" || !this.canRun(trial)) return undefined;

    const run = await this.context.runner.run(other);
    if (faultsOf(run).some((fault) => fault.key === key)) return true;
    return run.transcript.stops.length > 0 ? undefined : false;
  }

  private examined({ run, faults }: Occurrence, isRepeatable: boolean | null): Examined {
    const { secrets, build, reveals } = this.context;
    const masker = secrets.maskerFor(run.transcript.calls);
    const findingsOf = (isMasked: boolean): Group =>
      faults.map(({ finding, decoded }): Finding => {
        const shown = withoutCalls(isMasked ? maskFinding(masker, finding, decoded) : finding);
        return isRepeatable !== false || finding.rule === "crash" ? shown : { ...shown, severity: "note" };
      }) as [Finding];
    const reproduction = reproduceTrial(run, faults[0], findingsOf(true), build, secrets);
    const example = { findings: findingsOf(!reveals), trial: run.trial, isRepeatable, reproduction };
    return { example, keys: faults.map(({ key }) => key) };
  }
}
