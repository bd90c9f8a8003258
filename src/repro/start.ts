/** How a reproduction gets an object that the recording does not create. */
import { isChange } from "../analysis/digest.js";
import type { CauseKind } from "../model/cause.js";
import { detailOf, type Finding } from "../model/findings.js";
import type { Recording } from "../model/recording.js";
import type { Call } from "../model/records.js";
import type { StoredObject } from "../model/start-state.js";
import { bestAddress } from "../model/subject.js";
import { requestOf } from "../protocol/messages.js";
import { hclString } from "../terraform/hcl.js";
import { asRawState } from "../values/json-value.js";
import { textOf } from "../values/value.js";
import type { RecordedResource } from "./recorded-resource.js";
import { addressOf } from "./reproduction.js";

/**
 * - `same config`: a first step applies the last step's configuration.
 * - `config of state`: a first step applies a configuration that is guessed from the object's state.
 * - `state`: a state file has the object. This is only for a plan, since an apply would change the reporter's object.
 */
export type Start = "same config" | "config of state" | "state";

/** With these causes, a change is expected after any apply of the configuration. */
const LASTING_CAUSES: readonly (CauseKind | undefined)[] = [
  "respelled",
  "reordered",
  "not-returned",
  "server-added",
  "vanished",
  "other-object",
];

export function startFor(finding: Finding | undefined, allowsState: boolean): Start {
  if (finding && isChange(finding) && LASTING_CAUSES.includes(finding.cause?.kind)) return "same config";
  return allowsState ? "state" : "config of state";
}

export const START_CAVEATS: Readonly<Record<Start, string>> = {
  "same config":
    "The command that created the object was not recorded. That the first apply leads to the same state is a guess.",
  "config of state":
    "The command that created the object was not recorded, so the first configuration is a guess, made from its state.",
  state: "`terraform.tfstate` has the recorded object. Do not apply with it: that would change the real one.",
};

/** The object for a state file. Unless the fault is in its upgrade or its read, it is as the recorded read left it. */
export function storedObject(
  recording: Recording,
  resource: RecordedResource,
  { key, faulty, finding }: { key: string; faulty: Call; finding: Finding | undefined },
): StoredObject {
  const upgrade = resource.callIn(key, "upgrade");
  const isFromUpgrade = finding !== undefined && textOf(detailOf(finding, "origin")) === "upgrade";
  const isAsStored = isFromUpgrade || faulty.step === "upgrade" || faulty.step === "read";
  const stored = upgrade && isAsStored ? requestOf(recording.decode(upgrade)) : undefined;
  const version = stored?.version ?? recording.schemas(faulty.launch).schema("resource", resource.typeName)?.version;
  const inState = recording.startState(faulty.session)?.objects.find(({ address }) => address === bestAddress(faulty));
  return {
    address: addressOf(resource),
    provider: `provider[${hclString(faulty.provider)}]`,
    isDeposed: false,
    isTainted: inState?.isTainted ?? false,
    createsBeforeDestroy: false,
    schemaVersion: Number(version ?? 0),
    attributes: stored?.raw_state.json ?? asRawState(resource.priorStateIn(key)),
    identity: inState?.identity,
    identityVersion: inState?.identityVersion ?? 0,
    sensitive: [],
    dependencies: [],
  };
}
