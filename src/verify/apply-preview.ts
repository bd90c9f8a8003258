/** What a run with `apply` is going to do to real objects, and with which provider settings. */
import type { Call, DecodedCall } from "../model/records.js";
import { addressText } from "../model/subject.js";
import { requestOf, responseOf } from "../protocol/messages.js";
import type { Masker } from "../secrets/masker.js";
import { exactKey } from "../values/equality.js";
import { secretsOfValue } from "../values/template.js";
import { isNull, mapLeaves, textOf, type Value, valueAt, withSetsAsLists } from "../values/value.js";
import { type CreatedObject, isCreation } from "./created-objects.js";
import type { ProviderSettings } from "./settings.js";

/** A real object. Its texts are masked. */
export interface RealObject {
  /** Its address, or else its type. */
  readonly name: string;
  /** Its `id` attribute, if that is known. */
  readonly id?: string;
}

export interface PlannedAction extends RealObject {
  readonly action: "create" | "update" | "delete" | "open" | "invoke";
  /** Whether the object was there before this run. `id` is then the recorded one. */
  readonly isExisting: boolean;
}

export interface ApplyPreview {
  readonly provider: string;
  /** In order. A call is left out of the run if the build fails before it, or plans another action. */
  readonly actions: readonly PlannedAction[];
  /** Each different configuration that the provider gets, masked. */
  readonly settings: readonly Value[];
}

export interface StandingObject extends RealObject {
  /** False if its create had no answer, or returned no object. */
  readonly isCertain: boolean;
}

function nameOf(call: Call, masker: Masker): string {
  return masker.text(addressText(call) ?? call.typeName);
}

function actionIn(decoded: DecodedCall): PlannedAction["action"] | undefined {
  switch (decoded.call.method.kind) {
    case "ApplyResourceChange":
      if (isCreation(decoded)) return "create";
      return isNull(requestOf(decoded).planned_state) ? "delete" : "update";
    case "OpenEphemeralResource":
      return "open";
    case "InvokeAction":
      return "invoke";
    default:
      return undefined;
  }
}

export function plannedActions(calls: readonly DecodedCall[], masker: Masker): PlannedAction[] {
  /** The objects that the run makes itself, by story and recorded id. */
  const made = new Set<string>();
  const keyOf = ({ story }: Call, state: Value): string => `${story} ${textOf(state, "id")}`;
  return calls.flatMap((decoded): PlannedAction[] => {
    const { call } = decoded;
    const action = actionIn(decoded);
    if (!action) return [];
    const isOfObject = action === "update" || action === "delete";
    const isExisting = isOfObject && !made.has(keyOf(call, requestOf(decoded).prior_state));
    if (!isExisting) made.add(keyOf(call, responseOf(decoded).new_state));
    const prior = isExisting && requestOf({ request: masker.messages(decoded, "request") }).prior_state;
    return [{ action, name: nameOf(call, masker), isExisting, id: (prior && textOf(prior, "id")) || undefined }];
  });
}

export function standingObject({ call, live }: CreatedObject, masker: Masker): StandingObject {
  const name = nameOf(call, masker);
  if (!live) return { name, isCertain: false };
  const state = responseOf({ response: masker.messages(live, "response") }).new_state;
  const isCertain = call.method.subject === "ephemeral" || !isNull(state);
  return { name, id: textOf(state, "id") || undefined, isCertain };
}

/** A call to the provider itself, with the settings that the user supplies. */
export function withSettings(masked: DecodedCall, settings: ProviderSettings): DecodedCall {
  return { ...masked, request: [requestOf(masked).withFields({ config: settings.configFor(masked) })] };
}

/** Whatever the user supplies for a masked setting is shown as the fixture shows it, however short it is. */
export function shownSettings(calls: readonly DecodedCall[], settings: ProviderSettings, masker: Masker): Value[] {
  const configs = calls
    .filter(({ call }) => call.method.kind === "ConfigureProvider")
    .map((masked) => {
      const recorded = withSetsAsLists(requestOf(masked).config);
      const { config } = requestOf({ request: masker.messages(withSettings(masked, settings), "request") });
      return mapLeaves(config, (leaf, path) => {
        const recordedLeaf = valueAt(recorded, path);
        return recordedLeaf && !isNull(leaf) && secretsOfValue(recordedLeaf).length > 0 ? recordedLeaf : leaf;
      });
    });
  return [...new Map(configs.map((config) => [exactKey(config), config])).values()];
}
