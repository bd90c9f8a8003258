import { setTimeout as sleep } from "node:timers/promises";
import { TfwireError } from "../errors.js";
import type { StoryStep } from "../model/findings.js";
import { type DecodedCall, unrecordedCall } from "../model/records.js";
import type { WireAnswer } from "../plugin/server.js";
import { decodeMessage, peekTypeName } from "../protocol/decode.js";
import type { MethodName } from "../protocol/descriptors.generated.js";
import { errorResponse } from "../protocol/diagnostics.js";
import { encodeMessage } from "../protocol/encode.js";
import type { Method } from "../protocol/methods.js";
import type { ProviderSchema } from "../protocol/schema.js";
import type { CallContext, Side } from "../protocol/slots.js";
import type { HeldCall } from "../proxy/addon.js";
import { formatDuration } from "../render/units.js";
import { MAX_DELAY_MS } from "../system/timers.js";
import { formatPath } from "../values/path.js";
import { type Plain, toValue } from "../values/plain.js";
import { replaceAt } from "../values/replace-at.js";
import {
  entriesOf,
  get,
  itemsOf,
  list,
  NULL,
  type Value,
  valueAt,
  withMembers,
  withSetsAsLists,
} from "../values/value.js";
import type { CallInFlight } from "./addon-api.js";
import { parseMessagePath } from "./message-path.js";
import { withNearestAttribute } from "./nearest-attribute.js";
import { decidesState, needsForce } from "./real-state.js";
import { stepInFlight } from "./step.js";

/** What core makes of a provider that has died: it reports that the plugin did not respond. */
export const CRASH_ANSWER: WireAnswer = {
  messages: [],
  status: "UNAVAILABLE",
  statusMessage: "tfwire injected a crash",
};

/** The methods that tell core whether an object exists, in `new_state`. */
export function canVanish({ kind }: Method): boolean {
  return kind === "ReadResource" || kind === "ApplyResourceChange";
}

/** A held call with its values decoded. Each change is checked, encoded at once, and noted in the recording. */
export class EditableCall implements CallInFlight {
  /** The message that is waiting, and so can be changed. It is undefined while the call is on its way. */
  heldSide: Side | undefined;
  hasCrashed = false;
  /** Whether `set` has changed a value in it. */
  isEdited = false;
  readonly context: CallContext;
  private readonly requestOfCore: Uint8Array;
  private readonly decodedMessages = new WeakMap<Uint8Array, Value>();

  /** If `protectsState` is set, it refuses what would make the state differ from reality. */
  constructor(
    readonly held: HeldCall,
    schemas: ProviderSchema,
    private readonly protectsState: boolean,
  ) {
    const { method } = held.call;
    this.requestOfCore = held.request;
    this.context = { method, schemas, typeName: peekTypeName(method, held.request) };
  }

  get provider(): string {
    return this.held.call.launch.provider;
  }

  get method(): MethodName {
    // A method that tfwire does not know counts as a stream, and is never held.
    return this.context.method.kind as MethodName;
  }

  get typeName(): string {
    return this.context.typeName;
  }

  get step(): StoryStep | null {
    return stepInFlight(this.context.method, () => this.request);
  }

  get request(): Value {
    return this.decode("request", this.held.request);
  }

  /** The request as core sent it. */
  get originalRequest(): Value {
    return this.decode("request", this.requestOfCore);
  }

  get response(): Value | undefined {
    const [message] = this.held.answer?.messages ?? [];
    return message && this.decode("response", message);
  }

  /** The call as it now stands, in the form of a recorded one. */
  get decoded(): DecodedCall {
    const { context, request, response } = this;
    const call = { ...unrecordedCall(this.provider, context), step: this.step };
    return { call, context, request: [request], response: response ? [response] : [] };
  }

  get(path: string): Value | undefined {
    const { side, steps } = parseMessagePath(path);
    const message = this[side];
    const isInSet = message !== undefined && valueAt(message, steps) === undefined;
    return valueAt(isInSet ? withSetsAsLists(message) : message, steps);
  }

  set(path: string, value: Plain): void {
    const { side, steps } = parseMessagePath(path);
    const message = this.requireEditable(side);
    // Encoding checks the message against the schema, so one that does not fit is never kept.
    const edited = withNearestAttribute(message, () =>
      encodeMessage(this.context, side, replaceAt(message, steps, toValue(value))),
    );
    // To set a value to what it is changes nothing, and so must take no blame away from the provider.
    if (Buffer.compare(edited, encodeMessage(this.context, side, message)) === 0) return;
    this.replace(side, edited);
    this.isEdited = true;
    const place = side + formatPath(steps);
    this.held.note({ kind: "set", description: `set ${place}`, path: place });
  }

