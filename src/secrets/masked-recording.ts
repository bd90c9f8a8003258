import type { Evidence, Finding, Story } from "../model/findings.js";
import type { CallScope, Recording } from "../model/recording.js";
import type { AnnotatedValue, Call, DecodedCall, Launch, OutputChunk, Session } from "../model/records.js";
import type { ProviderSchema } from "../protocol/schema.js";
import { SIDES, valuesIn } from "../protocol/slots.js";
import { addressable } from "../values/path.js";
import { leavesWhere, NULL, textOf, valueAt } from "../values/value.js";
import type { Masker } from "./masker.js";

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
      command: session.command.map((word, at) => (at === 0 ? word : this.text(word))),
    }));
  }

  launches(sessions?: readonly number[]): Launch[] {
    return this.inner
      .launches(sessions)
      .map((launch) => ({ ...launch, handshake: this.text(launch.handshake), error: this.text(launch.error) }));
  }

  *calls(scope?: CallScope): Iterable<Call> {
    for (const call of this.inner.calls(scope)) yield this.maskCall(call);
  }

  callIds(scope?: CallScope, without?: readonly string[]): number[] {
    return this.inner.callIds(scope, without);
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
      const marks = this.masker.marks(decoded, annotated.field.findLast((step) => typeof step === "string") ?? "");
      const rows = annotated.rows.map((row) => {
        const isName = row.role === "key" && marks.isName(textOf(row.value));
        const value =
          isName || row.role === "structure"
            ? row.value
            : this.masker.value(row.value, row.role === "value" ? marks : undefined, row.path);
        return {
          ...row,
          path: this.masker.path(row.path, marks),
          value,
          data: value === row.value ? row.data : undefined,
        };
      });
      return { ...annotated, rows };
    });
  }

  schemas(launch: number): ProviderSchema {
    return this.inner.schemas(launch);
  }

  *output(launch: number, since?: number): Iterable<OutputChunk> {
    for (const chunk of this.inner.output(launch, since)) yield { ...chunk, text: this.maskLog(chunk.text) };
  }

  stories(): Story[] {
    return this.inner.stories().map((story) => this.maskStory(story));
  }

  findings(): Finding[] {
    return this.inner.findings().map((finding) => this.maskFinding(finding));
  }

  maskStory(story: Story): Story {
    return {
      ...story,
      address: this.address(story.address),
      candidates: story.candidates.map((each) => this.address(each)),
    };
  }

  maskFinding(finding: Finding): Finding {
    const call = finding.call === null ? undefined : this.inner.call(finding.call);
    return maskFinding(
      this.masker,
      { ...finding, address: this.address(finding.address) },
      call && this.inner.decode(call),
    );
  }

  hasMarks(session: number): boolean {
    return this.inner.hasMarks(session);
  }

  close(): void {
    this.inner.close();
  }

  private text<T extends string | null>(text: T): T {
    return (text === null ? text : this.masker.text(text)) as T;
  }

  /** Only an instance key is data. The rest is names from the configuration. */
  private address<T extends string | null>(address: T): T {
    return (address?.replace(/"(?:[^"\\]|\\.)*"/g, (key) => this.text(key)) ?? null) as T;
  }

  private maskCall(call: Call): Call {
    return { ...call, address: this.address(call.address), statusMessage: this.text(call.statusMessage) };
  }

  /** JSON lines are masked string by string, which keeps them JSON. Plain lines go together: a secret may span them. */
  private maskLog(text: string): string {
    return text.replace(/^(\{.*\})$|(?:^(?!\{.*\}$).*\n?)+/gm, (piece, json: string | undefined) => {
      if (json === undefined) return this.text(piece);
      return piece.replace(/"(?:[^"\\]+|\\.)*"|[^"]+/g, (token, offset: number) =>
        LOG_STRUCTURE.test(piece.slice(Math.max(0, offset - 24), offset)) ? token : this.text(token),
      );
    });
  }
}

/** What precedes the values that tie a log line to its call, and that no user supplies. */
const LOG_STRUCTURE =
  /"(?:@timestamp|@level|@caller|tf_req_id|tf_rpc|tf_resource_type|tf_data_source_type|tf_provider_addr)":$/;

/** A finding with its values masked by the marks of the call that it happened in. */
export function maskFinding(masker: Masker, finding: Finding, decoded: DecodedCall | undefined): Finding {
  const isIdentity = finding.rule === "invalid-identity";
  const marks = decoded && masker.marks(decoded, isIdentity ? "identity_data" : "result");
  const { path = [], innerPath, corePath, details } = finding;
  // A value from inside a JSON string is as secret as the string.
  const isInsideSecret = innerPath !== undefined && decoded !== undefined && holdsSecretAt(masker, decoded, finding);
  const evidence = (each: Evidence | undefined): Evidence | undefined => {
    if (!each?.value) return each;
    const effective = marks && isInsideSecret ? { ...marks, reason: () => "inside a secret" } : marks;
    return { ...each, value: masker.value(each.value, effective, [...path, ...(innerPath ?? [])]) };
  };
  const keys = (each: typeof innerPath): typeof innerPath => each && (marks ? masker.path(each, marks) : each);
  return {
    ...finding,
    path: keys(finding.path),
    innerPath: keys(innerPath),
    corePath: keys(corePath),
    message: masker.text(finding.message),
    expected: evidence(finding.expected),
    actual: evidence(finding.actual),
    prior: evidence(finding.prior),
    details: details && Object.fromEntries(Object.entries(details).map(([name, value]) => [name, masker.value(value)])),
  };
}

/** Whether a string at the finding's path, in any of the call's values, is masked whole. */
function holdsSecretAt(masker: Masker, decoded: DecodedCall, { path = [] }: Finding): boolean {
  const shown = masker.call(decoded);
  return SIDES.flatMap((side) => shown[side].flatMap((message) => valuesIn(shown.context, side, message))).some(
    ({ value }) =>
      leavesWhere(
        valueAt(value, addressable(path)) ?? NULL,
        (leaf) => leaf.kind === "string" && leaf.template?.length === 1,
      ).length > 0,
  );
}
