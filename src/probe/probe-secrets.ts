/** Fills secrets in on the way to the provider, and masks them in all that a probe shows or writes. */

import { withDirectory } from "../fixture/directories.js";
import type { DecodedCall, SecretRecord } from "../model/records.js";
import { secretsInCall } from "../secrets/collect.js";
import { Masker } from "../secrets/masker.js";
import { type NamedSecrets, SecretSet } from "../secrets/secret-set.js";
import { StandIns } from "../secrets/stand-in-text.js";
import { unmaskMessage, unmaskValue } from "../secrets/stand-ins.js";
import { readOpenTexts, readSecrets } from "../store/secret-index.js";
import type { StoredRecording } from "../store/stored-recording.js";
import type { Environment } from "../system/files.js";
import { rewriteValue } from "../values/rewrite.js";
import { secretsOfValue } from "../values/template.js";
import type { Type } from "../values/type.js";
import type { Value } from "../values/value.js";
import { secretVariable } from "../verify/supplied-secrets.js";

export class ProbeSecrets {
  /** Masks the seeds. Its ids are those of `standIns`. */
  readonly masker: Masker;
  readonly standIns: StandIns;
  private readonly recorded: readonly SecretRecord[];
  private readonly supplied = new Set<string>();

  constructor(
    private readonly source: StoredRecording | undefined,
    private readonly named: NamedSecrets,
    private readonly env: Environment,
  ) {
    this.recorded = source ? readSecrets(source) : [];
    this.masker = this.maskerFor([]);
    this.standIns = new StandIns((id) => source?.secretShape(id) ?? this.masker.secrets.shapeOf(id));
  }

  /** Takes note of a text that the user has supplied for a secret. */
  addSupplied(text: string): void {
    this.supplied.add(text);
  }

  /** A masker that also knows the secrets in these live calls. */
  maskerFor(calls: readonly DecodedCall[]): Masker {
    const { source } = this;
    const supplied = [...this.supplied].map((text) => ({ text, reason: "supplied" }));
    const records = [...this.recorded, ...supplied, ...calls.flatMap(secretsInCall)];
    const openTexts = source && (() => readOpenTexts(source));
    return new Masker(new SecretSet(records, this.named, source?.contents.firstFreeSecret, openTexts));
  }

  /** A masked value as the provider gets it. */
  unmask(masked: Value, type: Type | undefined): Value {
    return inWorkingDirectory(unmaskValue(masked, type, this.textOf));
  }

  unmaskCall(masked: DecodedCall): DecodedCall {
    const unmask = (side: "request" | "response"): Value[] =>
      masked[side].map((message) => inWorkingDirectory(unmaskMessage(masked.context, side, message, this.textOf)));
    return { ...masked, request: unmask("request"), response: unmask("response") };
  }

  /** Whether a masked value has a secret whose text is not known. */
  needsStandIns(masked: Value): boolean {
    const isKnown = (id: number): boolean =>
      (this.env[secretVariable(id)] ?? this.masker.secrets.textOf(id)) !== undefined;
    return !secretsOfValue(masked).every(isKnown);
  }

  /** A recording has the real text. For a fixture, the user can supply it. */
  private readonly textOf = (id: number): string => {
    const supplied = this.env[secretVariable(id)];
    if (supplied !== undefined) this.addSupplied(supplied);
    return supplied ?? this.masker.secrets.textOf(id) ?? this.standIns.textOf(id);
  };
}

/** A fixture has a marker in place of the directory in which it was recorded. */
export function inWorkingDirectory(value: Value): Value {
  return rewriteValue(value, { text: (text) => withDirectory(text, "."), secret: (id) => id });
}
