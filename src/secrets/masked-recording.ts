import { unique } from "../collections.js";
import type { CoreLog, Walk } from "../model/core-log.js";
import type { Finding, Severity, Story } from "../model/findings.js";
import type { Exchange } from "../model/http.js";
import type { CallScope, FindingScope, MarkCoverage, Recording, StoryScope, TestRun } from "../model/recording.js";
import type { AnnotatedValue, Call, DecodedCall, Launch, OutputChunk, Session } from "../model/records.js";
import type { SecretShape } from "../model/secret-shape.js";
import type { StartState } from "../model/start-state.js";
import type { ProviderSchema } from "../protocol/schema.js";
import { mayMatchPlaceholder } from "../values/template.js";
import { maskAnnotated } from "./mask-bytes.js";
import { maskFinding } from "./mask-finding.js";
import { exchangeMasker } from "./mask-http.js";
import { maskLog } from "./mask-log.js";
import {
  maskCall,
  maskCoreFact,
  maskDecodedCall,
  maskLaunch,
  maskSession,
  maskStory,
  maskTest,
} from "./mask-records.js";
import { maskStartState } from "./mask-state.js";
import { type MaskedFields, notSecret, type ShownRecording } from "./masked.js";
import type { Masker } from "./masker.js";

/** The secrets of a call are known only once it has been indexed. */
export interface IndexedRecording extends Recording {
  /** When the first call of a launch began that has not been indexed, if there is one. */
  firstUnindexedAt(launch: number): number | undefined;
}

/**
 * A recording with its secrets masked. Commands, the UI and exports read through it unless told to reveal.
 * Another process can index more of the file at any time, so each method reads its data first and gets the masker after.
 */
export class MaskedRecording implements ShownRecording {
  readonly isMasked = true;
  readonly path: string;
  readonly kind: Recording["kind"];

  /** `currentMasker` knows the secrets of all that has been indexed when it is called. */
  constructor(
    private readonly inner: IndexedRecording,
    readonly currentMasker: () => Masker,
  ) {
    this.path = inner.path;
    this.kind = inner.kind;
  }

  sessions(): MaskedFields<Session>[] {
    return this.maskEach(this.inner.sessions(), maskSession);
  }

  launches(sessions?: readonly number[]): MaskedFields<Launch>[] {
    return this.maskEach(this.inner.launches(sessions), maskLaunch);
  }

  *calls(scope?: CallScope): Iterable<MaskedFields<Call>> {
    for (const call of this.inner.calls(scope)) yield this.maskCall(call);
  }

  callIds(scope?: CallScope, without?: readonly string[]): number[] {
    return this.inner.callIds(scope, without);
  }

  sessionCallCount(session: number): number {
    return this.inner.sessionCallCount(session);
  }

  call(id: number): MaskedFields<Call> | undefined {
    const call = this.inner.call(id);
    return call && this.maskCall(call);
  }

  decode(call: Call): MaskedFields<DecodedCall> {
    const decoded = this.inner.decode(call);
    return maskDecodedCall(this.currentMasker(), decoded);
  }

  annotate(call: Call): MaskedFields<AnnotatedValue>[] {
    const values = this.inner.annotate(call);
    const decoded = this.inner.decode(call);
    return this.maskEach(values, (masker, value) => maskAnnotated(masker, decoded, value));
  }

  schemas(launch: number): ProviderSchema {
    return this.inner.schemas(launch);
  }

  *output(launch: number, since?: number): Iterable<MaskedFields<OutputChunk>> {
    for (const { stream, at, text } of this.inner.output(launch, since)) {
      if (!this.isIndexedAt(launch, at)) return;
      yield { stream, at, text: maskLog(this.currentMasker(), text) };
    }
  }

  exchanges(call: Call): MaskedFields<Exchange>[] | undefined {
    if (!this.isIndexedAt(call.launch, call.endedAt ?? Number.MAX_VALUE)) return [];
    const exchanges = this.inner.exchanges(call);
    if (!exchanges?.length) return exchanges && [];
    const decoded = this.inner.decode(call);
    return exchanges.map(exchangeMasker(this.currentMasker(), decoded));
  }

