/** Where the time of some sessions went, for `tfwire stats`. */
import { groupBy, sum } from "../collections.js";
import type { Recording } from "../model/recording.js";
import { type Call, durationOf, type Session } from "../model/records.js";
import { type Interval, type PromptTimes, promptTimesOf } from "./prompts.js";

/** The durations of the calls, or of the launches, that share a name. */
export interface TimeGroup {
  readonly name: string;
  readonly calls: number;
  readonly totalMs: number;
  readonly medianMs: number;
  readonly maxMs: number;
}

export interface Timing {
  /** The time from the start to the end of each session, added up. */
  readonly wallMs: number;
  /** The time in which no provider was starting or answering. Terraform was working, or waiting at a prompt. */
  readonly idleMs: number;
  /** The parts of the idle time in which core was probably at a prompt. */
  readonly prompts: PromptTimes;
  /** The rest of the idle time. */
  readonly coreMs: number;
  readonly calls: number;
  readonly peakConcurrency: number;
  readonly byMethod: readonly TimeGroup[];
  readonly byType: readonly TimeGroup[];
  readonly byResource: readonly TimeGroup[];
  /** The time from a provider's start to its handshake, by provider. */
  readonly launches: readonly TimeGroup[];
  /** Slowest first. */
  readonly slowest: readonly Call[];
}

/** Groups intervals by name, with the longest total first. Those with no name are left out. */
function groupsOf<T extends Interval>(items: readonly T[], nameOf: (item: T) => string | null): TimeGroup[] {
  const groups: TimeGroup[] = [];
  for (const [name, members] of groupBy(items, nameOf)) {
    if (!name) continue;
    const durationsMs = members.map((member) => durationOf(member) ?? 0).sort((a, b) => a - b);
    groups.push({
      name,
      calls: members.length,
      totalMs: sum(durationsMs),
      medianMs: durationsMs[Math.floor(durationsMs.length / 2)] ?? 0,
      maxMs: durationsMs.at(-1) ?? 0,
    });
  }
  return groups.sort((a, b) => b.totalMs - a.totalMs);
}

/** How many intervals overlap at most, and for how long at least one is open. One with no end lasts until `end`. */
export function overlapOf(intervals: readonly Interval[], end: number): { peak: number; busyMs: number } {
  const events = intervals.flatMap(({ startedAt, endedAt }) => [
    { at: startedAt, change: 1 },
    { at: endedAt ?? end, change: -1 },
  ]);
  // An end comes before a start at the same time, so that intervals which only touch do not overlap.
  events.sort((a, b) => a.at - b.at || a.change - b.change);

  let open = 0;
  let peak = 0;
  let busyMs = 0;
  let previousAt = 0;
  for (const { at, change } of events) {
    if (open > 0) busyMs += at - previousAt;
    open += change;
    peak = Math.max(peak, open);
    previousAt = at;
  }
  return { peak, busyMs };
}

/** When a session ended or, if that was not recorded, the last time that anything happened in it. */
function endOf(session: Session, intervals: readonly Interval[]): number {
  if (session.endedAt !== null) return session.endedAt;
  return intervals.reduce((latest, each) => Math.max(latest, each.endedAt ?? each.startedAt), session.startedAt);
}

/**
 * Calls with the role `plumbing` are left out, because go-plugin's streams stay open for as long as a provider runs.
 */
export function timingOf(recording: Recording, sessionIds: readonly number[]): Timing {
  const calls = [...recording.calls({ sessions: sessionIds })].filter(({ method }) => method.role !== "plumbing");
  const startUps = recording.launches(sessionIds).map(({ session, provider, startedAt, readyAt, endedAt }) => ({
    session,
    provider,
    startedAt,
    endedAt: readyAt ?? endedAt,
  }));

  const callsBySession = groupBy(calls, ({ session }) => session);
  const startUpsBySession = groupBy(startUps, ({ session }) => session);
  const sessions = recording.sessions().filter(({ id }) => sessionIds.includes(id));
  const spans = sessions.map((session) => {
    const own = { calls: callsBySession.get(session.id) ?? [], startUps: startUpsBySession.get(session.id) ?? [] };
    const work = [...own.calls, ...own.startUps];
    const end = endOf(session, work);
    const wallMs = end - session.startedAt;
    const idleMs = Math.max(0, wallMs - overlapOf(work, end).busyMs);
    return { end, wallMs, idleMs, ...promptTimesOf({ ...own, session, end, log: recording.coreLog(session.id) }) };
  });
  const lastEnd = Math.max(...spans.map(({ end }) => end));
  const idleMs = sum(spans.map((span) => span.idleMs));
  const variablesMs = sum(spans.map((span) => span.variablesMs));
  const approvalMs = sum(spans.map((span) => span.approvalMs));

  return {
    wallMs: sum(spans.map(({ wallMs }) => wallMs)),
    idleMs,
    prompts: { variablesMs, approvalMs },
    coreMs: Math.max(0, idleMs - variablesMs - approvalMs),
    calls: calls.length,
    peakConcurrency: overlapOf(calls, lastEnd).peak,
    byMethod: groupsOf(calls, ({ method }) => method.name),
    byType: groupsOf(calls, ({ typeName }) => typeName),
    byResource: groupsOf(calls, ({ address }) => address),
    launches: groupsOf(startUps, ({ provider }) => provider),
    slowest: calls.toSorted((a, b) => (durationOf(b) ?? 0) - (durationOf(a) ?? 0)),
  };
}
