import type { Observation } from "../../src/model/findings.js";
import type { Call } from "../../src/model/records.js";
import { callTitle } from "../../src/render/call.js";
import { dim, type Line, line, span } from "../../src/render/styled.js";
import { formatDuration } from "../../src/render/units.js";
import type { Action, KeyContext } from "../keys.js";
import { StoryView } from "../views/story.js";
import type { Host, Row, Screen } from "../views/view.js";
import { DiffTab } from "./diff-tab.js";
import type { Subject, Tab } from "./tab.js";
import { BytesTab, DiagnosticsTab, LogsTab } from "./text-tabs.js";
import { ValuesTab } from "./values-tab.js";

export function toggleMark(host: Host, id: number | undefined): void {
  host.marked = host.marked === id ? undefined : id;
  host.say(
    host.marked === undefined ? "Unmarked" : `Marked call ${id}. The diff of any other call now compares with it.`,
  );
}

/** One call, in tabs. */
export class CallView implements Screen {
  private readonly tabs: readonly Tab[];
  private index: number;
  private subject: (Subject & { readonly key: string }) | undefined;

  /** `focus` is the finding or the path that led here. */
  constructor(
    private readonly host: Host,
    private readonly id: number,
    focus: Partial<Observation> = {},
  ) {
    const subject = (): Subject => this.currentSubject();
    const { path, expected, actual, rule } = focus;
    const [diff, values, diagnostics] = [
      new DiffTab(host, subject, path, expected?.label),
      new ValuesTab(host, subject, path),
      new DiagnosticsTab(host, subject),
    ];
    this.tabs = [diff, values, new BytesTab(host, subject), diagnostics, new LogsTab(host, subject)];

    const { call } = this;
    const isAnswered = call?.status === "OK" && !call.failed;
    const ofFinding =
      expected && actual && call && DiffTab.suits(call)
        ? diff
        : path?.length && rule !== "diagnostic"
          ? values
          : diagnostics;
    const usual = call && isAnswered && DiffTab.suits(call) ? diff : call?.severity === "error" ? diagnostics : values;
    this.index = this.tabs.indexOf(rule ? ofFinding : usual);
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
    const { host, tabs, call } = this;
    if (action === "nextTab" || action === "previousTab")
      this.index = (this.index + (action === "nextTab" ? 1 : tabs.length - 1)) % tabs.length;
    else if (action === "mark") toggleMark(host, this.id);
    else if (action === "story" && call?.story) host.push(new StoryView(host, call.story));
    else if (action === "story") host.say("This call is not part of a resource's story");
    else return this.isReady && this.tab.act(action);
    return true;
  }

  async search(text: string, direction: 1 | -1): Promise<void> {
    if (this.isReady) await this.tab.search(text, direction);
  }

  render(width: number, height: number): Line[] {
    const { call, host } = this;
    if (!call) return [[dim("This call is no longer in the recording.")]];
    const running =
      call.endedAt === null &&
      host.source.isLive &&
      dim(`  ${formatDuration(Math.max(0, Date.now() - call.startedAt))}`);
    const tabs = this.tabs.map(({ title }, index) => span(` ${title} `, index === this.index ? "tab" : undefined));
    const body = this.isReady
      ? this.tab.render(width, height - 2)
      : [[], [dim("  Values are shown once the recording has been searched for secrets…")]];
    return [
      line(callTitle(call), running),
      line(tabs, call.id === host.marked && span("  ● marked", "accent")),
      ...body,
    ];
  }

  private get tab(): Tab {
    return this.tabs[this.index] as Tab;
  }

  private get call(): Call | undefined {
    const { source } = this.host;
    return source.memo(`call ${this.id}`, () => source.recording.call(this.id));
  }

  private get isReady(): boolean {
    return this.host.source.isIndexed && this.call !== undefined;
  }

  /** Decodes the call again only if it, or the set of secrets, has changed. */
  private currentSubject(): Subject {
    const { source } = this.host;
    const call = this.call as Call;
    const key = JSON.stringify([{ ...call, method: null }, source.stored?.indexedThrough(call), source.maskVersion]);
    if (this.subject?.key !== key)
      this.subject = { key, decoded: source.recording.decode(call), generation: (this.subject?.generation ?? 0) + 1 };
    return this.subject;
  }
}
