/** Turns the trial that showed a fault into the steps that show it with the real CLI. */

import type { Group } from "../analysis/digest.js";
import type { Reference } from "../repro/arguments.js";
import { fileCaveats } from "../repro/caveats.js";
import {
  addressOf,
  type CommandStep,
  type Reproduction,
  type ResourceBlock,
  type StepBuild,
} from "../repro/reproduction.js";
import { string } from "../values/value.js";
import { BLOCK_NAME, IMPORT_BLOCK_NAME } from "./analyse-trial.js";
import type { Fault } from "./judge.js";
import type { ProbeSecrets } from "./probe-secrets.js";
import { usesRecordedObject } from "./seed.js";
import { IMITATED_CORE } from "./transcript.js";
import type { TrialCommand, TrialRun } from "./trial-run.js";

/** The build that is probed. */
export interface ProbedBuild extends StepBuild {
  readonly provider: string;
  readonly protocol: 5 | 6;
  readonly binary: string;
}

const ONLY_PLANNED =
  "The probe did not apply the last configuration, since it has a very large number or changes how a destroy goes. Read it before you let a fixed build apply it.";

function resourcesOf({ config, isImport }: TrialCommand, run: TrialRun): ResourceBlock[] {
  const { typeName } = run.trial.seed;
  const own: ResourceBlock = { mode: "managed", typeName, name: BLOCK_NAME, config };
  if (!isImport) return [own];
  const importId: Reference = { ...string(""), source: { address: addressOf(own), attribute: "id" } };
  return [own, { ...own, name: IMPORT_BLOCK_NAME, importId }];
}

/** A maintainer does not have the recorded object, so a first step makes one like it, with the release that made that. */
function creationSteps({ trial }: TrialRun, build: StepBuild): CommandStep[] {
  const { seed } = trial;
  const { typeName, recorded, settings } = seed;
  if (!usesRecordedObject(trial) || !recorded) return [];
  const source = recorded.build.version === null ? { build, config: seed.config } : recorded;
  const resources: ResourceBlock[] = [{ mode: "managed", typeName, name: BLOCK_NAME, config: source.config }];
  return [{ command: "apply", build: source.build, settings: settings.masked, resources }];
}

/** `findings` are those of `fault`, masked. */
export function reproduceTrial(
  run: TrialRun,
  fault: Fault,
  findings: Group,
  build: ProbedBuild,
  secrets: ProbeSecrets,
): Reproduction {
  const { session, launch } = fault.decoded.call;
  const isInPlanWalk = run.transcript.walks[launch - 1]?.kind === "plan";
  const isOnlyPlanned = run.trial.edits.some((edit) => edit.isOnlyPlanned);
  const commands = run.commands.slice(0, session);
  const steps = commands.map((command, index): CommandStep => {
    const isLast = index === commands.length - 1;
    return {
      command: isLast && isInPlanWalk && command.command === "apply" ? "plan" : command.command,
      build,
      settings: command.settings,
      resources: resourcesOf(command, run),
      skipsRefresh: command.skipsRefresh,
      isUnsafeToApply: isLast && isOnlyPlanned,
      fails: !isLast && run.transcript.stops.some(({ decoded }) => decoded.call.session === index + 1),
    };
  });
  return {
    ...build,
    findings,
    address: addressOf(steps.at(-1)?.resources.at(-1) as ResourceBlock),
    core: IMITATED_CORE,
    state: [],
    steps: [...creationSteps(run, build), ...steps],
    standIns: secrets.standIns,
    directory: process.cwd(),
    caveats: [...(isOnlyPlanned ? [ONLY_PLANNED] : []), ...fileCaveats(steps)],
  };
}
