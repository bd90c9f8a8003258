import { Observable } from "../observable.js";
import type { Side } from "../protocol/slots.js";
import { now } from "../system/timers.js";
import type { EditableCall } from "./editable-call.js";

/** A call that waits for the user. */
export interface StoppedCall {
  /** Counts the stops of a run, from 1. */
  readonly number: number;
  readonly call: EditableCall;
  /** When core made the call, exactly as the recording has it. */
  readonly startedAt: number;
  /** The message that waits. */
  readonly side: Side;
  readonly since: number;
  readonly canAwaitResponse: boolean;
  /** Lets the call go on. With `untilResponse`, it stops again when the provider has answered. */
  resume(options?: { untilResponse?: boolean }): void;
}

/** The calls that `--break` has stopped. The UI shows them, and lets them go. */
export class Breakpoints {
  /** In the order in which they stopped. */
  readonly stopped = new Observable<readonly StoppedCall[]>([]);
  private isOn = true;
  private stopCount = 0;
  private readonly awaitingResponse = new WeakSet<EditableCall>();

  /** Resolves when the call may go on. */
  async stop(call: EditableCall, side: Side): Promise<void> {
    const { released } = call.held;
    if (!this.isOn || released.aborted) return;
    const { method, startedAt } = call.held.call;
    const since = now();
    this.stopCount++;
    const number = this.stopCount;
    const resumed = new Promise<void>((resolve) => {
      const resume: StoppedCall["resume"] = ({ untilResponse = false } = {}) => {
        if (untilResponse) this.awaitingResponse.add(call);
        this.stopped.set(this.stopped.value.filter((each) => each.number !== number));
        resolve();
      };
      released.addEventListener("abort", () => resume(), { once: true });
      const canAwaitResponse = side === "request" && !method.responseStream;
      this.stopped.set([...this.stopped.value, { number, call, startedAt, side, since, canAwaitResponse, resume }]);
    });
    await call.held.noteWait({ kind: "hold", description: `the ${side} held at a breakpoint` }, resumed);
  }

  /** Stops a call at its response, if the user has asked for that at its request. */
  async stopIfAwaited(call: EditableCall): Promise<void> {
    if (this.awaitingResponse.has(call)) await this.stop(call, "response");
  }

  /** Lets every call go, and stops no more. */
  turnOff(): void {
    this.isOn = false;
    for (const each of this.stopped.value) each.resume();
  }
}
