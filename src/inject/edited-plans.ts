import { AnyRequest } from "../protocol/messages.generated.js";
import { fingerprint } from "../values/equality.js";
import type { EditableCall } from "./editable-call.js";

function keyOf({ provider, typeName, originalRequest }: EditableCall): string {
  return `${provider} ${typeName} ${fingerprint(new AnyRequest(originalRequest).prior_state)}`;
}

/**
 * The objects whose plan has been edited in one session. Core sends the plan on in its apply, and a provider that updates
 * an object often returns the planned values as they are. An edited `id` would then be stored, and the object lost.
 */
export class EditedPlans {
  private readonly keys = new Set<string>();

  /** Call this for each call that goes on, when no more can be changed in it. */
  note(call: EditableCall): void {
    if (call.method === "PlanResourceChange" && call.isEdited) this.keys.add(keyOf(call));
  }

  /** Whether a call is the update of such an object. */
  isCarriedOutBy(call: EditableCall): boolean {
    return this.keys.size > 0 && call.step === "update" && this.keys.has(keyOf(call));
  }
}
