/** Serves a call that addons may change. It waits for each whole message, and gives it to them before sending it on. */

import type { ClientHttp2Session } from "node:http2";
import type { Injection } from "../model/injection.js";
import type { WireAnswer } from "../plugin/server.js";
import { Deframer, frame } from "../protocol/framing.js";
import type { Method } from "../protocol/methods.js";
import type { Side } from "../protocol/slots.js";
import { now } from "../system/timers.js";
import type { HeldCall } from "./addon.js";
import type { Hooks } from "./hooks.js";
import type { InterceptedStream } from "./intercepted-stream.js";

/** Stop and Shutdown must always get through, and a request that is a stream may wait for answers before it ends. */
export function canBeHeld({ role, requestStream }: Method): boolean {
  return role !== "plumbing" && !requestStream;
}

/** The message of a body that has exactly one, unless that is compressed or too large to keep. */
function onlyMessage(body: Buffer): Buffer | undefined {
  const [first, second] = new Deframer().push(body);
  return second || first?.compressed ? undefined : first?.data;
}

/** Keeps the list of what was done to a call, and gives it to `onChange` whenever it changes. */
function noting(onChange: (injections: readonly Injection[]) => void): Pick<HeldCall, "note" | "noteWait"> {
  let injections: readonly Injection[] = [];
  const update = (changed: readonly Injection[]): void => {
    injections = changed;
    onChange(changed);
  };
  return {
    note: (injection) => update([...injections, injection]),
    noteWait: async (injection, wait) => {
      const since = now();
      update([...injections, injection]);
      await wait;
      update(injections.map((each) => (each === injection ? { ...each, waitedMs: now() - since } : each)));
    },
  };
}

/** Resolves when the call has ended. */
export async function serveHeld(
  stream: InterceptedStream,
  provider: ClientHttp2Session | undefined,
  hooks: Hooks,
): Promise<void> {
  const { call } = stream;
  void stream.closed.then(() => stream.release.abort());
  const body = await stream.readRequest();
  if (!body) return stream.endWithCore();
  const request = onlyMessage(body);
  if (!request) return stream.forward(provider, { body });

  const held: HeldCall = {
    call,
    request,
    answer: undefined,
    released: stream.release.signal,
    ...noting((injections) => hooks.emit("callChanged", call, injections)),
  };
  const saveProviderMessage = (side: Side, message: Uint8Array): void => {
    const data = Buffer.from(message);
    hooks.emit("providerMessageSent", call, { side, at: now(), size: data.length, compressed: false, data });
  };
  const review = async (responseBody: Buffer): Promise<WireAnswer | undefined> => {
    const response = onlyMessage(responseBody);
    if (!response) return undefined;
    const providersAnswer: WireAnswer = { messages: [response], status: "OK", statusMessage: "" };
    held.answer = providersAnswer;
    await hooks.hold("holdResponse", held);
    if (held.answer === providersAnswer) return undefined;
    saveProviderMessage("response", response);
    return held.answer;
  };

  await hooks.hold("holdRequest", held);
  if (held.answer) return stream.answer(held.answer);
  if (held.request !== request) saveProviderMessage("request", held.request);
  return stream.forward(provider, {
    body: frame(held.request),
    review: call.method.responseStream ? undefined : review,
  });
}
