/** Takes seeds from a recording or a fixture: each different configuration that a resource had, with its object. */

import { actionOf } from "../analysis/rules/action.js";
import { groupBy } from "../collections.js";
import type { Call, DecodedCall } from "../model/records.js";
import { requestOf, responseOf } from "../protocol/messages.js";
import type { ProviderSchema } from "../protocol/schema.js";
import { maskDecodedCall } from "../secrets/mask-records.js";
import type { StoredRecording } from "../store/stored-recording.js";
import { exactKey } from "../values/equality.js";
import { isWhollyKnown, type Value } from "../values/value.js";
import { fitToBlock } from "../verify/fit-to-schema.js";
import type { ProbeSecrets } from "./probe-secrets.js";
import type { RecordedObject, Seed, StateEntry } from "./seed.js";
import type { SeedSettings } from "./settings.js";
import { sentField, stateEntry } from "./state-entry.js";

function hasSucceeded({ status, failed }: Call): boolean {
  return status === "OK" && !failed;
}

/** The object that is known to fit a call's configuration: the result of an apply, or what an empty plan leaves as it is. */
function settledObject(decoded: DecodedCall): StateEntry | undefined {
  const { call, context } = decoded;
  if (!hasSucceeded(call) || call.severity === "error") return undefined;
  const request = requestOf(decoded);
  const response = responseOf(decoded);
  if (call.method.kind === "ApplyResourceChange") {
    const identity = sentField(response, "new_identity");
    return stateEntry(context, { state: response.new_state, private: sentField(response, "private"), identity });
  }
  if (actionOf(decoded) !== "no-op") return undefined;
  const identity = sentField(request, "prior_identity");
  return stateEntry(context, { state: request.prior_state, private: sentField(request, "prior_private"), identity });
}

export class RecordedSeeds {
  readonly seeds: Seed[];
  /** The recorded types that the build does not have, or whose configuration was never wholly known. */
  readonly unusableTypes: string[];
  /** Each object that the recording leaves standing, as the seed of its last configuration. */
  readonly standing: Seed[] = [];
  private readonly calls: readonly Call[];
  private readonly settingsByLaunch = new Map<number, Value>();
  private readonly versions: ReadonlyMap<number, string | null>;

  constructor(
    private readonly source: StoredRecording,
    provider: string,
    private readonly build: { schemas: ProviderSchema; settings: SeedSettings; secrets: ProbeSecrets },
    sessions?: readonly number[],
  ) {
    this.calls = [...source.calls({ sessions })].filter((call) => call.provider === provider);
    this.versions = new Map(source.launches(sessions).map(({ id, version }) => [id, version]));
    for (const call of this.calls.filter(({ method }) => method.kind === "ConfigureProvider")) {
      const { config } = requestOf(source.decode(call));
      if (isWhollyKnown(config)) this.settingsByLaunch.set(call.launch, config);
    }

    const ofResources = this.calls.filter(({ method, story }) => method.subject === "resource" && story !== null);
    const distinct = new Map<string, Seed>();
    for (const story of groupBy(ofResources, (call) => call.story).values()) {
      for (const seed of this.seedsOfStory(story)) {
        const key = `${seed.typeName} ${exactKey(seed.settings.live)} ${exactKey(seed.config)}`;
        if (seed.recorded || !distinct.has(key)) distinct.set(key, seed);
      }
    }
    this.seeds = [...distinct.values()];
    const seeded = new Set(this.seeds.map(({ typeName }) => typeName));
    this.unusableTypes = [...new Set(ofResources.map(({ typeName }) => typeName))].filter((name) => !seeded.has(name));
  }

  /** The last settings that were wholly known. */
  get lastSettings(): Value | undefined {
    return [...this.settingsByLaunch.values()].at(-1);
  }

  /** The longest that the provider took to answer. */
  get longestCallMs(): number {
    const answered = this.calls.filter((call) => call.method.subject && hasSucceeded(call));
    return answered.reduce(
      (longest, { startedAt, endedAt }) => Math.max(longest, (endedAt ?? startedAt) - startedAt),
      0,
    );
  }

  private seedsOfStory(calls: readonly Call[]): Seed[] {
    const seeds = calls.flatMap((call) => this.seedOf(call) ?? []);
    const last = seeds.findLast(({ recorded }) => recorded);
    const lastWrite = calls.findLast((call) => call.method.role === "change" && hasSucceeded(call));
    // Under `create_before_destroy`, the delete that comes last is that of the old object.
    const wasReplaced = calls.some(({ step, session }) => step === "create" && session === lastWrite?.session);
    if (!last?.recorded || (lastWrite?.step === "delete" && !wasReplaced)) return seeds;
    const current = { ...last, recorded: { ...last.recorded, isCurrent: true } };
    this.standing.push(current);
    return [...seeds, current];
  }

  private seedOf(call: Call): Seed | undefined {
    const { schemas, settings, secrets } = this.build;
    const { typeName, method, launch } = call;
    const block = schemas.schema("resource", typeName)?.block;
    const recordedSettings = this.settingsByLaunch.get(launch);
    const hasConfig = method.kind === "PlanResourceChange" || method.kind === "ApplyResourceChange";
    if (!block || !hasConfig || !recordedSettings) return undefined;

    const masked = maskDecodedCall(secrets.masker, this.source.decode(call));
    const { config } = requestOf(masked);
    if (config.kind !== "object" || !isWhollyKnown(config)) return undefined;
    const entry = settledObject(secrets.unmaskCall(masked));
    const build = { version: this.versions.get(launch) ?? null, schemas: masked.context.schemas };
    const recorded: RecordedObject | undefined = entry && { entry, config, build, isCurrent: false };
    return { typeName, config: fitToBlock(config, block), settings: settings.of(recordedSettings), recorded };
  }
}
