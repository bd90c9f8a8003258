/** What is sensitive in the commands that a replay is serving, so that its messages can mask their values. */
import type { DecodedCall, SecretRecord } from "../model/records.js";
import type { ProviderSchema } from "../protocol/schema.js";
import { DeclaredMarks } from "../secrets/declared-marks.js";
import { DECLARED_SENSITIVE } from "../secrets/reasons.js";
import {
  type ConfigurationRequest,
  type ReadConfiguration,
  readConfigurationInChild,
} from "../terraform/configuration-reader.js";

interface WatchedCommand {
  readonly request: ConfigurationRequest;
  reading?: Promise<ReadConfiguration | undefined>;
}

export class LiveMarks {
  private readonly commands = new Set<WatchedCommand>();

  /** `schemas` are those of the fixture's providers. */
  constructor(private readonly schemas: readonly ProviderSchema[]) {}

  /** A command has begun. Call the function that this returns when it has ended. */
  watch(request: ConfigurationRequest): () => void {
    const command = { request };
    this.commands.add(command);
    return () => this.commands.delete(command);
  }

  /**
   * What the running commands' configurations mark in these calls, or undefined if that cannot be known. Most replays
   * never need this, so a configuration is read only now.
   */
  async secretsIn(calls: readonly DecodedCall[]): Promise<SecretRecord[] | undefined> {
    if (this.commands.size === 0) return undefined;
    const secrets: SecretRecord[] = [];
    for (const command of [...this.commands]) {
      command.reading ??= readConfigurationInChild(command.request);
      const read = await command.reading;
      const marks = read && new DeclaredMarks(read.configuration, read.values, this.schemas);
      if (!read || !marks?.isComplete || marks.places.uncertainBlocks().length > 0) return undefined;
      secrets.push(
        ...calls.flatMap((call) => marks.inspect(call).secrets),
        ...read.values.map((value) => ({ ...value, reason: DECLARED_SENSITIVE })),
      );
    }
    return secrets;
  }
}
