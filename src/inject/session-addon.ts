/** The proxy's addon that decodes held calls for the injector, and sees to it that no change loses a real object. */
import type { Side } from "../protocol/slots.js";
import { type Addon, CORE_INTERRUPTED, type HeldCall, type LiveLaunch } from "../proxy/addon.js";
import { CRASH_ANSWER, EditableCall } from "./editable-call.js";
import { EditedPlans } from "./edited-plans.js";
import { LiveSchemas } from "./live-schemas.js";

/** `change` gets each call at its request and at its response. With `protectsState`, the state must stay true. */
export function sessionAddon(change: (side: Side, call: EditableCall) => Promise<void>, protectsState: boolean): Addon {
  const schemas = new LiveSchemas();
  const editedPlans = new EditedPlans();
  const calls = new WeakMap<HeldCall, EditableCall>();
  const crashedLaunches = new WeakSet<LiveLaunch>();

  const failIfCrashed = (held: HeldCall): void => {
    if (held.answer || !crashedLaunches.has(held.call.launch)) return;
    held.answer = CRASH_ANSWER;
    held.note({ kind: "crash", description: "no answer, after a crash in another call" });
  };

  /** Fails a call that the provider must not get after all. */
  const checkBeforeSending = (call: EditableCall): void => {
    const { held } = call;
    // The crash may have come while this call was waiting.
    failIfCrashed(held);
    if (held.answer) return;
    // The provider has had core's Stop by now, and so would carry out this call to its end.
    if (held.released.reason === CORE_INTERRUPTED) call.fail("Interrupted while tfwire held the call");
    else if (protectsState && editedPlans.isCarriedOutBy(call)) call.fail("Updating from an edited plan needs --force");
  };

  const hold = async (side: Side, call: EditableCall): Promise<void> => {
    call.heldSide = side;
    await change(side, call);
    if (call.hasCrashed) crashedLaunches.add(call.held.call.launch);
    if (side === "request") checkBeforeSending(call);
    else editedPlans.note(call);
    call.heldSide = undefined;
  };

  return {
    messageSent: ({ launch, method }, { side, compressed, data }) => {
      if (side === "response" && data && !compressed) schemas.add(launch.provider, method, data);
    },
    answerFetched: (launch, method, message) => schemas.add(launch.provider, method, message),
    holdRequest: async (held) => {
      failIfCrashed(held);
      if (held.answer) return;
      const call = new EditableCall(held, schemas.of(held.call.launch.provider), protectsState);
      calls.set(held, call);
      await hold("request", call);
    },
    holdResponse: async (held) => {
      const call = calls.get(held);
      if (call) await hold("response", call);
    },
  };
}
