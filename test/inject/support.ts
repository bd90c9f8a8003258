import { Injector } from "../../src/inject/injector.js";
import { decodeMessage } from "../../src/protocol/decode.js";
import { encodeMessage } from "../../src/protocol/encode.js";
import { contextOf, plainOf, valueFrom } from "../support/calls.js";
import { SCHEMA, thing } from "../support/scripted.js";

const TYPE = { type_name: "scripted_thing" };

// Calls of the scripted provider, each as its method, its request and the provider's response.

export const plan = (config = {}, prior = null) => [
  "PlanResourceChange",
  { ...TYPE, prior_state: prior && thing(prior), config: thing(config) },
  { planned_state: thing(config) },
];
export const apply = (prior, planned) => [
  "ApplyResourceChange",
  { ...TYPE, prior_state: prior && thing(prior), planned_state: planned && thing(planned) },
  { new_state: planned && thing({ ...planned, id: "made" }) },
];
export const read = (state = {}) => [
  "ReadResource",
  { ...TYPE, current_state: thing(state) },
  { new_state: thing(state) },
];

export const loaded = (options) =>
  Injector.load({ rules: [], addons: [], breaks: [], protectsState: false, ...options });

/** Does what the interceptor does with the injector's hooks, for one launch. */
export function launchOf(injector) {
  const addon = injector.addon({});
  const launch = { provider: "example.test/tfwire/scripted" };
  const schemaContext = contextOf("GetProviderSchema");
  addon.answerFetched(launch, schemaContext.method, encodeMessage(schemaContext, "response", valueFrom(SCHEMA)));

  /** Returns what the provider got, what core got, and the notes. `provide` can keep the provider busy. */
  return async (
    [method, request, response],
    { released = new AbortController().signal, provide = async () => {} } = {},
  ) => {
    const context = contextOf(method);
    const notes = [];
    const held = {
      call: { launch, method: context.method, startedAt: 0 },
      request: encodeMessage(context, "request", valueFrom(request)),
      released,
      note: ({ kind }) => notes.push(kind),
      noteWait: ({ kind }, wait) => wait.then(() => notes.push(kind)),
    };
    await addon.holdRequest(held);
    const toProvider = held.answer ? undefined : plainOf(decodeMessage(context, "request", held.request));
    if (toProvider) {
      await provide();
      held.answer = { messages: [encodeMessage(context, "response", valueFrom(response))], status: "OK" };
      await addon.holdResponse(held);
    }
    const [message] = held.answer.messages;
    const toCore = message ? plainOf(decodeMessage(context, "response", message)) : held.answer.status;
    return { toProvider, toCore, notes };
  };
}
