/** Gathers the seeds of a probe: those of the recording, and for the other wanted types those from the schema. */
import { TfwireError } from "../errors.js";
import { hasSucceeded } from "../model/records.js";
import type { Block } from "../protocol/block.js";
import { diagnosticsIn } from "../protocol/diagnostics.js";
import { inOneLine } from "../render/layout.js";
import { object, string } from "../values/value.js";
import type { Coverage } from "./coverage.js";
import { diagnosticText, errorOf } from "./processes.js";
import type { RecordedSeeds } from "./recorded-seeds.js";
import { findValidConfig } from "./schema-seeds.js";
import type { Seed, Settings } from "./seed.js";
import type { SeedSettings } from "./settings.js";
import type { TrialContext } from "./trial-run.js";

export interface SeedSources {
  readonly recorded: RecordedSeeds | undefined;
  readonly settings: SeedSettings;
  /** The types that the user has named. */
  readonly types: readonly string[] | undefined;
  /** Whether there is time to seed another type from its schema. */
  hasTime(): boolean;
}

/** Throws if the provider does not accept any of the settings, since nothing could then be checked. */
async function requireConfigured(all: readonly Settings[], { processes, secrets }: TrialContext): Promise<void> {
  let failure: string | undefined;
  for (const settings of all) {
    const { setUp } = await processes.with(settings);
    const failed = setUp.find(({ call }) => !hasSucceeded(call));
    if (!failed) return;
    failure = inOneLine(secrets.maskerFor(setUp).text(errorOf(failed)));
  }
  if (failure === undefined) return;
  throw new TfwireError(`the provider could not be configured: ${failure}`, "--set PATH=VALUE gives it a setting.");
}

/** The seed, or the provider's error. */
async function seedFromSchema(
  typeName: string,
  settings: Settings,
  { schemas, processes }: TrialContext,
): Promise<Seed | string> {
  const found = await findValidConfig(schemas.schema("resource", typeName)?.block as Block, async (config) => {
    const { client } = await processes.with(settings);
    const request = object({ type_name: string(typeName), config });
    const { call, response } = await processes.call(client, "ValidateResourceConfig", request);
    // A crash has no errors. The configuration then becomes the seed, whose first trial reports the crash.
    if (call.status !== "OK") await processes.close(client);
    return response.flatMap(diagnosticsIn).filter(({ isError }) => isError);
  });
  return "summary" in found ? diagnosticText(found) : { typeName, config: found, settings };
}

/** Notes in `coverage` which types have no seed, and why. */
export async function gatherSeeds(sources: SeedSources, context: TrialContext, coverage: Coverage): Promise<Seed[]> {
  const { recorded, settings, types, hasTime } = sources;
  const { schemas, secrets } = context;
  const allTypes = schemas.names("resource");
  const seeds = recorded?.seeds.filter(({ typeName }) => types?.includes(typeName) ?? true) ?? [];
  const recordedTypes = new Set(seeds.map(({ typeName }) => typeName));
  const fromSchema = (types ?? (recorded ? [] : allTypes)).filter((name) => !recordedTypes.has(name));
  const unusable = types ? [] : (recorded?.unusableTypes ?? []);
  const considered = new Set([...recordedTypes, ...fromSchema, ...unusable]);
  coverage.otherTypes = allTypes.filter((name) => !considered.has(name)).length;

  for (const typeName of unusable) {
    const reason = allTypes.includes(typeName)
      ? "no recorded plan has all of its values"
      : "this build does not have it";
    coverage.unseeded.push({ typeName, reason });
  }
  const schemaSettings = (): Settings => settings.of(recorded?.lastSettings);
  await requireConfigured(fromSchema.length > 0 ? [schemaSettings(), ...settings.all] : settings.all, context);
  for (const typeName of fromSchema) {
    const seed = hasTime() ? await seedFromSchema(typeName, schemaSettings(), context) : undefined;
    if (seed === undefined) coverage.untriedTypes += 1;
    else if (typeof seed === "string") coverage.unseeded.push({ typeName, reason: secrets.maskerFor([]).text(seed) });
    else seeds.push(seed);
  }
  return seeds;
}
