/** One provider's part of a fixture, with the look-ups that `verify` needs. */
import { coresBySession } from "../analysis/sources.js";
import { groupBy } from "../collections.js";
import type { Fixture } from "../fixture/read.js";
import { fixtureRecording } from "../fixture/recording.js";
import { type Core, UNKNOWN_CORE } from "../model/core.js";
import type { Finding } from "../model/findings.js";
import type { Call, DecodedCall, Launch } from "../model/records.js";
import { updateIndex } from "../store/indexer.js";

/** Whether a call creates or updates an object. */
export function isWrite({ step }: Call): boolean {
  return step === "create" || step === "update";
}

export class RecordedCalls {
  /** The calls that `verify` goes through, in order. Schema calls and go-plugin's own are left out. */
  readonly calls: readonly DecodedCall[];
  private readonly byId: ReadonlyMap<number | null, DecodedCall>;
  private readonly byStory: ReadonlyMap<number | null, readonly DecodedCall[]>;

  /** `allCalls` are linked into stories, and still masked. `cores` is by session. */
  constructor(
    private readonly allCalls: readonly DecodedCall[],
    readonly findings: readonly Finding[],
    readonly launches: readonly Pick<Launch, "id" | "session" | "version">[] = [],
    private readonly cores: ReadonlyMap<number, Core> = new Map(),
  ) {
    this.calls = allCalls.filter(({ call }) => call.method.subject);
    this.byId = new Map(allCalls.map((decoded) => [decoded.call.id, decoded]));
    this.byStory = groupBy(this.calls, ({ call }) => call.story);
  }

  static of(fixture: Fixture, provider: string): RecordedCalls {
    const isOwn = (record: { readonly provider: string }): boolean => record.provider === provider;
    const recording = fixtureRecording(fixture);
    try {
      updateIndex(recording);
      return new RecordedCalls(
        [...recording.calls()].filter(isOwn).map((call) => recording.decode(call)),
        recording.findings().filter(isOwn),
        fixture.launches.filter(isOwn),
        coresBySession({ sessions: recording.sessions() }),
      );
    } finally {
      recording.close();
    }
  }

  get(id: number | null): DecodedCall | undefined {
    return this.byId.get(id);
  }

  /** The calls of the same story that come before `call`. */
  before({ id, story }: Call): DecodedCall[] {
    return this.ofStory(story).filter(({ call }) => call.id < id);
  }

  /** The calls with which core carried out a plan: those of its story up to the next plan or read. */
  followingPlan({ id, story }: Call): DecodedCall[] {
    const later = this.ofStory(story).filter(({ call }) => call.id > id);
    const end = later.findIndex(({ call }) => call.step === "plan" || call.step === "read");
    return end < 0 ? later : later.slice(0, end);
  }

  ofStory(story: number | null): readonly DecodedCall[] {
    return story === null ? [] : (this.byStory.get(story) ?? []);
  }

  /** Whether the provider answered any call in a launch, which shows that it started. */
  hasStarted(launch: number): boolean {
    return this.allCalls.some(({ call }) => call.launch === launch && call.status === "OK");
  }

  versionOf(launch: number): string | null {
    return this.launches.find(({ id }) => id === launch)?.version ?? null;
  }

  /** Answers are judged as the core that made the recording would judge them. */
  coreOf(session: number): Core {
    return this.cores.get(session) ?? UNKNOWN_CORE;
  }
}
