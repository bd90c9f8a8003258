/** Looks for faults in a build of a provider, with variations of recorded or made-up configurations. */
import { basename } from "node:path";
import { unique } from "../collections.js";
import { TfwireError } from "../errors.js";
import { ProviderClient } from "../plugin/client.js";
import { addExitHook } from "../plugin/exit-hook.js";
import { unknownTypeHint } from "../plugin/request-checks.js";
import type { Block } from "../protocol/block.js";
import { diagnosticsIn } from "../protocol/diagnostics.js";
import type { ProviderSchema } from "../protocol/schema.js";
import type { NamedSecrets } from "../secrets/secret-set.js";
import type { Progress } from "../store/indexer.js";
import type { StoredRecording } from "../store/stored-recording.js";
import type { Environment } from "../system/files.js";
import { now } from "../system/timers.js";
import { versionInName } from "../terraform/installed.js";
import { fullAddress } from "../terraform/provider-address.js";
import { object, string, type Value } from "../values/value.js";
import type { StandingObject } from "../verify/apply-preview.js";
import { ProviderSettings } from "../verify/settings.js";
import type { Bug } from "./bugs.js";
import type { Coverage } from "./coverage.js";
import { ProbeSecrets } from "./probe-secrets.js";
import { errorOf, hasFailed, Processes } from "./processes.js";
import { Random } from "./random.js";
import { RecordedSeeds } from "./recorded-seeds.js";
import { findValidConfig } from "./schema-seeds.js";
import { Search } from "./search.js";
import type { Level, Seed, Settings } from "./seed.js";
import { SeedSettings } from "./settings.js";
import type { TrialContext } from "./trial-run.js";

export interface ProbeOptions {
  readonly binary: string;
  /** Undefined if nothing says which provider the binary is. */
  readonly provider: string | undefined;
  /** An indexed recording or fixture of that provider. Without one, the seeds are made from the schema. */
  readonly source?: StoredRecording;
  readonly sessions?: readonly number[];
  /** Only these resource types. One that the source lacks is seeded from its schema. */
  readonly types?: readonly string[];
  readonly level: Level;
  readonly settings?: Readonly<Record<string, string>>;
  readonly secrets?: NamedSecrets;
  readonly reveal?: boolean;
  /** The provider's environment. */
  readonly env?: Environment;
  readonly randomSeed: number;
  readonly budgetMs: number;
  /** How long a call may take. The default is `DEFAULT_TIMEOUT_MS`, or more if a recorded call was slow. */
  readonly timeoutMs?: number;
  /** Ends the probe after the variation that is under way. */
  readonly signal?: AbortSignal;
  /** Called before anything is applied, with the masked settings. */
  readonly onApply?: (types: readonly string[], settings: readonly Value[]) => void;
  readonly onProgress?: Progress;
  /** Called if an exception or a signal ends a probe that has left objects standing. */
  readonly onAbort?: (standing: readonly StandingObject[]) => void;
}

export interface ProbeResult {
  readonly schemas: ProviderSchema;
  readonly bugs: readonly Bug[];
  readonly coverage: Coverage;
  readonly standing: readonly StandingObject[];
  /** How many of the provider's resource types are neither in the source nor asked for. */
  readonly otherTypeCount: number;
  readonly callCount: number;
  readonly durationMs: number;
}

export const DEFAULT_TIMEOUT_MS = 30_000;
/** A call hangs if it takes this many times as long as the slowest recorded one. */
const TIMEOUT_FACTOR = 10;

/** HashiCorp's SDKs trace every call unless they are told not to. Nobody reads that here, and it doubles the time. */
const WITHOUT_SDK_LOGS: Environment = { TF_LOG_SDK: "off", TF_LOG_SDK_PROTO: "off", TF_LOG_SDK_FRAMEWORK: "off" };

/** The address that core assumes for a resource type with no `required_providers` entry. */
function assumedAddress(schemas: ProviderSchema, binary: string): string {
  const [typeName = basename(binary)] = schemas.names("resource");
  return fullAddress(typeName.split("_")[0] ?? typeName, "terraform");
}

/** Throws if the provider does not accept any of the settings, since nothing could then be checked. */
async function requireConfigured(all: readonly Settings[], { processes, secrets }: TrialContext): Promise<void> {
  let failure = "";
  for (const settings of all) {
    const { setUp } = await processes.with(settings);
    const failed = setUp.find(hasFailed);
    if (!failed) return;
    failure = secrets.maskerFor(setUp).text(errorOf(failed));
  }
  if (failure)
    throw new TfwireError(`the provider refuses its settings: ${failure}`, "Give them with --set PATH=VALUE.");
}

