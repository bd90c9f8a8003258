/**
 * The live provider chooses other ids and private data than the recorded one did. This file keeps what it has answered
 * so far, as core keeps state and a plan, and turns each recorded request into the one that core would send now.
 */
import type { DecodedCall } from "../model/records.js";
import type { FieldName } from "../protocol/message-view.js";
import {
  AnyRequest,
  AnyResponse,
  RawStateMessage,
  UpgradeResourceStateRequest,
} from "../protocol/messages.generated.js";
import { requestOf, responseOf } from "../protocol/messages.js";
import type { Method } from "../protocol/methods.js";
import { type CallContext, findSlot, holdsValue, mapFields, subjectBlock } from "../protocol/slots.js";
import { TextReplacer } from "../replay/substitution.js";
import { diff } from "../values/diff.js";
import { fingerprint } from "../values/equality.js";
import { plainJson, valueFromJson } from "../values/json-value.js";
import { forEachLeaf, get, isNull, NULL, number, object, textOf, type Value, withMembers } from "../values/value.js";
import { fitToBlock } from "./fit-to-schema.js";

/** A resource instance object, as one answer describes it. */
interface InstanceObject {
  readonly state: Value;
  readonly private?: Value;
  readonly identity?: Value;
}

/** The fields of a request that together hold an object. */
type ObjectFields = Readonly<Record<keyof InstanceObject, FieldName<AnyRequest>>>;

const CURRENT_FIELDS: ObjectFields = { state: "current_state", private: "private", identity: "current_identity" };
const PRIOR_FIELDS: ObjectFields = { state: "prior_state", private: "prior_private", identity: "prior_identity" };
const PLANNED_FIELDS: ObjectFields = {
  state: "planned_state",
  private: "planned_private",
  identity: "planned_identity",
};

/** New values for fields of a request. Undefined removes the field. */
type RequestChanges = Partial<Record<FieldName<AnyRequest>, Value | undefined>>;

/** The field of each method's response that holds the object's state. An import has it in each imported resource. */
const RESPONSE_STATE_FIELDS: Partial<Record<Method["kind"], FieldName<AnyResponse>>> = {
  UpgradeResourceState: "upgraded_state",
  MoveResourceState: "target_state",
  ImportResourceState: "state",
  ReadResource: "new_state",
  PlanResourceChange: "planned_state",
  ApplyResourceChange: "new_state",
  ReadDataSource: "state",
  OpenEphemeralResource: "result",
};

/** Shorter values, such as `1` or `-`, also occur in places where the provider did not choose them. */
const MIN_CHOSEN_LENGTH = 4;

/** The state of the existing object that a request is about, or null if there is none. */
function stateInRequest(decoded: DecodedCall): Value {
  const request = requestOf(decoded);
  switch (decoded.call.method.kind) {
    case "UpgradeResourceState":
      return request.raw_state.json;
    case "ReadResource":
      return request.current_state;
    case "PlanResourceChange":
    case "ApplyResourceChange":
      return request.prior_state;
    default:
      return NULL;
  }
}

/** The object that a response describes. Of several imported resources, only the first is followed. */
function objectInResponse(decoded: DecodedCall): InstanceObject {
  const response = responseOf(decoded);
  const [imported] = response.imported_resources;
  const message = imported ? new AnyResponse(imported.asValue) : response;
  const firstPresent = (...names: FieldName<AnyResponse>[]): Value | undefined => {
    const name = names.find((each) => message.hasField(each));
    return name === undefined ? undefined : message.fieldValue(name);
  };
  const stateField = RESPONSE_STATE_FIELDS[decoded.call.method.kind];
  return {
    state: stateField ? message.fieldValue(stateField) : NULL,
    private: firstPresent("private", "planned_private", "target_private"),
    identity: firstPresent("identity", "new_identity", "planned_identity", "target_identity"),
  };
}

