/** Collects the faults of all trials. Each new one is shrunk and checked again, and one that is known is only counted. */
import type { Group } from "../analysis/digest.js";
import { groupBy } from "../collections.js";
import type { Finding } from "../model/findings.js";
import type { Block } from "../protocol/block.js";
import { withoutCalls } from "../repro/finding-text.js";
import type { Reproduction } from "../repro/reproduction.js";
import { maskFinding } from "../secrets/mask-finding.js";
import { type Fault, faultsOf } from "./judge.js";
import type { Trial } from "./seed.js";
import { shrink } from "./shrink.js";
import { type ProbedBuild, reproductionOf } from "./to-reproduction.js";
import type { TrialContext, TrialRun } from "./trial-run.js";

export interface Bug {
  /** Those of one rule in one call, masked unless the user has asked to reveal. */
  readonly findings: Group;
  /** The smallest variation that shows them. */
  readonly trial: Trial;
  /** False if it happened only once. It is then a note, since the CLI may not show it. */
  readonly isRepeatable: boolean;
  /** How many variations showed it. */
  variationCount: number;
  readonly reproduction: Reproduction;
}

export interface BugsContext extends TrialContext {
  readonly build: ProbedBuild;
  readonly reveals: boolean;
  runTrial(trial: Trial): Promise<TrialRun>;
  hasTime(): boolean;
}

/** A trial's run, and its faults of one kind. */
interface Sighting {
  readonly run: TrialRun;
  readonly faults: readonly [Fault, ...Fault[]];
}

function groupKey({ finding, decoded }: Fault): string {
  return `${decoded.call.id} ${finding.rule} ${finding.severity}`;
}

export class Bugs {
  readonly all: Bug[] = [];
  private readonly byKey = new Map<string, Bug>();

  constructor(private readonly context: BugsContext) {}

  async add(run: TrialRun, faults: readonly Fault[]): Promise<void> {
    for (const group of groupBy(faults, groupKey).values()) {
      const unknown = group.find(({ key }) => !this.byKey.has(key));
      if (unknown) await this.addNew({ run, faults: group as [Fault] }, unknown.key);
      else (this.byKey.get(group[0]?.key ?? "") as Bug).variationCount += 1;
    }
  }

  /** Runs a trial, and looks for the fault with this key. */
  private async look(trial: Trial, key: string): Promise<Sighting | undefined> {
    const run = await this.context.runTrial(trial);
    const faults = faultsOf(run);
    const found = faults.find((fault) => fault.key === key);
    return found && { run, faults: faults.filter((fault) => groupKey(fault) === groupKey(found)) as [Fault] };
  }

  private async addNew(first: Sighting, key: string): Promise<void> {
    const { schemas, processes, hasTime } = this.context;
    const { trial } = first.run;
    // Core starts a new process for each walk, so a fault that needs the calls of earlier trials is not one that it has.
    await processes.closeAll();
    const again = await this.look(trial, key);
    let smallest = again ?? first;
    const stillShows = async (smaller: Trial): Promise<boolean> => {
      const sighting = hasTime() ? await this.look(smaller, key) : undefined;
      smallest = sighting ?? smallest;
      return sighting !== undefined;
    };
    if (again) await shrink(trial, schemas.schema("resource", trial.seed.typeName)?.block as Block, stillShows);

    const bug = this.bugOf(smallest, again !== undefined);
    this.all.push(bug);
    // A later variation may show the fault every time.
    if (again) for (const fault of smallest.faults) this.byKey.set(fault.key, bug);
    else this.byKey.set(key, bug);
  }

  private bugOf({ run, faults }: Sighting, isRepeatable: boolean): Bug {
    const { secrets, build, reveals } = this.context;
    const masker = secrets.maskerFor(run.transcript.calls);
    const findingsOf = (isMasked: boolean): Group =>
      faults.map(({ finding, decoded }): Finding => {
        const shown = withoutCalls(isMasked ? maskFinding(masker, finding, decoded) : finding);
        return isRepeatable ? shown : { ...shown, severity: "note" };
      }) as [Finding];
    const reproduction = reproductionOf(run, faults[0], findingsOf(true), build, secrets);
    return { findings: findingsOf(!reveals), trial: run.trial, isRepeatable, variationCount: 1, reproduction };
  }
}
