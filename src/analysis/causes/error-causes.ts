import { requestOf, responseOf } from "../../protocol/messages.js";
import { formatPath, type Path } from "../../values/path.js";
import { childrenOf, isNull, leavesWhere, list } from "../../values/value.js";
import { areEqual } from "../changes/transitions.js";
import type { CallEntry } from "../sources.js";
import type { Diagnosis } from "./diagnosis.js";
import { describeUpgrade } from "./history-causes.js";
import type { Instances } from "./instances.js";

/** One step of a path as terraform-plugin-go prints it in an error. */
const GO_PATH_STEP = /AttributeName\("(\w+)"\)|ElementKeyInt\((\d+)\)/g;
/** How the SDKs refuse an identity. An API's own errors also speak of identities, in the sense of users and roles. */
const REFUSED_IDENTITY = /\b(?:identity change|resource identity)\b/i;
const REFUSED_TYPE = /can't unmarshal tftypes\.(Number|Bool|String) into/;

/** The place that an error of terraform-plugin-go names. */
export function pathInError(text: string): Path | undefined {
  const steps = [...text.matchAll(GO_PATH_STEP)].map(([, name, index]) => name ?? Number(index));
  return steps.length > 0 ? steps : undefined;
}

export function failedUpgrade(upgrade: CallEntry, path: Path | undefined, instances: Instances): Diagnosis {
  const place = path ? `, at ${formatPath(path)}` : "";
  const message = `${describeUpgrade(upgrade, "cannot read", instances)}${place}.`;
  const advice =
    "The provider's state upgrader must accept all that the older version wrote. Go back to that version meanwhile, or try a later one.";
  return { cause: { kind: "upgrade", certain: true, message, path, call: upgrade.id }, blame: "provider", advice };
}

/** The provider refuses an identity whose attributes it has itself left null. */
export function nullIdentity(entry: CallEntry, errorText: string, instances: Instances): Diagnosis | undefined {
  const { sources } = instances;
  const request = requestOf(sources.decode(entry.id));
  const identities = [request.current_identity, request.prior_identity, request.planned_identity];
  const stored = identities.map(({ identity_data }) => identity_data).find((identity) => !isNull(identity));
  if (!stored || !REFUSED_IDENTITY.test(errorText)) return undefined;
  const attributes = childrenOf(stored);
  const nullCount = attributes.filter(([, value]) => isNull(value)).length;
  const hasReturned = ({ id }: CallEntry): boolean =>
    id < entry.id && areEqual(responseOf(sources.decode(id)).new_identity.identity_data, stored);
  const writer = instances.storyOf(entry).find(({ step, entry: each }) => step !== "validate" && hasReturned(each));

  const nulls = nullCount === attributes.length ? `all ${nullCount}` : String(nullCount);
  const what =
    nullCount > 0 ? `an identity with ${nulls} attributes null` : "another identity than the provider now finds";
  const by =
    writer && `The ${writer.entry.facts.failed ? "failed " : ""}${writer.step} (call ${writer.entry.id}) returned`;
  const message = `${by ?? "The state has"} ${what}${by ? ", and core stored that" : ""}.`;
  return {
    cause: { kind: "identity", certain: true, message, call: writer?.entry.id },
    blame: nullCount > 0 ? "provider" : undefined,
    advice:
      "In the provider, set the identity as soon as the object exists, and never change it. Removing the resource from the state and importing it gives it a new one.",
  };
}

/** The provider could not convert a value of a type that the request does not have. */
export function valueFromApi(entry: CallEntry, errorText: string, { sources }: Instances): Diagnosis | undefined {
  const kind = REFUSED_TYPE.exec(errorText)?.[1]?.toLowerCase();
  const { config, prior_state, current_state, planned_state } = requestOf(sources.decode(entry.id));
  const sent = list([config, prior_state, current_state, planned_state]);
  if (!kind || leavesWhere(sent, (leaf) => leaf.kind === kind || leaf.kind === "unknown").length > 0) return undefined;
  const message = `The request has no ${kind} and no unknown, so the value that the provider could not convert came from its API.`;
  const advice =
    "In the provider, accept every type that the API can return. Until then, store the value in the API as the type that the error expects.";
  return { cause: { kind: "api-answer", certain: true, message, call: entry.id }, blame: "provider", advice };
}
