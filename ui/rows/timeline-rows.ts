/** The rows of the timeline: a lane for each launch, and under it a bar for each call. */
import { ensure, groupBy, sum } from "../../src/collections.js";
import { type Call, durationOf, type Launch, type Session } from "../../src/model/records.js";
import { bestAddress } from "../../src/model/subject.js";
import { INJECTED, subjectLine } from "../../src/render/call.js";
import { fit, truncateStart, widthOf } from "../../src/render/layout.js";
import { commandText } from "../../src/render/sessions.js";
import { bold, dim, type Line, line, type Style, span } from "../../src/render/styled.js";
import { count, formatDuration } from "../../src/render/units.js";
import { providerType } from "../../src/terraform/provider-address.js";
import type { Reader, Timed } from "../data/reader.js";
import { axis, bar, concurrencyGraph, type TimeScale } from "./bars.js";
import type { Content, Row } from "./content.js";

/** In a session with more calls than this, lanes start folded so that all of them can be seen at once. */
const MAX_UNFOLDED_CALLS = 60;
/** A folded lane still shows this many of its slowest calls, if they took this share of the launch's time. */
const SLOWEST_SHOWN = 3;
const SLOW_SHARE = 0.1;

const MAX_LABEL_WIDTH = 60;
const DURATION_WIDTH = 7;

/** One row: a session's heading, the lane of one of its launches, or a call of that launch. */
interface Entry {
  readonly session: Session;
  readonly launch?: Launch;
  /** For a lane: whether all of its calls follow. */
  readonly isUnfolded?: boolean;
  readonly callId?: number;
}

/** How a row is divided: its label, its duration, and then its graph. */
interface RowLayout {
  readonly labelWidth: number;
  readonly scale: TimeScale;
}

/** The time up to which unfinished things are drawn. If the recorder died, the last known start or end is used. */
function drawnUntil({ session, launch }: Entry): number {
  if (session.endedAt !== null) return session.endedAt;
  if (session.live) return Date.now();
  return launch?.endedAt ?? launch?.startedAt ?? session.startedAt;
}

function layoutOf(entry: Entry, zoomed: Launch | undefined, width: number): RowLayout {
  const labelWidth = Math.min(MAX_LABEL_WIDTH, Math.floor(width * 0.45));
  const now = drawnUntil(entry);
  const { startedAt, endedAt } = zoomed?.session === entry.session.id ? zoomed : entry.session;
  const to = Math.max(endedAt ?? now, startedAt + 1);
  return { labelWidth, scale: { from: startedAt, to, now, cells: width - labelWidth - DURATION_WIDTH - 1 } };
}

function rowLine({ labelWidth, scale }: RowLayout, label: Line, timed: Timed | undefined, graph: Line): Line {
  const duration = timed ? formatDuration((timed.endedAt ?? scale.now) - timed.startedAt) : "";
  return line(fit(label, labelWidth), fit([dim(duration)], DURATION_WIDTH, "right"), " ", graph);
}

function sessionRow(session: Session, layout: RowLayout): Row {
  const label = line(bold(`Session ${session.id}`), ` ${commandText(session)}`);
  return { line: rowLine(layout, label, undefined, axis(layout.scale, session.startedAt)) };
}

/** The method and the resource. Beside a resource, the method's name is shortened: `PlanResourceChange` to `Plan`. */
function callLabel(call: Call, width: number): Line {
  const margin = line("  ", call.injections ? INJECTED : " ", " ");
  if (call.typeName === "") return line(margin, `${call.method.name} `);
  const name = call.step === "re-plan" ? "Re-plan" : call.method.name.replace(/(Resource)?(Change|Config|State)?$/, "");
  const method = line(margin, `${name} `);
  return line(method, truncateStart(subjectLine(call), width - widthOf(method)));
}

function barStyle({ severity, failed, endedAt }: Call): Style {
  if (severity === "error" || failed) return "error";
  return endedAt === null ? "unknown" : "accent";
}

