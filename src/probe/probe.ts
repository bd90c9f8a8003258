/** Looks for faults in a build of a provider, with variations of recorded or made-up configurations. */

import { basename } from "node:path";
import { unique } from "../collections.js";
import { TfwireError } from "../errors.js";
import { ProviderClient } from "../plugin/client.js";
import { unknownTypeHint } from "../plugin/request-checks.js";
import type { ProviderSchema } from "../protocol/schema.js";
import type { NamedSecrets } from "../secrets/secret-set.js";
import type { Progress } from "../store/indexer.js";
import type { StoredRecording } from "../store/stored-recording.js";
import type { Environment } from "../system/files.js";
import { now } from "../system/timers.js";
import { versionInName } from "../terraform/installed.js";
import { fullAddress } from "../terraform/provider-address.js";
import type { Value } from "../values/value.js";
import type { StandingObject } from "../verify/apply-preview.js";
import { reportingAbort } from "../verify/report-abort.js";
import { ProviderSettings } from "../verify/settings.js";
import type { Bug } from "./bugs.js";
import type { Coverage } from "./coverage.js";
import { gatherSeeds } from "./gather-seeds.js";
import { faultsOf } from "./judge.js";
import { ProbeSecrets } from "./probe-secrets.js";
import { Processes } from "./processes.js";
import { Random } from "./random.js";
import { RecordedSeeds } from "./recorded-seeds.js";
import { Search } from "./search.js";
import type { Level } from "./seed.js";
import { SeedSettings } from "./settings.js";
import { TrialRunner } from "./trial-runner.js";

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
  readonly callCount: number;
  readonly durationMs: number;
}

export const DEFAULT_TIMEOUT_MS = 30_000;
/** A call hangs if it takes this many times as long as the slowest recorded one. */
const TIMEOUT_FACTOR = 10;

/** However many types a provider has, seeding them may take only this share of the time. */
const SEEDING_SHARE = 0.5;

/** HashiCorp's SDKs trace every call unless they are told not to. Nobody reads that here, and it doubles the time. */
const WITHOUT_SDK_LOGS: Environment = { TF_LOG_SDK: "off", TF_LOG_SDK_PROTO: "off", TF_LOG_SDK_FRAMEWORK: "off" };

/** The address that core assumes for a resource type with no `required_providers` entry. */
function assumedAddress(schemas: ProviderSchema, binary: string): string {
  const [typeName = basename(binary)] = schemas.names("resource");
  return fullAddress(typeName.split("_")[0] ?? typeName, "terraform");
}

function requireTypes(types: readonly string[], schemas: ProviderSchema, provider: string): void {
  const unknown = types.find((typeName) => !schemas.message("resource", typeName));
  if (unknown === undefined) return;
  throw new TfwireError(`${provider} has no resource type ${unknown}`, unknownTypeHint(schemas, ["resource"], unknown));
}

/** Throws if the build does not start, or cannot be configured. */
export async function probe(options: ProbeOptions): Promise<ProbeResult> {
  const { binary, source, types, level, onProgress } = options;
  const env = { ...WITHOUT_SDK_LOGS, ...(options.env ?? process.env) };
  const startedAt = now();
  const hasTime = (share = 1): boolean => !options.signal?.aborted && now() - startedAt < options.budgetMs * share;

  const first = await ProviderClient.launch(binary, { env });
  await first.close();
  const { schemas, protocol } = first;
  const provider = options.provider ?? assumedAddress(schemas, binary);
  // A version in the file's name shows a release only if the address is known too.
  const build = { provider, protocol, binary, schemas, version: options.provider ? versionInName(binary) : null };
  requireTypes(types ?? [], schemas, provider);

  const secrets = new ProbeSecrets(source, options.secrets ?? {}, process.env);
  const settings = new SeedSettings(first, new ProviderSettings(options.settings ?? {}, process.env), secrets);
  const recorded = source && new RecordedSeeds(source, provider, { schemas, settings, secrets }, options.sessions);
  const timeoutMs = options.timeoutMs ?? Math.max(DEFAULT_TIMEOUT_MS, TIMEOUT_FACTOR * (recorded?.longestCallMs ?? 0));
  const processes = new Processes(() => ProviderClient.launch(binary, { env, address: provider }), timeoutMs);
  const context = { schemas, processes, secrets };
  const runner = new TrialRunner(context);
  const random = new Random(options.randomSeed);
  const search = new Search({
    ...context,
    runner,
    build,
    level,
    hasTime,
    random,
    onProgress,
    reveals: options.reveal ?? false,
  });
  const { coverage } = search;

  const seedAndSearch = async (): Promise<void> => {
    const seeds = await gatherSeeds(
      { recorded, settings, types, hasTime: () => hasTime(SEEDING_SHARE) },
      context,
      coverage,
    );
    const seededTypes = unique(seeds.map(({ typeName }) => typeName));
    if (level === "apply" && seeds.length > 0) {
      options.onApply?.(seededTypes, unique(seeds.map((seed) => seed.settings.masked)));
      const existing = recorded?.existing.filter(({ typeName }) => seededTypes.includes(typeName)) ?? [];
      for (const run of await runner.checkExistingObjects(existing)) await search.bugs.add(run, faultsOf(run));
    }
    await search.run(seeds);
  };
  await reportingAbort(seedAndSearch, () => runner.standing, options.onAbort).finally(() => {
    onProgress?.(1, 1);
    return processes.closeAll();
  });
  coverage.unapplied.push(...runner.stoppedTypes);
  const { callCount } = processes;
  return {
    schemas,
    bugs: search.bugs.all,
    coverage,
    standing: runner.standing,
    callCount,
    durationMs: now() - startedAt,
  };
}