/** Puts a live object into `fields`. Without one, the recorded values stay. A build with no identity gets none. */
function objectChanges(live: InstanceObject | undefined, fields: ObjectFields, context: CallContext): RequestChanges {
  const changes: RequestChanges = {};
  if (live) {
    changes[fields.state] = live.state;
    changes[fields.private] = live.private;
    changes[fields.identity] = live.identity;
  }
  if (!context.schemas.message("identity", context.typeName)) changes[fields.identity] = undefined;
  return changes;
}

/**
 * A live object is sent as core would have stored it, in the build's current schema version. So is a recorded object
 * that a newer version wrote, which this build could not read. Any other recorded state is sent unchanged.
 */
function upgradeRequest(recorded: Value, live: InstanceObject | undefined, context: CallContext): Value {
  const request = new UpgradeResourceStateRequest(recorded);
  const schema = context.schemas.schema("resource", context.typeName);
  if (!schema) return recorded;
  if (!live && request.version <= schema.version) return recorded;
  const state = live?.state ?? fitToBlock(request.raw_state.json, schema.block);
  return request.withFields({
    version: number(schema.version),
    raw_state: new RawStateMessage().withFields({ json: valueFromJson(plainJson(state)) }),
  });
}

/** Identifies one recorded state of one resource. */
function keyOf({ call }: DecodedCall, recordedState: Value): string {
  return `${call.story} ${isNull(recordedState) ? "none" : fingerprint(recordedState)}`;
}

export class LiveState {
  /** For each recorded state, by `keyOf`: the object that the live provider returned in its place. */
  private readonly objects = new Map<string, InstanceObject>();
  /** By story: the last live plan of a managed resource, or the last live answer about an ephemeral one. */
  private readonly latestByStory = new Map<number | null, InstanceObject>();
  /** The values that the recorded provider chose, each with the one that the live provider chose in its place. */
  private readonly chosenValues = new TextReplacer<string>();
  /** The values that configurations have had so far. A chosen value that equals one of them is not replaced. */
  private readonly configuredValues = new Set<string>();

  /** The request to send in place of a recorded one. `context` has the schemas of the live provider. */
  requestFor(recorded: DecodedCall, context: CallContext): Value {
    const fitted = this.fitRequest(recorded, context);
    if (recorded.call.method.kind === "UpgradeResourceState") {
      return upgradeRequest(fitted, this.objectInRequest(recorded), context);
    }
    const request = new AnyRequest(fitted);
    const changes = this.changesFor(recorded, request, context);
    if (!context.schemas.message("providerMeta")) changes.provider_meta = undefined;
    return request.withFields(changes);
  }

  /** Takes note of a live answer, so that later requests use it in place of the recorded one. */
  addAnswer(recorded: DecodedCall, live: DecodedCall): void {
    const { method, story } = recorded.call;
    const recordedState = objectInResponse(recorded).state;
    const liveObject = objectInResponse(live);
    forEachLeaf(requestOf(recorded).config, (leaf) => this.configuredValues.add(textOf(leaf)));

    if (method.kind === "PlanResourceChange") {
      this.latestByStory.set(story, liveObject);
      this.objects.delete(keyOf(recorded, NULL));
      return;
    }
    if (method.subject === "ephemeral") this.latestByStory.set(story, liveObject);
    if (isNull(recordedState)) {
      // If the build finds an object that the recorded read did not, the next plan is for that object.
      if (method.kind === "ReadResource") this.objects.set(keyOf(recorded, NULL), liveObject);
      return;
    }

    const key = keyOf(recorded, recordedState);
    if (method.kind === "UpgradeResourceState") {
      // An upgrade is not sent the private data or the identity, and leaves them as they were.
      const previous = this.objectInRequest(recorded);
      this.objects.set(key, { ...previous, state: liveObject.state });
      return;
    }
    this.objects.set(key, liveObject);
    if (method.kind !== "ReadResource") this.addChosenValues(recordedState, liveObject.state);
  }