/** The slowest of the calls, in the order in which they started. A pending call counts as the slowest. */
function slowestOf(calls: readonly Timed[]): Timed[] {
  const durationMs = (call: Timed): number => durationOf(call) ?? Number.MAX_VALUE;
  const slowest = calls.toSorted((a, b) => durationMs(b) - durationMs(a)).slice(0, SLOWEST_SHOWN);
  return slowest.sort((a, b) => a.id - b.id);
}

export interface TimelineRow extends Row {
  /** The launch whose lane or call this is. */
  readonly launch?: number;
}

export interface TimelineOptions {
  readonly sessions: readonly Session[];
  readonly width: number;
  /** The launches that the user has folded or unfolded, against the way that they started. */
  readonly toggled: ReadonlySet<number>;
  readonly zoomed: number | undefined;
  toggle(launch: number): void;
  openCall(id: number): void;
}

function laneLine(launch: Launch, calls: readonly Timed[], isUnfolded: boolean, layout: RowLayout): Line {
  const label = line(
    dim(isUnfolded ? "▾ " : "▸ "),
    bold(providerType(launch.provider)),
    dim(` launch ${launch.id}, ${count(calls.length, "call")}`),
  );
  return rowLine(layout, label, launch, concurrencyGraph(launch, calls, layout.scale));
}

function callRow(call: Call, layout: RowLayout, open: () => void): TimelineRow {
  const graph = [span(bar(call, layout.scale), barStyle(call))];
  return {
    line: rowLine(layout, callLabel(call, layout.labelWidth), call, graph),
    path: bestAddress(call) ?? undefined,
    launch: call.launch,
    open,
  };
}

function entriesOf(
  reader: Reader,
  session: Session,
  launches: readonly Launch[],
  toggled: ReadonlySet<number>,
): Entry[] {
  if (launches.length === 0) return [];
  const startsUnfolded = sum(launches.map(({ id }) => reader.callCount(id))) <= MAX_UNFOLDED_CALLS;
  const lanes = launches.flatMap((launch): Entry[] => {
    const isUnfolded = startsUnfolded !== toggled.has(launch.id);
    const slowMs = (durationOf(launch) ?? 0) * SLOW_SHARE;
    const calls = isUnfolded ? reader.callTimes(launch.id, 0) : slowestOf(reader.callTimes(launch.id, slowMs));
    return [{ session, launch, isUnfolded }, ...calls.map(({ id }) => ({ session, launch, callId: id }))];
  });
  return [{ session }, ...lanes];
}

export function timelineContent(reader: Reader, options: TimelineOptions): Content<TimelineRow> {
  const { sessions, width, toggled, toggle, openCall } = options;
  const launches = reader.recording.launches(sessions.map(({ id }) => id));
  const bySession = groupBy(launches, ({ session }) => session);
  const entries = sessions.flatMap((session) => entriesOf(reader, session, bySession.get(session.id) ?? [], toggled));
  const zoomed = launches.find(({ id }) => id === options.zoomed);
  // A lane is drawn from all of its calls, which would be slow to do for every key.
  const lanes = new Map<number, Line>();

  const row = (index: number): TimelineRow => {
    const entry = entries[index] as Entry;
    const { session, launch, callId, isUnfolded = false } = entry;
    const layout = layoutOf(entry, zoomed, width);
    if (!launch) return sessionRow(session, layout);
    if (callId !== undefined) return callRow(reader.recording.call(callId) as Call, layout, () => openCall(callId));
    const lane = ensure(lanes, launch.id, () => laneLine(launch, reader.callTimes(launch.id, 0), isUnfolded, layout));
    return { line: lane, launch: launch.id, open: () => toggle(launch.id) };
  };
  const heading = line(
    dim(zoomed ? `Zoomed to launch ${zoomed.id}.` : "A lane's height is its calls in flight."),
    dim(" Folded lanes show only slow calls."),
  );
  return { heading: [heading], count: entries.length, row, empty: "No provider was started." };
}
