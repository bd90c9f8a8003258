import { attemptAnything } from "../errors.js";
import { completeBlock } from "../protocol/block.js";
import { MESSAGES } from "../protocol/descriptors.generated.js";
import { proposedNewState } from "../protocol/proposed-state.js";
import { type CallContext, holdsValue, mapFields, slotOf, subjectBlock } from "../protocol/slots.js";
import { conform } from "../values/conform.js";
import { ValueError } from "../values/path.js";
import { bool, entriesOf, get, isNull, NULL, object, string, type Value, withMembers } from "../values/value.js";

/** What we tell a provider that we are. Some refuse a core that is too old. */
const CORE_VERSION = "1.15.0";

/** Makes a request that a person wrote into one that core could have sent: absent attributes and blocks filled in, and the proposed state computed. */
export function completeRequest(context: CallContext, given: Value): Value {
  const fields = new Set(MESSAGES[context.method.request]?.map(({ name }) => name));
  const isDestroy = fields.has("planned_state") && isNull(get(given, "planned_state"));
  const defaults: Record<string, Value> = {
    config: isDestroy ? NULL : object({}),
    prior_state: NULL,
    planned_state: NULL,
    terraform_version: string(CORE_VERSION),
    client_capabilities: object({ write_only_attributes_allowed: bool(true) }),
    ...(attemptAnything(() => context.schemas.schema("providerMeta")) && { provider_meta: NULL }),
  };
  const missing = Object.entries(defaults).filter(([name]) => fields.has(name) && !entriesOf(given).has(name));
  const request = mapFields(context, "request", withMembers(given, Object.fromEntries(missing)), (value, place) => {
    if (!holdsValue(place.field) || (isNull(value) && !value.type)) return value;
    const { type, block } = slotOf(place.context, place.field.name, place.index);
    try {
      return conform(block && place.field.name === "config" ? completeBlock(block, value) : value, type, {
        fill: true,
      });
    } catch (error) {
      throw error instanceof ValueError ? new ValueError([...place.path, ...error.path], error.reason) : error;
    }
  });
  const block = subjectBlock(context);
  if (!block || !fields.has("proposed_new_state") || entriesOf(given).has("proposed_new_state")) return request;
  return withMembers(request, {
    proposed_new_state: proposedNewState(block, get(request, "prior_state"), get(request, "config")),
  });
}
