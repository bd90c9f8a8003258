/**
 * A state that replay has supplied has a stand-in where the configuration has the live secret. If an answer took the
 * configuration's value there, core would see a change that the recording did not have.
 */
import type { Method } from "../protocol/methods.js";
import { same } from "../values/equality.js";
import { secretsOfValue } from "../values/template.js";
import { entriesOf, get, isWhollyKnown, type Value, withMembers } from "../values/value.js";
import type { Candidate } from "./call-index.js";

/** For each method: the field of the request whose attributes the field of the response may keep. */
const KEPT_FIELDS: Partial<Record<Method["kind"], readonly [request: string, response: string]>> = {
  PlanResourceChange: ["prior_state", "planned_state"],
  ApplyResourceChange: ["planned_state", "new_state"],
};

/** Where the recorded answer kept an attribute with a secret as it was, the live answer keeps the live attribute. */
export function withKeptSecrets(recorded: Candidate, liveRequest: Value, response: readonly Value[]): readonly Value[] {
  const [requestField, responseField] = KEPT_FIELDS[recorded.call.method.kind] ?? [];
  const [message] = response;
  if (!requestField || !responseField || !message) return response;
  const recordedResult = get(recorded.response[0], responseField);
  const kept = [...entriesOf(get(recorded.request, requestField))]
    .filter(([name, value]) => secretsOfValue(value).length > 0 && same(value, get(recordedResult, name)))
    .map(([name]) => [name, get(liveRequest, requestField, name)] as const)
    .filter(([, value]) => isWhollyKnown(value));
  if (kept.length === 0) return response;
  return [
    withMembers(message, { [responseField]: withMembers(get(message, responseField), Object.fromEntries(kept)) }),
  ];
}
