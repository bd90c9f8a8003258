/**
 * Divides a recording into groups of sessions that can be linked and checked without the others. A new session then
 * costs only the work for its own group.
 *
 * A group is normally the sessions of one directory and workspace. Two things join workspaces into one group:
 * - a plan file that both have, because a plan can be saved in one directory and applied in another;
 * - the files given with `--state` and `--plan`, because those are matched against the objects of every workspace.
 */
import { groupBy } from "../../collections.js";
import type { Instance, Session, Snapshot } from "../../model/records.js";
import { fingerprint } from "../../values/equality.js";
import type { CallEntry } from "../sources.js";
import { workspaceKey } from "./histories.js";

/** Groups in the order of their first session. `matchingGivenFiles` has the sessions that `GivenFiles.match`. */
export function groupSessions(
  sessions: readonly Session[],
  snapshots: readonly Snapshot[],
  matchingGivenFiles: ReadonlySet<number>,
): Session[][] {
  const workspaceOf = new Map<number | null, string>(sessions.map((session) => [session.id, workspaceKey(session)]));
  // For each workspace that has been joined to another, that other one.
  const joinedTo = new Map<string, string>();
  const representativeOf = (workspace: string): string => {
    let representative = workspace;
    for (let next = joinedTo.get(workspace); next !== undefined; next = joinedTo.get(next)) representative = next;
    return representative;
  };
  const join = (sessionIds: readonly (number | null)[]): void => {
    const workspaces = sessionIds.flatMap((id) => workspaceOf.get(id) ?? []);
    const [first, ...others] = new Set(workspaces.map(representativeOf));
    if (first === undefined) return;
    for (const other of others) joinedTo.set(other, first);
  };

  const planFiles = snapshots.filter(({ kind }) => kind === "plan");
  for (const copies of groupBy(planFiles, ({ digest }) => digest).values()) join(copies.map(({ session }) => session));
  join([...matchingGivenFiles]);
  return [...groupBy(sessions, (session) => representativeOf(workspaceKey(session))).values()];
}

function stateOf({ typeName, attributes }: Instance): string {
  return `${typeName} ${fingerprint(attributes)}`;
}

/** The files that were given with `--state` or `--plan`. */
export class GivenFiles {
  private readonly states: ReadonlySet<string>;

  constructor(files: readonly Snapshot[]) {
    this.states = new Set(files.flatMap((file) => file.instances().map(stateOf)));
  }

  /**
   * Whether a session's calls or files have an object with the same type and values as one in the given files.
   * If no session of a group does, the given files make no difference to that group.
   */
  match(entries: readonly CallEntry[], snapshots: readonly Snapshot[]): boolean {
    const matchesCall = ({ typeName, facts }: CallEntry): boolean =>
      this.states.has(`${facts.sourceType ?? typeName} ${facts.from}`) ||
      this.states.has(`${typeName} ${facts.to}`) ||
      this.states.has(`${typeName} ${facts.planned}`);
    const matchesFile = (file: Snapshot): boolean =>
      file.moment === "start" && file.instances().some((instance) => this.states.has(stateOf(instance)));
    return entries.some(matchesCall) || snapshots.some(matchesFile);
  }
}
