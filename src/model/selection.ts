/** Finding the sessions, calls and stories that the user names on the command line. */

import { unique } from "../collections.js";
import { TfwireError } from "../errors.js";
import { didYouMean } from "../values/suggestion.js";
import { parseAddress } from "./address.js";
import { numberedName, type Story, storyName } from "./findings.js";
import type { Recording } from "./recording.js";
import type { Call, Session } from "./records.js";
import { testRunsOf } from "./session-rows.js";
import { bestAddress } from "./subject.js";
import { isWithinTest } from "./tests.js";

/** The sessions of the latest run or, if the latest session had no run, that session. */
export function latestSessions(sessions: readonly Session[]): number[] {
  const last = sessions.at(-1);
  return sessions
    .filter((session) => session === last || (session.run !== null && session.run === last?.run))
    .map(({ id }) => id);
}

/**
 * The sessions that `--session` names: an id, a list, a range or `all`. The default is the latest run, or all of a
 * fixture.
 */
export function selectSessions(recording: Recording, selector: string | undefined): number[] {
  const sessions = recording.sessions();
  const ids = sessions.map(({ id }) => id);
  if (selector === "all" || (selector === undefined && recording.kind === "fixture")) return ids;
  if (selector === undefined) return latestSessions(sessions);

  const chosen = selector.split(",").flatMap((range) => sessionsInRange(ids, range));
  return unique(chosen).sort((a, b) => a - b);
}

/** The ids that one item of a `--session` list names: `3`, `2-4` or `2..4`. */
function sessionsInRange(ids: readonly number[], range: string): number[] {
  const [, first, last = first] = /^(\d+)(?:(?:-|\.\.)(\d+))?$/.exec(range.trim()) ?? [];
  if (!first) {
    throw new TfwireError(
      `${JSON.stringify(range)} does not name sessions`,
      "Give an id, a list (1,3), a range (2-4) or all.",
    );
  }
  const found = ids.filter((id) => id >= Number(first) && id <= Number(last));
  if (found.length === 0) throw new TfwireError(`there is no session ${range.trim()}`, "`tfwire sessions` lists them.");
  return found;
}

/** The sessions with a call in the test or step that `--test` names. Throws if there are none. */
export function sessionsOfTest(recording: Recording, ids: readonly number[], wanted: string): number[] {
  const isOfTest = (session: Session): boolean =>
    isWithinTest(session.test, wanted) || testRunsOf(recording, session).some(({ test }) => isWithinTest(test, wanted));
  const found = recording.sessions().filter((session) => ids.includes(session.id) && isOfTest(session));
  if (found.length > 0) return found.map(({ id }) => id);
  throw new TfwireError(`the chosen sessions have no test ${wanted}`, "`tfwire sessions` lists the tests.");
}

/** The call with this id. Throws if there is none. */
export function requireCall(recording: Recording, id: string | number): Call {
  const call = /^\d+$/.test(String(id)) ? recording.call(Number(id)) : undefined;
  if (!call) throw new TfwireError(`there is no call ${id}`, "`tfwire calls --session all` lists them.");
  return call;
}

/** Whether `name` is this address, or the resource or module that holds it. */
function addressMatches(address: string, name: string): boolean {
  return address === name || address.startsWith(`${name}.`) || address.startsWith(`${name}[`);
}

/** The names that select an address: those of the modules and the resource that hold it, and then the address itself. */
export function namesInAddress(address: string): string[] {
  const starts = [...address.matchAll(/[.[]/g)].map(({ index }) => address.slice(0, index));
  // A module call has the form of a resource's address once a resource is put after it.
  const holders = starts.filter((start) => parseAddress(start) ?? parseAddress(`${start}.type.name`));
  return [...holders, address];
}

/** Asks about the address, module or type that is nearest to `name`. If none is close, the type in `name` may be. */
export function suggestResource(stories: readonly Story[], name: string): string | undefined {
  const types = stories.map(({ typeName }) => typeName);
  const addresses = stories.flatMap((story) => namesInAddress(bestAddress(story) ?? story.typeName));
  const typeName = parseAddress(name)?.typeName;
  const hasUnknownType = typeName !== undefined && !types.includes(typeName);
  return didYouMean(name, [...types, ...addresses]) ?? (hasUnknownType ? didYouMean(typeName, types) : undefined);
}

const MAX_SUGGESTIONS = 8;

function storyMatches(story: Story, name: string): boolean {
  const addresses = [story.address ?? numberedName(story), story.likelyAddress ?? "", ...story.candidates];
  return story.typeName === name || addresses.some((address) => addressMatches(address, name));
}

/** The stories of an instance, of a resource's or module's instances, or of a type. Throws if there are none. */
export function requireStories(recording: Recording, givenName: string): Story[] {
  // A likely address can be given as it is shown.
  const name = givenName.replace(/\?$/, "");
  const containing = name.replace(/^(?:data\.|ephemeral\.)?([^#"]*)#\d+$/, "$1");
  const found = recording.stories({ containing }).filter((story) => storyMatches(story, name));
  if (found.length > 0) return found;

  const stories = recording.stories();
  // A resource that was moved had another address in its earlier calls.
  const callsAtAddress = [...recording.calls()].filter((call) => addressMatches(bestAddress(call) ?? "", name));
  const movedStoryIds = new Set(callsAtAddress.map(({ story }) => story));
  if (movedStoryIds.size > 0) return stories.filter(({ id }) => movedStoryIds.has(id));

  const ofSameType = stories.filter((story) => name.includes(story.typeName));
  const suggestions = ofSameType.slice(0, MAX_SUGGESTIONS).map(storyName);
  const hint =
    suggestions.length > 0
      ? `Of that type there are: ${suggestions.join(", ")}. --state and --plan can give more addresses.`
      : "`tfwire resources --session all` lists them.";
  const meant = suggestResource(stories, name);
  throw new TfwireError(`no recorded resource is called ${name}`, meant ? `${meant}\n${hint}` : hint);
}