async function seedFromSchema(
  typeName: string,
  settings: Settings,
  { schemas, processes }: TrialContext,
): Promise<Seed | string> {
  const found = await findValidConfig(schemas.schema("resource", typeName)?.block as Block, async (config) => {
    const { client } = await processes.with(settings);
    const { call, response } = await processes.call(
      client,
      "ValidateResourceConfig",
      object({ type_name: string(typeName), config }),
    );
    // A crash has no errors. The configuration then becomes the seed, whose first trial reports the crash.
    if (call.status !== "OK") await processes.close(client);
    return response.flatMap(diagnosticsIn).filter(({ isError }) => isError);
  });
  return "summary" in found
    ? [found.summary, found.detail].filter(Boolean).join(": ")
    : { typeName, config: found, settings };
}

/** Throws if the build does not start, or cannot be configured. */
export async function probe(options: ProbeOptions): Promise<ProbeResult> {
  const { binary, source, types, level } = options;
  const env = { ...WITHOUT_SDK_LOGS, ...(options.env ?? process.env) };
  const startedAt = now();
  const first = await ProviderClient.launch(binary, { env });
  await first.close();
  const { schemas, protocol } = first;
  const provider = options.provider ?? assumedAddress(schemas, binary);
  for (const typeName of types ?? []) {
    if (schemas.message("resource", typeName)) continue;
    throw new TfwireError(
      `${provider} has no resource type ${typeName}`,
      unknownTypeHint(schemas, ["resource"], typeName),
    );
  }

  const secrets = new ProbeSecrets(source, options.secrets ?? {}, process.env);
  const settings = new SeedSettings(first, new ProviderSettings(options.settings ?? {}, process.env), secrets);
  const recorded = source && new RecordedSeeds(source, provider, { schemas, settings, secrets }, options.sessions);
  const isWanted = ({ typeName }: Pick<Seed, "typeName">): boolean => types?.includes(typeName) ?? true;
  const seeds = recorded?.seeds.filter(isWanted) ?? [];
  const wantedTypes = types ?? (recorded ? [] : schemas.names("resource"));
  const unrecordedTypes = wantedTypes.filter((name) => !seeds.some(({ typeName }) => typeName === name));
  const schemaSettings = unrecordedTypes.length > 0 ? settings.of(recorded?.lastSettings) : undefined;

  const timeoutMs = options.timeoutMs ?? Math.max(DEFAULT_TIMEOUT_MS, TIMEOUT_FACTOR * (recorded?.longestCallMs ?? 0));
  const processes = new Processes(() => ProviderClient.launch(binary, { env, address: provider }), timeoutMs);
  const hasTime = (share = 1): boolean => !options.signal?.aborted && now() - startedAt < options.budgetMs * share;
  // A version in the file's name shows a release only if the address is known too.
  const version = options.provider === undefined ? null : versionInName(binary);
  const context = { schemas, processes, secrets };
  const search = new Search({
    ...context,
    build: { provider, protocol, binary, version, schemas },
    level,
    hasTime,
    reveals: options.reveal ?? false,
    random: new Random(options.randomSeed),
    onProgress: options.onProgress,
  });
  const { coverage } = search;

  const reportAbort = (): void => {
    if (search.standing.length > 0) options.onAbort?.(search.standing);
  };
  const removeExitHook = addExitHook(reportAbort);
  try {
    await requireConfigured(settings.all, context);
    for (const typeName of unrecordedTypes) {
      // Half of the time is kept for the variations, however many types the provider has.
      const seed = hasTime(0.5) ? await seedFromSchema(typeName, schemaSettings as Settings, context) : undefined;
      if (seed === undefined) coverage.untriedTypes += 1;
      else if (typeof seed === "string") coverage.unseeded.push({ typeName, reason: secrets.maskerFor([]).text(seed) });
      else seeds.push(seed);
    }
    for (const typeName of types ? [] : (recorded?.unusableTypes ?? [])) {
      const reason = schemas.message("resource", typeName)
        ? "no recorded plan has all of its values"
        : "this build does not have it";
      coverage.unseeded.push({ typeName, reason });
    }
    if (level === "apply" && seeds.length > 0) {
      options.onApply?.(
        unique(seeds.map(({ typeName }) => typeName)),
        unique(seeds.map((seed) => seed.settings.masked)),
      );
    }
    await search.protect(recorded?.standing.filter(isWanted) ?? []);
    await search.run(seeds);
  } catch (error) {
    reportAbort();
    throw error;
  } finally {
    removeExitHook();
    options.onProgress?.(1, 1);
    await processes.closeAll();
  }
  const consideredTypes = new Set([...seeds, ...coverage.unseeded].map(({ typeName }) => typeName));
  const otherTypeCount =
    schemas.names("resource").filter((name) => !consideredTypes.has(name)).length - coverage.untriedTypes;
  const { callCount } = processes;
  return {
    schemas,
    bugs: search.bugs.all,
    coverage,
    standing: search.standing,
    otherTypeCount,
    callCount,
    durationMs: now() - startedAt,
  };
}
