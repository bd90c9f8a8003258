/** Makes the provider's settings for a seed, from the recorded ones and those that the user supplies. */
import { ensure } from "../collections.js";
import { TfwireError } from "../errors.js";
import { type DecodedCall, unrecordedCall } from "../model/records.js";
import type { ProviderClient } from "../plugin/client.js";
import { completeBlock } from "../protocol/block.js";
import { conform } from "../values/conform.js";
import { exactKey } from "../values/equality.js";
import { get, isNull, object, type Value } from "../values/value.js";
import { shownSettings } from "../verify/apply-preview.js";
import { fitToBlock } from "../verify/fit-to-schema.js";
import type { ProviderSettings } from "../verify/settings.js";
import { isRequired } from "./examples.js";
import { inWorkingDirectory, type ProbeSecrets } from "./probe-secrets.js";
import type { Settings } from "./seed.js";

export class SeedSettings {
  /** Seeds with equal settings share one object, and so one process. */
  private readonly byValue = new Map<string, Settings>();
  private readonly byRecorded = new Map<string, Settings>();

  constructor(
    private readonly client: Pick<ProviderClient, "schemas" | "method">,
    private readonly given: ProviderSettings,
    private readonly secrets: ProbeSecrets,
  ) {}

  get all(): Settings[] {
    return [...this.byValue.values()];
  }

  /** `recorded` is masked only if it is from a fixture. Throws if the user has to supply a setting, and has not. */
  of(recorded: Value = object({})): Settings {
    return ensure(this.byRecorded, exactKey(recorded), () => {
      const settings = this.complete(recorded);
      return ensure(this.byValue, exactKey(settings.live), () => settings);
    });
  }

  private complete(recorded: Value): Settings {
    const { schemas } = this.client;
    const block = schemas.schema("provider")?.block;
    if (!block) return { live: object({}), masked: object({}) };

    const context = { method: this.client.method("ConfigureProvider"), schemas, typeName: "" };
    const request = [object({ config: fitToBlock(recorded, block) })];
    const call: DecodedCall = { call: unrecordedCall("", context), context, request, response: [] };
    const typed = (config: Value): Value => conform(completeBlock(block, config), block.type, { fill: true });
    const live = typed(inWorkingDirectory(this.given.configFor(call)));
    for (const text of this.given.suppliedSecrets) this.secrets.addSupplied(text);

    const missing = [...block.members.values()].filter(
      (member) => isRequired(member) && isNull(get(live, member.name)),
    );
    if (missing.length > 0) {
      const names = missing.map(({ name }) => name);
      throw new TfwireError(
        `the provider needs a value for ${names.join(" and ")}`,
        `Give it with --set '${names[0]}=VALUE'.`,
      );
    }
    const [masked = live] = shownSettings([call], this.given, this.secrets.masker);
    return { live, masked: typed(masked) };
  }
}
