/** Completes a request that a person wrote, so that it is one that core could have sent. */
import { completeBlock } from "../protocol/block.js";
import { findField } from "../protocol/descriptors.js";
import type { FieldName } from "../protocol/message-view.js";
import { AnyRequest, ClientCapabilitiesMessage } from "../protocol/messages.generated.js";
import { proposedNewState } from "../protocol/proposed-state.js";
import {
  type CallContext,
  findSlot,
  holdsValue,
  mapFields,
  type Place,
  slotOf,
  subjectBlock,
  withPathPrefix,
} from "../protocol/slots.js";
import { conform } from "../values/conform.js";
import { bool, isNull, NULL, object, string, type Value } from "../values/value.js";

/** The version of Terraform that tfwire claims to be. Some providers refuse one that is too old. */
export const CORE_VERSION = "1.15.0";

/** Fills in the absent fields, attributes and blocks, and computes the proposed new state unless it is given. */
export function completeRequest(context: CallContext, given: Value): Value {
  const withDefaults = addDefaultFields(context, new AnyRequest(given));
  const request = new AnyRequest(mapFields(context, "request", withDefaults, completeValue));

  const block = subjectBlock(context);
  if (!block || !isMissing(context, request, "proposed_new_state")) return request.asValue;
  return request.withFields({ proposed_new_state: proposedNewState(block, request.prior_state, request.config) });
}

/** Whether the method's request has such a field, and this request leaves it out. */
function isMissing({ method }: CallContext, request: AnyRequest, name: FieldName<AnyRequest>): boolean {
  return findField(method.request, name) !== undefined && !request.hasField(name);
}

function addDefaultFields(context: CallContext, request: AnyRequest): Value {
  const isDestroy = context.method.kind === "ApplyResourceChange" && isNull(request.planned_state);
  const capabilities = new ClientCapabilitiesMessage().withFields({ write_only_attributes_allowed: bool(true) });
  const defaults = new Map<FieldName<AnyRequest>, Value>([
    ["config", isDestroy ? NULL : object({})],
    ["prior_state", NULL],
    ["planned_state", NULL],
    ["terraform_version", string(CORE_VERSION)],
    ["client_capabilities", capabilities],
  ]);
  // This field is sent only to a provider that has a schema for it.
  if (findSlot(context, "provider_meta")) defaults.set("provider_meta", NULL);

  const missing = [...defaults].filter(([name]) => isMissing(context, request, name));
  return request.withFields(Object.fromEntries(missing));
}

/** Converts a DynamicValue to the type of its slot, and fills in what it leaves out. Other fields stay as they are. */
function completeValue(value: Value, { context, field, index, path }: Place): Value {
  const isUntypedNull = isNull(value) && !value.type;
  if (!holdsValue(field) || isUntypedNull) return value;

  const { type, block } = slotOf(context, field.name, index);
  return withPathPrefix(path, () => {
    const withBlocks = block && field.name === "config" ? completeBlock(block, value) : value;
    return conform(withBlocks, type, { fill: true });
  });
}
