import { ensure, groupBy, sum } from "../../src/collections.js";
import { type Call, durationOf, type Launch, type Session } from "../../src/model/records.js";
import { subjectLine } from "../../src/render/call.js";
import { fit, truncateStart } from "../../src/render/layout.js";
import { commandText } from "../../src/render/sessions.js";
import { bold, dim, type Line, line, span } from "../../src/render/styled.js";
import { count, formatDuration } from "../../src/render/units.js";
import { providerType } from "../../src/terraform/provider-address.js";
import { CallView } from "../call/call-view.js";
import type { Action } from "../keys.js";
import { axis, bar, type Extent, load, type Timed } from "./bars.js";
import { type Content, type Row, View } from "./view.js";

/** In a session with more calls than this, lanes start folded so that all of them can be seen at once. */
const MAX_UNFOLDED = 60;
/** A folded lane still shows this many of its slowest calls, if they took this share of its life. */
const SLOWEST_SHOWN = 3;
const SLOW_SHARE = 0.1;

type Entry = { readonly session: Session; readonly launch?: Launch; readonly call?: number };

/** A lane for each launch, showing how many calls it had in flight, and under it a bar for each call. */
export class TimelineView extends View {
  readonly contexts = ["openable", "timeline", "top"] as const;
  private readonly toggled = new Set<number>();
  private zoomed: number | undefined;
  private entries: Entry[] = [];
  /** The sessions whose lanes start unfolded. */
  private small = new Set<number>();
  /** A launch that has ended never changes. */
  private readonly ended = new Map<string, Timed[]>();

  override act(action: Action): boolean {
    if (action !== "zoom") return super.act(action);
    this.zoomed = this.zoomed === undefined ? this.entries[this.cursor]?.launch?.id : undefined;
    this.invalidate();
    return true;
  }

  protected build(width: number): Content {
    const { source } = this.host;
    const launches = source.stored?.launches(source.selected) ?? [];
    const bySession = groupBy(launches, ({ session }) => session);
    const size = (each: readonly Launch[]): number =>
      sum(each.map((launch) => source.stored?.callCount(launch.id) ?? 0));
    this.small = new Set([...bySession].filter(([, each]) => size(each) <= MAX_UNFOLDED).map(([id]) => id));
    this.entries = source.recording
      .sessions()
      .filter(({ id }) => bySession.has(id))
      .flatMap((session) => [
        { session },
        ...(bySession.get(session.id) ?? []).flatMap((launch) => {
          const shown = this.timesOf(launch, !this.isUnfolded(launch));
          return [{ session, launch }, ...shown.map(({ id }) => ({ session, launch, call: id }))];
        }),
      ]);
    const zoomed = launches.find(({ id }) => id === this.zoomed);
    const labelWidth = Math.min(60, Math.floor(width * 0.45));
    const row = (index: number): Row =>
      this.rowOf(this.entries[index] as Entry, zoomed, labelWidth, width - labelWidth - 8);
    const heading = line(
      dim(zoomed ? `Zoomed to launch ${zoomed.id}.` : "A lane's height is its calls in flight."),
      dim(" Folded lanes show only slow calls."),
    );
    return { heading: [heading], count: this.entries.length, row, empty: "No provider was started." };
  }

  /** A launch's calls, or only its slow ones. */
  private timesOf(launch: Launch, onlySlow = false): Timed[] {
    const read = (): Timed[] => {
      const times =
        this.host.source.stored?.callTimes(launch.id, onlySlow ? (durationOf(launch) ?? 0) * SLOW_SHARE : 0) ?? [];
      const took = (call: Timed): number => durationOf(call) ?? Number.MAX_VALUE;
      return onlySlow
        ? times
            .sort((a, b) => took(b) - took(a))
            .slice(0, SLOWEST_SHOWN)
            .sort((a, b) => a.id - b.id)
        : times;
    };
    const key = `times ${launch.id} ${onlySlow}`;
    return launch.endedAt === null ? this.host.source.memo(key, read) : ensure(this.ended, key, read);
  }

  private isUnfolded(launch: Launch): boolean {
    return this.small.has(launch.session) !== this.toggled.has(launch.id);
  }

  private rowOf(
    { session, launch, call: id }: Entry,
    zoomed: Launch | undefined,
    labelWidth: number,
    cells: number,
  ): Row {
    const { host } = this;
    const now =
      session.endedAt ?? (session.live ? Date.now() : (launch?.endedAt ?? launch?.startedAt ?? session.startedAt));
    const shown = zoomed?.session === session.id ? zoomed : session;
    const extent: Extent = {
      from: shown.startedAt,
      to: Math.max(shown.endedAt ?? now, shown.startedAt + 1),
      now,
      cells,
    };
    const layout = (label: Line, took: Timed | undefined, graph: Line): Line =>
      line(
        fit(label, labelWidth),
        fit([dim(took ? formatDuration((took.endedAt ?? now) - took.startedAt) : "")], 7, "right"),
        " ",
        graph,
      );

    if (!launch)
      return {
        line: layout(
          line(bold(`Session ${session.id}`), ` ${commandText(session)}`),
          undefined,
          axis(extent, session.startedAt),
        ),
      };
    if (id === undefined) {
      const times = this.timesOf(launch);
      const label = line(
        dim(this.isUnfolded(launch) ? "▾ " : "▸ "),
        bold(providerType(launch.provider)),
        dim(` launch ${launch.id}, ${count(times.length, "call")}`),
      );
      const open = (): void => {
        if (!this.toggled.delete(launch.id)) this.toggled.add(launch.id);
        this.invalidate();
      };
      const graph = host.source.memo(`lane ${launch.id} ${extent.from} ${Math.round(extent.to / 200)} ${cells}`, () =>
        load(launch, times, extent),
      );
      return { line: layout(label, launch, graph), open };
    }
    const call = host.source.recording.call(id) as Call;
    const style = call.severity === "error" || call.failed ? "error" : call.endedAt === null ? "unknown" : "accent";
    const verb = `    ${call.typeName ? call.method.name.replace(/(Resource)?(Change|Config|State)?$/, "") : call.method.name} `;
    const label = line(verb, call.typeName !== "" && truncateStart(subjectLine(call), labelWidth - verb.length));
    return {
      line: layout(label, call, [span(bar(call, extent), style)]),
      path: call.address ?? undefined,
      open: () => host.push(new CallView(host, id)),
    };
  }
}
