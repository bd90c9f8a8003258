/** Compares two calls, or two sessions resource by resource, for `tfwire diff`. */
import { groupBy } from "../collections.js";
import { type Story, storyName } from "../model/findings.js";
import type { Recording } from "../model/recording.js";
import type { Call, DecodedCall } from "../model/records.js";
import { type Change, deepDiff } from "../values/diff.js";
import { fingerprint } from "../values/equality.js";
import { list, NULL, object, string, type Value } from "../values/value.js";
import { type Episode, episodesOf } from "./episodes.js";

/** A whole call as one value. */
export function callValue({ call, request, response }: DecodedCall): Value {
  const side = (messages: readonly Value[], isStream: boolean): Value =>
    isStream ? list(messages) : (messages[0] ?? NULL);
  return object({
    method: string(call.method.name),
    status: string(call.status),
    request: side(request, call.method.requestStream),
    response: side(response, call.method.responseStream),
  });
}

/** The differences between two calls. Their paths start with `method`, `status`, `request` or `response`. */
export function compareCalls(recording: Recording, a: Call, b: Call): Change[] {
  return deepDiff(callValue(recording.decode(a)), callValue(recording.decode(b)));
}

/** What two sessions did with one resource. A side is undefined if its session did not touch the resource. */
export interface StoryComparison {
  readonly name: string;
  readonly typeName: string;
  readonly before: Episode | undefined;
  readonly after: Episode | undefined;
  /** Paths start with `action`, or with the name of a column of the story table. */
  readonly changes: readonly Change[];
}

/** A resource, with its last episode in one session. */
interface Resource {
  readonly story: Story;
  readonly episode: Episode;
}

/** The ways to recognise a resource in another session, most reliable first. */
const PAIRING_KEYS: readonly ((resource: Resource) => unknown)[] = [
  ({ story }) => story.id,
  // A resource with no address is its own key, so it matches no other.
  (resource) => resource.story.address ?? resource,
  ({ story, episode }) => `${story.typeName} ${fingerprint(episode.values.config ?? NULL)}`,
];

/** The resources that differ between two sessions. They are paired by story, then by address, then by configuration. */
export function compareSessions(recording: Recording, a: number, b: number): StoryComparison[] {
  const unpairedBefore = new Set(resourcesIn(recording, a));
  const unpairedAfter = new Set(resourcesIn(recording, b));
  const comparisons: StoryComparison[] = [];

  for (const keyOf of PAIRING_KEYS) {
    const candidates = groupBy(unpairedAfter, keyOf);
    for (const before of unpairedBefore) {
      const after = candidates.get(keyOf(before))?.shift();
      if (!after) continue;
      unpairedBefore.delete(before);
      unpairedAfter.delete(after);
      const comparison = compareEpisodes(after.story, before.episode, after.episode);
      if (comparison.changes.length > 0) comparisons.push(comparison);
    }
  }
  for (const { story, episode } of unpairedBefore) comparisons.push(compareEpisodes(story, episode, undefined));
  for (const { story, episode } of unpairedAfter) comparisons.push(compareEpisodes(story, undefined, episode));
  return comparisons;
}

function resourcesIn(recording: Recording, session: number): Resource[] {
  const stories = recording.stories().filter(({ sessions }) => sessions.includes(session));
  return stories.flatMap((story) => {
    const episode = episodesOf(recording, story).findLast(({ calls }) =>
      calls.some((call) => call.session === session),
    );
    return episode ? [{ story, episode }] : [];
  });
}

function compareEpisodes(story: Story, before: Episode | undefined, after: Episode | undefined): StoryComparison {
  const changes = before && after ? deepDiff(sharedValues(before, after), sharedValues(after, before)) : [];
  return { name: storyName(story), typeName: story.typeName, before, after, changes };
}

/**
 * The action of an episode, and the columns that `other` has too. If only one session got as far as the apply, that is
 * not a difference in what the provider did.
 */
function sharedValues(episode: Episode, other: Episode): Value {
  const shared = Object.entries(episode.values).filter(([column]) => column in other.values);
  return object({ action: episode.action ? string(episode.action) : NULL, ...Object.fromEntries(shared) });
}
