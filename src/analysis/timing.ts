import { groupBy, sum } from "../collections.js";
import type { Recording } from "../model/recording.js";
import { type Call, durationOf } from "../model/records.js";

export interface TimeGroup {
  readonly name: string;
  readonly calls: number;
  readonly totalMs: number;
  readonly medianMs: number;
  readonly maxMs: number;
}

export interface Timing {
  /** The sessions' own time, from start to end. */
  readonly wallMs: number;
  /** Time in which no provider was starting or answering: core's own work, or a prompt. */
  readonly idleMs: number;
  readonly calls: number;
  readonly peakConcurrency: number;
  readonly byMethod: readonly TimeGroup[];
  readonly byType: readonly TimeGroup[];
  readonly byResource: readonly TimeGroup[];
  /** From a provider's start to its handshake, by provider. */
  readonly launches: readonly TimeGroup[];
  /** Slowest first. */
  readonly slowest: readonly Call[];
}

interface Interval {
  readonly startedAt: number;
  readonly endedAt: number | null;
}

function groupsOf<T extends Interval>(items: readonly T[], nameOf: (item: T) => string | null): TimeGroup[] {
  const groups = [...groupBy(items, nameOf)].flatMap(([name, members]) => {
    const times = members.map((member) => durationOf(member) ?? 0).sort((a, b) => a - b);
    return name
      ? [
          {
            name,
            calls: times.length,
            totalMs: sum(times),
            medianMs: times[times.length >> 1] ?? 0,
            maxMs: times.at(-1) ?? 0,
          },
        ]
      : [];
  });
  return groups.sort((a, b) => b.totalMs - a.totalMs);
}

/** How many intervals overlap at most, and how long at least one is open. One with no end lasts until `end`. */
export function overlapOf(intervals: readonly Interval[], end: number): { peak: number; busyMs: number } {
  const edges = intervals.flatMap(({ startedAt, endedAt }) => [[startedAt, 1] as const, [endedAt ?? end, -1] as const]);
  let [open, peak, busyMs, previous] = [0, 0, 0, 0];
  for (const [at, change] of edges.sort((a, b) => a[0] - b[0] || a[1] - b[1])) {
    if (open > 0) busyMs += at - previous;
    open += change;
    [peak, previous] = [Math.max(peak, open), at];
  }
  return { peak, busyMs };
}

/** Plumbing is left out: its streams stay open for as long as a provider lives. */
export function timingOf(recording: Recording, sessionIds: readonly number[]): Timing {
  const calls = [...recording.calls({ sessions: sessionIds })].filter(({ method }) => method.role !== "plumbing");
  const starts = recording.launches(sessionIds).map(({ session, provider, startedAt, readyAt, endedAt }) => ({
    session,
    provider,
    startedAt,
    endedAt: readyAt ?? endedAt,
  }));
  const work = groupBy<number, Interval & { session: number }>([...calls, ...starts], ({ session }) => session);
  const spans = recording
    .sessions()
    .filter(({ id }) => sessionIds.includes(id))
    .map((session) => {
      const intervals = work.get(session.id) ?? [];
      const end =
        session.endedAt ??
        intervals.reduce((latest, each) => Math.max(latest, each.endedAt ?? each.startedAt), session.startedAt);
      return { end, wallMs: end - session.startedAt, busyMs: overlapOf(intervals, end).busyMs };
    });
  return {
    wallMs: sum(spans.map(({ wallMs }) => wallMs)),
    idleMs: sum(spans.map(({ wallMs, busyMs }) => Math.max(0, wallMs - busyMs))),
    calls: calls.length,
    peakConcurrency: overlapOf(calls, Math.max(...spans.map(({ end }) => end))).peak,
    byMethod: groupsOf(calls, ({ method }) => method.name),
    byType: groupsOf(calls, ({ typeName }) => typeName),
    byResource: groupsOf(calls, ({ address }) => address),
    launches: groupsOf(starts, ({ provider }) => provider),
    slowest: calls.sort((a, b) => (durationOf(b) ?? 0) - (durationOf(a) ?? 0)),
  };
}
