import type { Observation } from "../../src/model/findings.js";
import type { Call } from "../../src/model/records.js";
import { callTitle } from "../../src/render/call.js";
import { dim, type Line, line, span } from "../../src/render/styled.js";
import { formatDuration } from "../../src/render/units.js";
import type { Action, KeyContext } from "../keys.js";
import { StoryView } from "../views/story.js";
import type { Host, Row, Screen } from "../views/view.js";
import { DiffTab } from "./diff-tab.js";
import type { CurrentCall, Tab } from "./tab.js";
import { BytesTab, DiagnosticsTab, HttpTab, LogsTab } from "./text-tabs.js";
import { ValuesTab } from "./values-tab.js";

/** Marks a call so that the diffs of other calls compare with it, or unmarks it if it is marked already. */
export function toggleMark(host: Host, id: number | undefined): void {
  host.markedCall = host.markedCall === id ? undefined : id;
  host.showMessage(
    host.markedCall === undefined ? "Unmarked" : `Marked call ${id}. The diff of any other call now compares with it.`,
  );
}

type TabTitle = "Diff" | "Values" | "Diagnostics";

/** The tab that a call opens on: the one that best shows the finding that led here, or else the call's outcome. */
function initialTab(call: Call | undefined, { rule, path, expected, actual }: Partial<Observation>): TabTitle {
  const hasDiff = call !== undefined && DiffTab.hasDefaultPair(call);
  if (rule) {
    if (hasDiff && expected && actual) return "Diff";
    return path?.length && rule !== "diagnostic" ? "Values" : "Diagnostics";
  }
  if (hasDiff && call.status === "OK" && !call.failed) return "Diff";
  return call?.severity === "error" ? "Diagnostics" : "Values";
}

/** One call, in tabs. */
export class CallView implements Screen {
  private readonly tabs: readonly Tab[];
  private tabIndex: number;
  private cached: (CurrentCall & { readonly key: string }) | undefined;

  /** `focus` is the finding or the path that led here. */
  constructor(
    private readonly host: Host,
    private readonly id: number,
    focus: Partial<Observation> = {},
  ) {
    const currentCall = (): CurrentCall => this.currentCall();
    this.tabs = [
      new DiffTab(host, currentCall, focus.path, focus.expected?.label),
      new ValuesTab(host, currentCall, focus.path),
      new BytesTab(host, currentCall),
      new DiagnosticsTab(host, currentCall),
      new LogsTab(host, currentCall),
      new HttpTab(host, currentCall),
    ];
    const initial = initialTab(this.call, focus);
    this.tabIndex = this.tabs.findIndex(({ title }) => title === initial);
  }

  get contexts(): readonly KeyContext[] {
    return [...this.tab.contexts, "call", "nested"];
  }

  get selected(): Row | undefined {
    return this.isReady ? this.tab.selected : undefined;
  }

  get position(): string {
    return this.isReady ? this.tab.position : "";
  }

  act(action: Action): boolean {
    if (action === "nextTab") this.switchTab(1);
    else if (action === "previousTab") this.switchTab(-1);
    else if (action === "mark") toggleMark(this.host, this.id);
    else if (action === "story") this.openStory();
    else if (this.isReady) return this.tab.act(action);
    else return false;
    return true;
  }

  async search(text: string, direction: 1 | -1): Promise<void> {
    if (this.isReady) await this.tab.search(text, direction);
  }

  render(width: number, height: number): Line[] {
    const { call, host } = this;
    if (!call) return [[dim("This call is no longer in the recording.")]];
    const isRunning = call.endedAt === null && host.source.isLive;
    const timer = isRunning && dim(`  ${formatDuration(Math.max(0, Date.now() - call.startedAt))}`);
    const tabs = this.tabs.map(({ title }, index) => span(` ${title} `, index === this.tabIndex ? "tab" : undefined));
    const body = this.isReady
      ? this.tab.render(width, height - 2)
      : [[], [dim("  Values are shown once the recording has been searched for secrets…")]];
    return [
      line(callTitle(call), timer),
      line(tabs, call.id === host.markedCall && span("  ● marked", "accent")),
      ...body,
    ];
  }

  private switchTab(direction: 1 | -1): void {
    this.tabIndex = (this.tabIndex + direction + this.tabs.length) % this.tabs.length;
  }

  private openStory(): void {
    const story = this.call?.story;
    if (story) this.host.push(new StoryView(this.host, story));
    else this.host.showMessage("This call is not part of a resource's story");
  }

  private get tab(): Tab {
    return this.tabs[this.tabIndex] as Tab;
  }

  private get call(): Call | undefined {
    const { source } = this.host;
    return source.memo(`call ${this.id}`, () => source.recording.call(this.id));
  }

  private get isReady(): boolean {
    return this.host.source.isIndexed && this.call !== undefined;
  }

  /** Decodes the call again only if it, or the set of secrets, has changed. */
  private currentCall(): CurrentCall {
    const { source } = this.host;
    const call = this.call as Call;
    const key = JSON.stringify([{ ...call, method: null }, source.stored?.indexedThrough(call), source.maskVersion]);
    if (this.cached?.key !== key) {
      const generation = (this.cached?.generation ?? 0) + 1;
      this.cached = { key, decoded: source.recording.decode(call), generation };
    }
    return this.cached;
  }
}