  /** Accounts for a call that is not sent. If it is a read, the live object changes as the recorded one did. */
  skipCall(recorded: DecodedCall, context: CallContext): void {
    if (recorded.call.method.kind !== "ReadResource") return;
    const live = this.objectInRequest(recorded);
    const read = objectInResponse(recorded);
    const block = subjectBlock(context);
    if (!live || !block || isNull(read.state)) return;
    const changedNames = diff(stateInRequest(recorded), read.state).map(({ path }) => String(path[0]));
    const changedAttributes = Object.fromEntries(changedNames.map((name) => [name, get(read.state, name)]));
    this.objects.set(keyOf(recorded, read.state), {
      state: fitToBlock(withMembers(live.state, changedAttributes), block),
      private: live.private ?? read.private,
      identity: live.identity,
    });
  }

  /** Accounts for a recorded apply that the build does not need. The object stays as it was in the live `plan`. */
  skipApply(recorded: DecodedCall, plan: DecodedCall): void {
    const request = requestOf(plan);
    const recordedState = objectInResponse(recorded).state;
    if (isNull(recordedState)) return;
    this.objects.set(keyOf(recorded, recordedState), {
      state: request.prior_state,
      private: request.sentValue(PRIOR_FIELDS.private),
      identity: request.sentValue(PRIOR_FIELDS.identity),
    });
    this.addChosenValues(recordedState, request.prior_state);
  }

  /** The live counterpart of the object that a recorded request is about. */
  private objectInRequest(recorded: DecodedCall): InstanceObject | undefined {
    return this.objects.get(keyOf(recorded, stateInRequest(recorded)));
  }

  private withLiveChoices(value: Value): Value {
    return this.chosenValues.replace(value, (liveText) => liveText);
  }

  /** Fits each value to the live schema. Values from the configuration may refer to other resources, and get live ones. */
  private fitRequest(recorded: DecodedCall, context: CallContext): Value {
    return mapFields(context, "request", recorded.request[0] ?? object({}), (recordedValue, place) => {
      const { field, index } = place;
      const isFromConfiguration = field.name === "config" || field.name === "arguments";
      const value = isFromConfiguration ? this.withLiveChoices(recordedValue) : recordedValue;
      const block = holdsValue(field) ? findSlot(place.context, field.name, index)?.block : undefined;
      return block ? fitToBlock(value, block) : value;
    });
  }

  private changesFor(recorded: DecodedCall, request: AnyRequest, context: CallContext): RequestChanges {
    const live = this.objectInRequest(recorded);
    const latest = this.latestByStory.get(recorded.call.story);
    switch (recorded.call.method.kind) {
      case "ReadResource":
        return objectChanges(live, CURRENT_FIELDS, context);
      case "PlanResourceChange":
        // The client computes the proposed state again, from the live prior state and the configuration.
        return {
          ...objectChanges(live, PRIOR_FIELDS, context),
          proposed_new_state: undefined,
          planned_private: undefined,
        };
      case "ApplyResourceChange": {
        const isDelete = isNull(request.planned_state);
        const plannedDelete = live && { ...live, state: NULL };
        const changes = objectChanges(isDelete ? plannedDelete : latest, PLANNED_FIELDS, context);
        return live ? { prior_state: live.state, ...changes } : changes;
      }
      case "RenewEphemeralResource":
      case "CloseEphemeralResource":
        return { private: latest?.private };
      case "ImportResourceState": {
        const id = request.fieldValue("id");
        return isNull(id) ? {} : { id: this.withLiveChoices(id) };
      }
      default:
        return {};
    }
  }

  private addChosenValues(recordedState: Value, liveState: Value): void {
    for (const { before, after } of diff(recordedState, liveState)) {
      const recordedText = textOf(before);
      const liveText = textOf(after);
      const isDistinctive = recordedText.length >= MIN_CHOSEN_LENGTH && !this.configuredValues.has(recordedText);
      if (isDistinctive && liveText !== "") this.chosenValues.add(recordedText, liveText);
    }
  }
}
