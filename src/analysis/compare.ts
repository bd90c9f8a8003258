import { groupBy, unique } from "../collections.js";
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

export function compareCalls(recording: Recording, a: Call, b: Call): Change[] {
  return deepDiff(callValue(recording.decode(a)), callValue(recording.decode(b)));
}

/** How one resource fared in two sessions. A side is undefined if its session did not touch the resource. */
export interface StoryComparison {
  readonly name: string;
  readonly typeName: string;
  readonly before: Episode | undefined;
  readonly after: Episode | undefined;
  /** Paths start with `action`, or with the name of a column of the story table. */
  readonly changes: readonly Change[];
}

/** A stage that only one session reached, such as the apply, is not a difference in the provider. */
function sharedValues(episode: Episode, other: Episode): Value {
  const shared = Object.entries(episode.values).filter(([column]) => column in other.values);
  return object({ action: episode.action ? string(episode.action) : NULL, ...Object.fromEntries(shared) });
}

/** The resources that differ between two sessions. They pair up by story, then by address, then by configuration. */
export function compareSessions(recording: Recording, a: number, b: number): StoryComparison[] {
  type Side = { story: Story; episode: Episode };
  const sideOf = (session: number): Set<Side> =>
    new Set(
      recording
        .stories()
        .filter(({ sessions }) => sessions.includes(session))
        .flatMap((story) => {
          const episode = episodesOf(recording, story).findLast(({ calls }) =>
            calls.some((call) => call.session === session),
          );
          return episode ? [{ story, episode }] : [];
        }),
    );
  const [before, after] = [sideOf(a), sideOf(b)];
  const keys: ((side: Side) => unknown)[] = [
    ({ story }) => story.id,
    (side) => side.story.address ?? side,
    ({ story, episode }) => `${story.typeName} ${fingerprint(episode.values.config ?? NULL)}`,
  ];
  const pairs: [Side | undefined, Side | undefined][] = [];
  for (const keyOf of keys) {
    const waiting = groupBy(after, keyOf);
    for (const side of before) {
      const partner = waiting.get(keyOf(side))?.shift();
      if (partner && before.delete(side) && after.delete(partner)) pairs.push([side, partner]);
    }
  }
  for (const side of unique([...before, ...after]))
    pairs.push(before.has(side) ? [side, undefined] : [undefined, side]);

  return pairs
    .map(([first, second]): StoryComparison => {
      const { story } = (second ?? first) as Side;
      const changes =
        first && second
          ? deepDiff(sharedValues(first.episode, second.episode), sharedValues(second.episode, first.episode))
          : [];
      return {
        name: storyName(story),
        typeName: story.typeName,
        before: first?.episode,
        after: second?.episode,
        changes,
      };
    })
    .filter((each) => each.changes.length > 0 || !each.before || !each.after);
}
