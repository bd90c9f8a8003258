/** Stores what a session's configuration says about its resources, and about its secrets. */
import type { SessionWriter } from "../store/writer.js";
import {
  type ConfigurationRequest,
  type ReadConfiguration,
  readConfigurationInChild,
} from "../terraform/configuration-reader.js";
import { quotedStringsIn } from "../terraform/configuration-tokens.js";

/**
 * The session's traffic is kept out of the file until its secrets are there, so that no reader can see a call that it
 * could not mask. The traffic itself does not wait.
 */
export class ConfigurationSaver {
  private reading: Promise<ReadConfiguration | undefined> | undefined;

  constructor(
    private readonly request: ConfigurationRequest,
    private readonly session: SessionWriter,
  ) {}

  /** Resolves once all that was started has been queued for writing. */
  async finished(): Promise<void> {
    await this.reading;
  }

  /** Only the first call counts. If the configuration cannot be read, the session does without. */
  save(): void {
    this.reading ??= this.session.holdTraffic(this.readAndSave());
  }

  /** Keeps what the user has typed at core's prompt, unless the variable turns out not to be sensitive. */
  saveTypedValue(name: string, typed: string): void {
    this.save();
    const saving = Promise.resolve(this.reading).then((read) => {
      // A variable whose type is a collection is typed in HCL.
      const texts = /^\s*[[{]/.test(typed) ? [typed, ...quotedStringsIn(typed)] : [typed];
      const values = texts.map((text) => ({ origin: `var.${name}`, text: text.normalize("NFC") }));
      if (!read?.openVariables.includes(name)) this.session.sensitiveValues(values);
      return read;
    });
    this.reading = this.session.holdTraffic(saving);
  }

  private async readAndSave(): Promise<ReadConfiguration | undefined> {
    const read = await readConfigurationInChild(this.request);
    if (!read) return undefined;
    this.session.configuration(read.configuration);
    this.session.sensitiveValues(read.values);
    return read;
  }
}
