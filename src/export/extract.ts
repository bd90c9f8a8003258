import { isCompatible } from "../analysis/rules/compatibility.js";
import type { Recording } from "../model/recording.js";
import type { Call, DecodedCall, Launch, Session } from "../model/records.js";
import { requireStories } from "../model/selection.js";
import { carriesSchemas } from "../protocol/methods.js";
import type { Progress } from "../store/indexer.js";
import { secretsOfValue } from "../values/template.js";
import { get, type Value } from "../values/value.js";

/** The part of a recording that is being exported. */
export interface Extract {
  readonly sessions: readonly Session[];
  readonly launches: readonly Launch[];
  readonly calls: readonly Call[];
  decode(call: Call): DecodedCall;
  /** In how many places each secret was masked, among the calls decoded so far. */
  readonly maskedPlaces: ReadonlyMap<number, number>;
}

/** One resource's story, with what core needs to get that far: its provider's set-up, and its first validation. */
function callsOfResource(recording: Recording, all: readonly Call[], resource: string): Call[] {
  const stories = new Set(requireStories(recording, resource).map(({ id }) => id));
  const own = all.filter(({ story }) => story !== null && stories.has(story));
  const [providers, launches] = [
    new Set(own.map(({ provider }) => provider)),
    new Set(own.map(({ launch }) => launch)),
  ];
  const configOf = (call: Call): Value => get(recording.decode(call).request[0], "config");
  const validated = own.filter(({ step }) => step === "validate").map((call) => ({ call, config: configOf(call) }));
  const configured = new Set(all.filter(({ method }) => method.role === "configure").map(({ launch }) => launch));
  const isOwn = new Set(own);
  return all.filter((call) => {
    if (isOwn.has(call)) return true;
    if (
      !providers.has(call.provider) ||
      call.story !== null ||
      (configured.has(call.launch) && !launches.has(call.launch))
    )
      return false;
    if (call.method.role !== "validate" || call.typeName === "") return call.typeName === "";
    return validated.some(
      (each) =>
        each.call.method === call.method &&
        each.call.typeName === call.typeName &&
        isCompatible(configOf(call), each.config),
    );
  });
}

export function extract(
  recording: Recording,
  sessionIds: readonly number[],
  resource?: string,
  onProgress?: Progress,
): Extract {
  const all = [...recording.calls({ sessions: sessionIds })];
  const calls = resource === undefined ? all : callsOfResource(recording, all, resource);
  const used = new Set(calls.map(({ launch }) => launch));
  const maskedPlaces = new Map<number, number>();
  let done = 0;
  return {
    sessions: recording.sessions().filter(({ id }) => sessionIds.includes(id)),
    launches: recording.launches(sessionIds).filter(({ id }) => resource === undefined || used.has(id)),
    calls,
    maskedPlaces,
    decode: (call) => {
      const decoded = recording.decode(call);
      const messages = carriesSchemas(call.method) ? [] : [...decoded.request, ...decoded.response];
      for (const id of messages.flatMap(secretsOfValue)) maskedPlaces.set(id, (maskedPlaces.get(id) ?? 0) + 1);
      onProgress?.(++done, calls.length);
      return decoded;
    },
  };
}
