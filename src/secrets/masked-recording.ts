import type { CoreFact, CoreLog } from "../model/core-log.js";
import type { Finding, Severity, Story } from "../model/findings.js";
import type { CallScope, FindingScope, Recording, StoryScope, TestRun } from "../model/recording.js";
import type { AnnotatedValue, Call, DecodedCall, Launch, OutputChunk, Session } from "../model/records.js";
import type { Subject } from "../model/subject.js";
import type { ProviderSchema } from "../protocol/schema.js";
import { mayMatchPlaceholder } from "../values/template.js";
import { textOf } from "../values/value.js";
import type { Marks } from "./marks.js";
import { maskFinding } from "./mask-finding.js";
import { maskLog } from "./mask-log.js";
import type { Masker } from "./masker.js";

type AnnotatedRow = AnnotatedValue["rows"][number];

/** A quoted instance key in an address. The closing quote is optional so that a match never backtracks. */
const INSTANCE_KEY = /"(?:[^"\\]|\\.)*"?/g;

/** A recording with its secrets masked. Commands, the UI and exports read through it unless told to reveal. */
export class MaskedRecording implements Recording {
  readonly path: string;
  readonly kind: Recording["kind"];

  constructor(
    private readonly inner: Recording,
    readonly masker: Masker,
  ) {
    this.path = inner.path;
    this.kind = inner.kind;
  }

  sessions(): Session[] {
    return this.inner.sessions().map((session) => ({
      ...session,
      // The first word is the program, which is never secret.
      command: session.command.map((word, index) => (index === 0 ? word : this.masker.text(word))),
    }));
  }

  launches(sessions?: readonly number[]): Launch[] {
    return this.inner.launches(sessions).map((launch) => ({
      ...launch,
      handshake: this.maskOptionalText(launch.handshake),
      error: this.maskOptionalText(launch.error),
    }));
  }

  *calls(scope?: CallScope): Iterable<Call> {
    for (const call of this.inner.calls(scope)) yield this.maskCall(call);
  }

  callIds(scope?: CallScope, without?: readonly string[]): number[] {
    return this.inner.callIds(scope, without);
  }

  sessionCallCount(session: number): number {
    return this.inner.sessionCallCount(session);
  }

  call(id: number): Call | undefined {
    const call = this.inner.call(id);
    return call && this.maskCall(call);
  }

  decode(call: Call): DecodedCall {
    return this.masker.call(this.inner.decode(call));
  }

  annotate(call: Call): AnnotatedValue[] {
    const decoded = this.inner.decode(call);
    return this.inner.annotate(call).map((annotated) => {
      const fieldName = annotated.field.findLast((step) => typeof step === "string") ?? "";
      const marks = this.masker.marks(decoded, fieldName);
      return { ...annotated, rows: annotated.rows.map((row) => this.maskRow(row, marks)) };
    });
  }

  schemas(launch: number): ProviderSchema {
    return this.inner.schemas(launch);
  }

  *output(launch: number, since?: number): Iterable<OutputChunk> {
    for (const chunk of this.inner.output(launch, since)) yield { ...chunk, text: maskLog(this.masker, chunk.text) };
  }

  coreLog(session: number): CoreLog | undefined {
    const log = this.inner.coreLog(session);
    return log && { until: log.until, facts: log.facts.map((fact) => this.maskFact(fact)) };
  }

  testRuns(session: number): TestRun[] {
    return this.inner.testRuns(session);
  }

  stories(scope: StoryScope = {}): Story[] {
    // The inner recording has no placeholders, so it cannot filter by text that may be part of one.
    const innerScope = mayMatchPlaceholder(scope.containing ?? "") ? { ...scope, containing: undefined } : scope;
    return this.inner.stories(innerScope).map((story) => this.maskStory(story));
  }

  findings(scope?: FindingScope): Finding[] {
    // One call can have thousands of findings. They are next to each other in the list, so it is decoded only once.
    let decoded: DecodedCall | undefined;
    return this.inner.findings(scope).map((finding) => {
      if (decoded?.call.id !== finding.call) decoded = this.decodeCallOf(finding);
      return this.maskFindingIn(finding, decoded);
    });
  }

  findingCounts(): Map<Severity, number> {
    return this.inner.findingCounts();
  }

  maskStory(story: Story): Story {
    return {
      ...this.maskSubject(story),
      lifecycle: Object.fromEntries(
        Object.entries(story.lifecycle).map(([name, text]) => [name, this.maskAddress(text)]),
      ),
      candidates: story.candidates.map((candidate) => this.maskAddress(candidate)),
    };
  }

  maskFinding(finding: Finding): Finding {
    return this.maskFindingIn(finding, this.decodeCallOf(finding));
  }

  hasMarks(session: number): boolean {
    return this.inner.hasMarks(session);
  }

  close(): void {
    this.inner.close();
  }

  private decodeCallOf(finding: Finding): DecodedCall | undefined {
    const call = finding.call === null ? undefined : this.inner.call(finding.call);
    return call && this.inner.decode(call);
  }

  private maskFindingIn(finding: Finding, decoded: DecodedCall | undefined): Finding {
    return maskFinding(this.masker, this.maskSubject(finding), decoded);
  }

  private maskOptionalText(text: string | null): string | null {
    return text === null ? null : this.masker.text(text);
  }

  /** Masks only the instance keys, which are data. The rest of an address is names from the configuration. */
  private maskAddress(address: string): string {
    return address.replace(INSTANCE_KEY, (key) => this.masker.text(key));
  }

  private maskSubject<Whole extends Subject>(whole: Whole): Whole {
    const { address, likelyAddress } = whole;
    return {
      ...whole,
      address: address && this.maskAddress(address),
      likelyAddress: likelyAddress && this.maskAddress(likelyAddress),
    };
  }

  private maskFact(fact: CoreFact): CoreFact {
    if (fact.kind === "move") return { ...fact, from: this.maskAddress(fact.from), to: this.maskAddress(fact.to) };
    if (!("address" in fact)) return fact;
    const address = this.maskAddress(fact.address);
    return "summary" in fact ? { ...fact, address, summary: this.masker.text(fact.summary) } : { ...fact, address };
  }

  private maskCall(call: Call): Call {
    return { ...this.maskSubject(call), statusMessage: this.masker.text(call.statusMessage) };
  }

  /** Masks one row of a byte-by-byte view. A row whose value is masked loses its bytes. */
  private maskRow(row: AnnotatedRow, marks: Marks): AnnotatedRow {
    let value = row.value;
    if (row.role === "value") value = this.masker.value(row.value, marks, row.path);
    if (row.role === "key" && !marks.isSchemaName(textOf(row.value))) value = this.masker.value(row.value);
    const data = value === row.value ? row.data : undefined;
    return { ...row, path: this.masker.path(row.path, marks), value, data };
  }
}
