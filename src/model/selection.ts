import { unique } from "../collections.js";
import { TfwireError } from "../errors.js";
import { type Story, storyName } from "./findings.js";
import type { Recording } from "./recording.js";
import type { Call, Session } from "./records.js";

/** The sessions of the latest run or, if the latest session had no run, that session. */
export function latestSessions(sessions: readonly Session[]): number[] {
  const last = sessions.at(-1);
  return sessions
    .filter((session) => session === last || (session.run !== null && session.run === last?.run))
    .map(({ id }) => id);
}

/** The sessions that `--session` names: an id, a list, a range or `all`. */
export function selectSessions(recording: Recording, selector: string | undefined): number[] {
  const sessions = recording.sessions();
  const ids = sessions.map(({ id }) => id);
  if (selector === "all" || (selector === undefined && recording.kind === "fixture")) return ids;
  if (selector === undefined) return latestSessions(sessions);

  const chosen = selector.split(",").flatMap((term) => {
    const [, from, to = from] = /^\s*(\d+)(?:(?:-|\.\.)(\d+))?\s*$/.exec(term) ?? [];
    if (!from)
      throw new TfwireError(
        `${JSON.stringify(term)} does not name sessions`,
        "Give an id, a list (1,3), a range (2-4) or all.",
      );
    const found = ids.filter((id) => id >= Number(from) && id <= Number(to));
    if (found.length === 0)
      throw new TfwireError(`there is no session ${term.trim()}`, "`tfwire sessions` lists them.");
    return found;
  });
  return unique(chosen).sort((a, b) => a - b);
}

export function requireCall(recording: Recording, id: string | number): Call {
  const call = /^\d+$/.test(String(id)) ? recording.call(Number(id)) : undefined;
  if (!call) throw new TfwireError(`there is no call ${id}`, "`tfwire calls --session all` lists them.");
  return call;
}

/** Whether `name` is this address, or the resource or module that holds it. */
function addressMatches(address: string, name: string): boolean {
  return address.startsWith(name) && (address.length === name.length || ".[".includes(address.charAt(name.length)));
}

/** The stories of an instance, of a resource or module's instances, or of a type. */
export function requireStories(recording: Recording, name: string): Story[] {
  const stories = recording.stories();
  const found = stories.filter(
    (story) =>
      story.typeName === name ||
      [storyName(story), ...story.candidates].some((address) => addressMatches(address, name)),
  );
  if (found.length > 0) return found;
  // A resource that was moved had another address in its earlier calls.
  const moved = new Set(
    [...recording.calls()].filter(({ address }) => address && addressMatches(address, name)).map(({ story }) => story),
  );
  if (moved.size > 0) return stories.filter(({ id }) => moved.has(id));
  const sameType = stories.filter((story) => name.includes(story.typeName)).map(storyName);
  throw new TfwireError(
    `no recorded resource is called ${name}`,
    sameType.length > 0
      ? `Of that type there are: ${sameType.slice(0, 8).join(", ")}. Addresses come from state and plans: see --state and --plan.`
      : "`tfwire resources --session all` lists them.",
  );
}
