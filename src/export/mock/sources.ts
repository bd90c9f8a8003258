/** Collects what a recording shows of each resource and data source: its configuration, and the state that it got. */
import type { Extract } from "../../fixture/extract.js";
import { type Call, type DecodedCall, hasSucceeded } from "../../model/records.js";
import type { Block } from "../../protocol/block.js";
import { requestOf, responseOf } from "../../protocol/messages.js";
import type { Method } from "../../protocol/methods.js";
import { subjectBlock } from "../../protocol/slots.js";
import type { StandIns } from "../../secrets/stand-in-text.js";
import { unmaskMessage } from "../../secrets/stand-ins.js";
import { secretsOfValue } from "../../values/template.js";
import type { Value } from "../../values/value.js";

/** An object, or one of its members. A side is undefined if the recording does not have it. */
export interface Observation {
  readonly config: Value | undefined;
  readonly state: Value | undefined;
}

/** What one call shows. Masked values are replaced by stand-ins, as in a replay. */
export interface MockSource extends Observation {
  readonly call: Call;
  /** As in the names of the blocks `mock_resource` and `mock_data`. */
  readonly mode: "resource" | "data";
  readonly schema: Block;
  readonly isMasked: boolean;
}

function withStandIns(decoded: DecodedCall, standIns: StandIns): DecodedCall {
  const unmasked = (side: "request" | "response"): Value[] =>
    decoded[side].map((message) => unmaskMessage(decoded.context, side, message, standIns.textOf));
  return { ...decoded, request: unmasked("request"), response: unmasked("response") };
}

/** A null, or data that did not fit its schema, gives undefined. */
function asObject(value: Value): Value | undefined {
  return value.kind === "object" ? value : undefined;
}

function stateOf(decoded: DecodedCall): Value | undefined {
  const { method } = decoded.call;
  if (!hasSucceeded(decoded.call) || method.kind === "PlanResourceChange") return undefined;
  const response = responseOf(decoded);
  return asObject(method.subject === "data" ? response.state : response.new_state);
}

function sourceOf(masked: DecodedCall, standIns: StandIns): MockSource[] {
  const schema = subjectBlock(masked.context);
  if (!schema) return [];
  const decoded = withStandIns(masked, standIns);
  const config = asObject(requestOf(decoded).config);
  const state = stateOf(decoded);
  if (!config && !state) return [];

  const { call } = decoded;
  const mode = call.method.subject === "data" ? "data" : "resource";
  const maskedState = stateOf(masked);
  const isMasked = maskedState !== undefined && secretsOfValue(maskedState).length > 0;
  return [{ call, mode, schema, config, state, isMasked }];
}

function instanceOf({ call }: MockSource): string {
  return call.address ?? (call.story === null ? `call ${call.id}` : `story ${call.story}`);
}

/** Applies and reads of data sources come first, then refreshes, and last the plans, which give only a configuration. */
export function mockSources({ calls, decode, standIns }: Extract): MockSource[] {
  const sourcesOf = (...kinds: Method["kind"][]): MockSource[] =>
    calls.filter(({ method }) => kinds.includes(method.kind)).flatMap((call) => sourceOf(decode(call), standIns));
  const applies = sourcesOf("ApplyResourceChange", "ReadDataSource");
  const plans = sourcesOf("PlanResourceChange");
  // ReadResource has no configuration, which tells chosen values from configured ones. It takes that of a plan.
  const configs = new Map(plans.toReversed().map((plan) => [instanceOf(plan), plan.config]));
  const refreshes = sourcesOf("ReadResource").map((read) => ({ ...read, config: configs.get(instanceOf(read)) }));
  return [...applies, ...refreshes, ...plans];
}