  /** The message of `side`. It throws if `set` cannot change that. */
  requireEditable(side: Side): Value {
    const message = this.requireHeld(side);
    if (this.protectsState && decidesState(this.context.method)) throw needsForce(`editing ${this.method}`);
    return message;
  }

  fail(summary = "Injected error"): void {
    const side = this.heldSide ?? "request";
    const message = this.requireHeld(side);
    // Core stores the result of a failed create or update. After any other failed change it assumes that nothing happened.
    const hidesResult = side === "response" && this.isChange && this.step !== "create" && this.step !== "update";
    if (this.protectsState && hidesResult) throw needsForce(`an error after the provider has done ${this.method}`);
    const origin =
      side === "request"
        ? "tfwire injected this error. The provider did not get the call."
        : "tfwire added this error to the provider's answer.";
    const error = errorResponse(this.context.method, summary, origin);
    if (!error) this.held.answer = { messages: [], status: "UNKNOWN", statusMessage: `${summary}: ${origin}` };
    else this.respond(side === "request" ? error : withError(message, error));
    const when = side === "request" ? "in the provider's place" : "beside the provider's answer";
    this.held.note({ kind: "error", description: `an error ${when}` });
  }

  crash(): void {
    this.requireHeld(this.heldSide ?? "request");
    const losesResult = this.heldSide === "response" && this.isChange;
    if (this.protectsState && losesResult) throw needsForce(`a crash after the provider has done ${this.method}`);
    this.held.answer = CRASH_ANSWER;
    this.hasCrashed = true;
    this.held.note({ kind: "crash", description: "a crash" });
  }

  vanish(): void {
    if (!canVanish(this.context.method)) throw new TfwireError(`${this.method} returns no object that could vanish`);
    const response = this.requireHeld("response");
    if (this.protectsState) throw needsForce("an object that vanishes");
    this.respond(withMembers(response, { new_state: NULL, new_identity: undefined }));
    this.held.note({ kind: "vanish", description: "the object made to vanish" });
  }

  async delay(milliseconds: number): Promise<void> {
    this.requireHeld(this.heldSide ?? "request");
    if (!(milliseconds >= 0 && milliseconds <= MAX_DELAY_MS)) {
      throw new TfwireError(`a delay must be from 0 to ${MAX_DELAY_MS} milliseconds, and not ${milliseconds}`);
    }
    // A release is the only thing that makes the timer reject, and it only ends the wait.
    const slept = Promise.allSettled([sleep(milliseconds, undefined, { signal: this.held.released })]);
    await this.held.noteWait({ kind: "delay", description: `a delay of ${formatDuration(milliseconds)}` }, slept);
  }

  private get isChange(): boolean {
    return this.context.method.role === "change";
  }

  private decode(side: Side, data: Uint8Array): Value {
    const message = this.decodedMessages.get(data) ?? decodeMessage(this.context, side, data);
    this.decodedMessages.set(data, message);
    return message;
  }

  /** The message of `side`. It throws if that is not the one that waits. */
  private requireHeld(side: Side): Value {
    const message = this[side];
    const isAnsweredInRequestHook = this.heldSide === "request" && this.held.answer !== undefined;
    if (this.heldSide === undefined) throw new TfwireError("the call has gone on", "Have the hook await its work.");
    if (isAnsweredInRequestHook || this.hasCrashed) throw new TfwireError("the call has been failed already");
    if (this.heldSide === side && message) return message;
    throw new TfwireError(side === "request" ? "the provider has the request already" : "there is no response yet");
  }

  private respond(response: Value): void {
    this.replace("response", encodeMessage(this.context, "response", response));
  }

  private replace(side: Side, data: Uint8Array): void {
    if (side === "request") this.held.request = data;
    else this.held.answer = { messages: [data], status: "OK", statusMessage: "" };
  }
}

/** A response with the fields of `error` added. The provider's own diagnostics are kept. */
function withError(response: Value, error: Value): Value {
  const members = [...entriesOf(error)].map(([name, added]): [string, Value] => [
    name,
    added.kind === "list" ? list([...itemsOf(get(response, name)), ...added.items]) : added,
  ]);
  return withMembers(response, Object.fromEntries(members));
}
