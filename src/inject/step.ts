/** What a call does for its resource, as far as the call alone shows it. */
import type { StoryStep } from "../model/findings.js";
import { ApplyResourceChangeRequest } from "../protocol/messages.generated.js";
import type { Method } from "../protocol/methods.js";
import { isNull, type Value } from "../values/value.js";

const STEPS_BY_METHOD: Readonly<Partial<Record<Method["kind"], readonly StoryStep[]>>> = {
  ValidateResourceConfig: ["validate"],
  ValidateDataResourceConfig: ["validate"],
  ValidateEphemeralResourceConfig: ["validate"],
  UpgradeResourceState: ["upgrade"],
  ImportResourceState: ["import"],
  MoveResourceState: ["move"],
  ReadResource: ["read"],
  ReadDataSource: ["read"],
  PlanResourceChange: ["plan"],
  ApplyResourceChange: ["create", "update", "delete"],
  OpenEphemeralResource: ["open"],
  RenewEphemeralResource: ["renew"],
  CloseEphemeralResource: ["close"],
};

/** Every step that `stepInFlight` can give a call of this method. */
export function possibleSteps({ kind }: Method): readonly (StoryStep | null)[] {
  return STEPS_BY_METHOD[kind] ?? [null];
}

/** `request` is called only for an apply. */
export function stepInFlight(method: Method, request: () => Value): StoryStep | null {
  if (method.kind !== "ApplyResourceChange") return possibleSteps(method)[0] ?? null;
  const { prior_state, planned_state } = new ApplyResourceChangeRequest(request());
  if (isNull(planned_state)) return "delete";
  return isNull(prior_state) ? "create" : "update";
}