  coreLog(session: number): MaskedFields<CoreLog> | undefined {
    const log = this.inner.coreLog(session);
    return log && { until: log.until, facts: this.maskEach(log.facts, maskCoreFact) };
  }

  testRuns(session: number): MaskedFields<TestRun>[] {
    return this.maskEach(this.inner.testRuns(session), (masker, { test, callCount }) => ({
      test: maskTest(masker, test),
      callCount,
    }));
  }

  stories(scope: StoryScope = {}): MaskedFields<Story>[] {
    // The inner recording has no placeholders, so it cannot filter by text that may be part of one.
    const innerScope = mayMatchPlaceholder(scope.containing ?? "") ? { ...scope, containing: undefined } : scope;
    return this.maskEach(this.inner.stories(innerScope), maskStory);
  }

  findings(scope?: FindingScope): MaskedFields<Finding>[] {
    // One call can have thousands of findings. They are next to each other in the list, so it is decoded only once.
    let decoded: DecodedCall | undefined;
    return this.inner.findings(scope).map((finding) => {
      if (decoded?.call.id !== finding.call) decoded = this.decodeCallOf(finding);
      return maskFinding(this.currentMasker(), finding, decoded);
    });
  }

  findingCounts(): Map<Severity, number> {
    return this.inner.findingCounts();
  }

  maskStory(story: Story): MaskedFields<Story> {
    return maskStory(this.currentMasker(), story);
  }

  maskFinding(finding: Finding): MaskedFields<Finding> {
    const decoded = this.decodeCallOf(finding);
    return maskFinding(this.currentMasker(), finding, decoded);
  }

  hasMarks(session: number): boolean {
    return this.inner.hasMarks(session);
  }

  configurationMarks(session: number): MaskedFields<MarkCoverage> {
    const { isComplete, uncertainBlocks } = this.inner.configurationMarks(session);
    return { isComplete, uncertainBlocks: uncertainBlocks.map((address) => notSecret(address)) };
  }

  startState(session: number): MaskedFields<StartState> | undefined {
    const state = this.inner.startState(session);
    const schemas = unique(this.inner.launches([session]).map(({ id }) => this.inner.schemas(id)));
    return state && maskStartState(this.currentMasker(), state, schemas);
  }

  plannedIn(session: number): number | undefined {
    return this.inner.plannedIn(session);
  }

  /** The address of a block has no keys, and so holds no value. */
  dependencies(session: number): ReadonlyMap<string, readonly string[]> {
    return this.inner.dependencies(session);
  }

  walks(session: number): ReadonlyMap<number, Walk> {
    return this.inner.walks(session);
  }

  secretShape(id: number): SecretShape | undefined {
    return this.inner.secretShape(id) ?? this.currentMasker().secrets.shapeOf(id);
  }

  close(): void {
    this.inner.close();
  }

  /** A provider's text can repeat the secrets of any call that it has had, so it is held back until those are known. */
  private isIndexedAt(launch: number, time: number): boolean {
    return time < (this.inner.firstUnindexedAt(launch) ?? Number.POSITIVE_INFINITY);
  }

  private maskCall(call: Call): MaskedFields<Call> {
    const isHeldBack = call.statusMessage !== "" && !this.isIndexedAt(call.launch, call.startedAt);
    return maskCall(this.currentMasker(), isHeldBack ? { ...call, statusMessage: "" } : call);
  }

  private maskEach<Item, Shown>(items: readonly Item[], mask: (masker: Masker, item: Item) => Shown): Shown[] {
    const masker = this.currentMasker();
    return items.map((item) => mask(masker, item));
  }

  private decodeCallOf(finding: Finding): DecodedCall | undefined {
    const call = finding.call === null ? undefined : this.inner.call(finding.call);
    return call && this.inner.decode(call);
  }
}
