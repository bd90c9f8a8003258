/** Decides which recorded session a command plays, and whether it starts from that session's state. It does no I/O. */
import { commandKey, isTestSession } from "../fixture/commands.js";
import type { FixtureSession } from "../fixture/read.js";
import { parseCoreCommand } from "../model/command-line.js";
import { appliesSavedPlan } from "../model/saved-plans.js";
import { needsStartState } from "../store/start-state.js";

/** How far the commands before this one got, in the list of the directory's sessions. */
export interface Position {
  /** The index of the first session that has not been played. */
  readonly next: number;
  /** Whether the state was made from the start state of that session. */
  readonly isSeeded: boolean;
  /** Whether a call was unmatched or changed, so that the state may be none that was recorded. */
  readonly hasStrayed: boolean;
}

export const START: Position = { next: 0, isSeeded: false, hasStrayed: false };

export interface Situation {
  readonly command: readonly string[];
  /** Those that ran in this directory and have a state. */
  readonly sessions: readonly FixtureSession[];
  /** Undefined if no command has been replayed here from this fixture. */
  readonly position: Position | undefined;
  /** Whether earlier commands have left a state to go on from. */
  readonly hasState: boolean;
}

export interface Choice {
  /** The index of the session that had the same command, if there is one. */
  readonly played: number | undefined;
  /** The index of the session whose start the replay goes to. Undefined if it goes on from where it is. */
  readonly restartAt: number | undefined;
}

export function statefulSessions(sessions: readonly FixtureSession[]): FixtureSession[] {
  return sessions.filter((session) => !isTestSession(session));
}

function indexesWhere(sessions: readonly FixtureSession[], test: (session: FixtureSession) => boolean): number[] {
  return sessions.flatMap((session, index) => (test(session) ? [index] : []));
}

/** A command that was not recorded as it is can still be made of recorded calls, as a plan is of those of an apply. */
function chooseForOtherCommand({ command, sessions, position, hasState }: Situation): Choice {
  const isNewFixture = position === undefined && needsStartState({ command });
  if (hasState && !isNewFixture) return { played: undefined, restartAt: undefined };
  const { subcommand } = parseCoreCommand(command);
  const isAlike = (session: FixtureSession): boolean =>
    session.startState !== undefined && parseCoreCommand(session.command).subcommand === subcommand;
  const [first = 0] = indexesWhere(sessions, isAlike);
  return { played: undefined, restartAt: first };
}

export function chooseSession(situation: Situation): Choice {
  const { command, sessions, position, hasState } = situation;
  const { next, isSeeded, hasStrayed } = (hasState && position) || START;
  const key = commandKey(command);
  const isSame = (session: FixtureSession): boolean => commandKey(session.command) === key;
  if (appliesSavedPlan({ command })) {
    const all = indexesWhere(sessions, isSame);
    return { played: all.find((index) => index >= (position?.next ?? 0)) ?? all[0], restartAt: undefined };
  }

  const same = indexesWhere(sessions, (session) => session.startState !== undefined && isSame(session));
  const canGoOn = hasState && position !== undefined && !hasStrayed;
  // A plan changes nothing, so the last one can be made again from the same state.
  const repeatsPlan =
    parseCoreCommand(command).subcommand === "plan" && same.includes(next - 1) && !same.includes(next);
  if (canGoOn && repeatsPlan) return { played: next - 1, restartAt: undefined };

  const played = same.find((index) => index >= next) ?? same[0];
  if (played === undefined) return chooseForOtherCommand(situation);
  const hasItsState = played === next && (isSeeded || sessions[played]?.startState?.leftBy !== null);
  return { played, restartAt: canGoOn && hasItsState ? undefined : played };
}

/** Where a command has got to. `applied` is the index of the last session whose recorded applies have all been used. */
export function positionAfter(
  before: Position | undefined,
  choice: Choice,
  applied: number,
  hasStrayed: boolean,
): Position {
  const { played, restartAt } = choice;
  const start = restartAt === undefined ? (before ?? START) : { ...START, next: restartAt, isSeeded: true };
  if (hasStrayed) return { ...start, next: played ?? start.next, hasStrayed: true };
  const next = Math.max(start.next, (played ?? -1) + 1, applied + 1);
  return { ...start, next, isSeeded: start.isSeeded && next === start.next };
}
