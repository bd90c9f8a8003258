/** What the configuration of a command under replay says. Most replays never need it, so it is read on first use. */
import type { IgnoreRule } from "../fixture/ignore-rules.js";
import type { DecodedCall, SecretRecord } from "../model/records.js";
import type { ProviderSchema } from "../protocol/schema.js";
import { DeclaredMarks } from "../secrets/declared-marks.js";
import { DECLARED_SENSITIVE } from "../secrets/reasons.js";
import {
  type ConfigurationRequest,
  type ReadConfiguration,
  readConfigurationInChild,
} from "../terraform/configuration-reader.js";
import { rulesForInputsFrom } from "./sibling-inputs.js";

export class LiveConfiguration {
  private reading: Promise<ReadConfiguration | undefined> | undefined;

  constructor(private readonly request: ConfigurationRequest) {}

  /** What it marks in these calls, or undefined if that cannot be known. `schemas` are those of the fixture's providers. */
  async secretsIn(
    calls: readonly DecodedCall[],
    schemas: readonly ProviderSchema[],
  ): Promise<SecretRecord[] | undefined> {
    const read = await this.read();
    const marks = read && new DeclaredMarks(read.configuration, read.values, schemas);
    if (!read || !marks?.isComplete || marks.places.uncertainBlocks().length > 0) return undefined;
    return [
      ...calls.flatMap((call) => marks.inspect(call).secrets),
      ...read.values.map((value) => ({ ...value, reason: DECLARED_SENSITIVE })),
    ];
  }

  /** Rules for the arguments that it computes from resources of these types. */
  async inputsFrom(types: ReadonlySet<string>): Promise<IgnoreRule[]> {
    return rulesForInputsFrom(types, (await this.read())?.configuration.marks?.blocks ?? []);
  }

  private read(): Promise<ReadConfiguration | undefined> {
    this.reading ??= readConfigurationInChild(this.request);
    return this.reading;
  }
}
