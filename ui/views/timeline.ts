import { ensure, groupBy, sum } from "../../src/collections.js";
import { type Call, durationOf, type Launch, type Session } from "../../src/model/records.js";
import { bestAddress } from "../../src/model/subject.js";
import { subjectLine } from "../../src/render/call.js";
import { fit, truncateStart } from "../../src/render/layout.js";
import { commandText } from "../../src/render/sessions.js";
import { bold, dim, type Line, line, type Style, span } from "../../src/render/styled.js";
import { count, formatDuration } from "../../src/render/units.js";
import { providerType } from "../../src/terraform/provider-address.js";
import { CallView } from "../call/call-view.js";
import type { Action } from "../keys.js";
import { axis, bar, concurrencyGraph, type Timed, type TimeScale } from "./bars.js";
import { type Content, type Row, toggleMember, View } from "./view.js";

/** In a session with more calls than this, lanes start folded so that all of them can be seen at once. */
const MAX_UNFOLDED_CALLS = 60;
/** A folded lane still shows this many of its slowest calls, if they took this share of the launch's time. */
const SLOWEST_SHOWN = 3;
const SLOW_SHARE = 0.1;

const MAX_LABEL_WIDTH = 60;
const DURATION_WIDTH = 7;
/** The graph of a running launch is drawn again when its end has moved by this much. */
const GRAPH_REFRESH_MS = 200;

/** One row: a session's heading, the lane of one of its launches, or a call of that launch. */
interface Entry {
  readonly session: Session;
  readonly launch?: Launch;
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
  if (call.typeName === "") return line(`    ${call.method.name} `);
  const method = `    ${call.method.name.replace(/(Resource)?(Change|Config|State)?$/, "")} `;
  return line(method, truncateStart(subjectLine(call), width - method.length));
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

/** A lane for each launch, showing how many calls it had in flight, and under it a bar for each call. */
export class TimelineView extends View {
  readonly contexts = ["openable", "timeline", "top"] as const;
  /** The launches that the user has folded or unfolded, against the way that they started. */
  private readonly toggled = new Set<number>();
  private zoomed: number | undefined;
  private entries: Entry[] = [];
  /** The sessions whose lanes start unfolded. */
  private smallSessions = new Set<number>();
  /** The call times of launches that have ended, which never change. */
  private readonly endedTimes = new Map<string, Timed[]>();

  override act(action: Action): boolean {
    if (action !== "zoom") return super.act(action);
    this.zoomed = this.zoomed === undefined ? this.entries[this.cursor]?.launch?.id : undefined;
    this.invalidate();
    return true;
  }

  protected build(width: number): Content {
    const { source } = this.host;
    const launches = source.recording.launches(source.selected);
    const bySession = groupBy(launches, ({ session }) => session);
    this.smallSessions = new Set();
    for (const [session, ofSession] of bySession) {
      const callCount = sum(ofSession.map(({ id }) => source.stored?.callCount(id) ?? 0));
      if (callCount <= MAX_UNFOLDED_CALLS) this.smallSessions.add(session);
    }
    const sessions = source.recording.sessions();
    this.entries = sessions.flatMap((session) => this.entriesOf(session, bySession.get(session.id) ?? []));

    const zoomed = launches.find(({ id }) => id === this.zoomed);
    const row = (index: number): Row => {
      const entry = this.entries[index] as Entry;
      const layout = layoutOf(entry, zoomed, width);
      if (entry.callId !== undefined) return this.callRow(entry.callId, layout);
      return entry.launch ? this.laneRow(entry.launch, layout) : sessionRow(entry.session, layout);
    };
    const heading = line(
      dim(zoomed ? `Zoomed to launch ${zoomed.id}.` : "A lane's height is its calls in flight."),
      dim(" Folded lanes show only slow calls."),
    );
    return { heading: [heading], count: this.entries.length, row, empty: "No provider was started." };
  }

  private entriesOf(session: Session, launches: readonly Launch[]): Entry[] {
    if (launches.length === 0) return [];
    const entries: Entry[] = [{ session }];
    for (const launch of launches) {
      entries.push({ session, launch });
      const calls = this.callTimes(launch, this.isUnfolded(launch) ? "all" : "slowest");
      for (const { id } of calls) entries.push({ session, launch, callId: id });
    }
    return entries;
  }

  private callTimes(launch: Launch, which: "all" | "slowest"): Timed[] {
    const { source } = this.host;
    const read = (): Timed[] => {
      if (which === "all") return source.stored?.callTimes(launch.id, 0) ?? [];
      const minDurationMs = (durationOf(launch) ?? 0) * SLOW_SHARE;
      return slowestOf(source.stored?.callTimes(launch.id, minDurationMs) ?? []);
    };
    const key = `times ${launch.id} ${which}`;
    return launch.endedAt === null ? source.memo(key, read) : ensure(this.endedTimes, key, read);
  }

  private isUnfolded(launch: Launch): boolean {
    const startsUnfolded = this.smallSessions.has(launch.session);
    return startsUnfolded !== this.toggled.has(launch.id);
  }

  private laneRow(launch: Launch, layout: RowLayout): Row {
    const { scale } = layout;
    const calls = this.callTimes(launch, "all");
    const label = line(
      dim(this.isUnfolded(launch) ? "▾ " : "▸ "),
      bold(providerType(launch.provider)),
      dim(` launch ${launch.id}, ${count(calls.length, "call")}`),
    );
    const key = `lane ${launch.id} ${scale.from} ${Math.round(scale.to / GRAPH_REFRESH_MS)} ${scale.cells}`;
    const graph = this.host.source.memo(key, () => concurrencyGraph(launch, calls, scale));
    const open = (): void => {
      toggleMember(this.toggled, launch.id);
      this.invalidate();
    };
    return { line: rowLine(layout, label, launch, graph), open };
  }

  private callRow(id: number, layout: RowLayout): Row {
    const { host } = this;
    const call = host.source.recording.call(id) as Call;
    const graph = [span(bar(call, layout.scale), barStyle(call))];
    return {
      line: rowLine(layout, callLabel(call, layout.labelWidth), call, graph),
      path: bestAddress(call) ?? undefined,
      open: () => host.push(new CallView(host, id)),
    };
  }
}
