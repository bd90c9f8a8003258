/** Makes a reproduction from the calls of a recording or a fixture. It needs nothing of the original configuration. */

import { callShowing } from "../analysis/digest.js";
import { TfwireError } from "../errors.js";
import { coreOf } from "../model/core.js";
import type { Recording } from "../model/recording.js";
import type { Call, Session } from "../model/records.js";
import { StandIns } from "../secrets/stand-in-text.js";
import { isFile } from "../system/files.js";
import { fileCaveats, findingCaveats } from "./caveats.js";
import type { Target } from "./choose.js";
import { RecordedSteps } from "./recorded-steps.js";
import { addressOf, type Reproduction } from "./reproduction.js";
import { START_CAVEATS, startFor, storedObject } from "./start.js";

/** The last call that the reproduction needs. */
function faultyCall(recording: Recording, { findings, story }: Target): Call {
  const [finding] = findings ?? [];
  const id = finding ? callShowing(finding) : recording.callIds({ story: story?.id }).at(-1);
  const call = recording.call(id ?? 0);
  if (!call) throw new TfwireError("the call at fault is not in the recording");
  return call;
}

/** A Go test cannot start from a state file, so it needs `allowsState` to be false. */
export function reproduceRecorded(recording: Recording, target: Target, { allowsState = true } = {}): Reproduction {
  const { findings } = target;
  const finding = findings?.[0];
  const faulty = faultyCall(recording, target);
  const builder = new RecordedSteps(recording, faulty, finding);
  const { main, keys } = builder;
  const [key] = keys;

  const isOnlyPlanned = keys.length === 1 && builder.lastCommand === "plan";
  const start = main.hasPriorObjectIn(key) ? startFor(finding, allowsState && isOnlyPlanned) : undefined;
  const firstSteps = start && start !== "state" ? [builder.creationStep(start)] : [];
  const steps = start === "state" ? [builder.stepOnState()] : [...firstSteps, ...builder.steps()];
  const session = recording.sessions().find(({ id }) => id === faulty.session) as Session;
  const { binary } = builder.launchOf(faulty.launch);
  return {
    findings,
    address: addressOf(main),
    provider: faulty.provider.replace("/-/", "/hashicorp/"),
    protocol: faulty.method.path.startsWith("/tfplugin5.") ? 5 : 6,
    core: coreOf(session),
    binary: recording.kind === "recording" && binary !== null && isFile(binary) ? binary : undefined,
    state: start === "state" ? [storedObject(recording, main, { key, faulty, finding })] : [],
    steps,
    standIns: new StandIns((id) => recording.secretShape(id)),
    directory: session.directory,
    caveats: [...(start ? [START_CAVEATS[start]] : []), ...findingCaveats(finding), ...fileCaveats(steps)],
  };
}
