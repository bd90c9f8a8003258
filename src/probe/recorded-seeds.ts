/** Takes seeds from a recording or a fixture: each different configuration that a resource had, with its object. */

import { actionOf } from "../analysis/rules/action.js";
import { compareText, groupBy, unique } from "../collections.js";
import { type Call, type DecodedCall, hasSucceeded } from "../model/records.js";
import { requestOf, responseOf } from "../protocol/messages.js";
import type { ProviderSchema } from "../protocol/schema.js";
import { maskDecodedCall } from "../secrets/mask-records.js";
import type { StoredRecording } from "../store/stored-recording.js";
import { exactKey } from "../values/equality.js";
import { isWhollyKnown, NULL, type Value } from "../values/value.js";
import { fitToBlock } from "../verify/fit-to-schema.js";
import type { ProbeSecrets } from "./probe-secrets.js";
import type { ExistingObject, RecordedObject, Seed, StateEntry } from "./seed.js";
import type { SeedSettings } from "./settings.js";
import { stateEntry } from "./state-entry.js";

type Sortable = Pick<Seed, "typeName"> & Partial<Pick<Seed, "config">>;

/** The object that a call leaves: the result of an apply or of a read, or what a plan starts from. */
function objectAfter(decoded: DecodedCall): StateEntry | undefined {
  const { call, context } = decoded;
  if (call.method.kind === "PlanResourceChange") {
    const request = requestOf(decoded);
    const identity = request.sentValue("prior_identity");
    return stateEntry(context, { state: request.prior_state, private: request.sentValue("prior_private"), identity });
  }
  const response = responseOf(decoded);
  const identity = response.sentValue("new_identity");
  return stateEntry(context, { state: response.new_state, private: response.sentValue("private"), identity });
}

/** Whether the object that a plan or an apply leaves is known to fit the call's configuration. */
function isSettledBy(decoded: DecodedCall): boolean {
  const { call } = decoded;
  if (!hasSucceeded(call) || call.severity === "error") return false;
  return call.method.kind === "ApplyResourceChange" || actionOf(decoded) === "no-op";
}

/** Whether a story ends with the delete of its object. Under `create_before_destroy`, the last delete is of the old one. */
function endsDestroyed(calls: readonly Call[]): boolean {
  const last = calls.findLast(({ method }) => method.role === "change" || method.role === "read");
  if (last?.step !== "delete" || !hasSucceeded(last)) return false;
  return !calls.some(({ step, launch }) => step === "create" && launch === last.launch);
}

/** Core plans resources in parallel, so their recorded order is chance. It must not decide which variations are tried. */
function byContent(a: Sortable, b: Sortable): number {
  return compareText(a.typeName, b.typeName) || compareText(exactKey(a.config ?? NULL), exactKey(b.config ?? NULL));
}

export class RecordedSeeds {
  readonly seeds: Seed[];
  /** The recorded types that the build does not have, or whose configuration was never wholly known. */
  readonly unusableTypes: string[];
  /** From all sessions, also those that give no seeds. */
  readonly existing: ExistingObject[] = [];
  private readonly calls: readonly Call[];
  private readonly settingsByLaunch = new Map<number, Value>();
  private readonly versions: ReadonlyMap<number, string | null>;

  constructor(
    private readonly source: StoredRecording,
    provider: string,
    private readonly build: { schemas: ProviderSchema; settings: SeedSettings; secrets: ProbeSecrets },
    private readonly sessions?: readonly number[],
  ) {
    this.calls = [...source.calls()].filter((call) => call.provider === provider);
    this.versions = new Map(source.launches().map(({ id, version }) => [id, version]));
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
    this.seeds = [...distinct.values()].sort(byContent);
    this.existing.sort((a, b) => byContent(a.seed ?? a, b.seed ?? b));
    const seeded = new Set(this.seeds.map(({ typeName }) => typeName));
    const chosenTypes = unique(ofResources.filter((call) => this.isChosen(call)).map(({ typeName }) => typeName));
    this.unusableTypes = chosenTypes.filter((name) => !seeded.has(name));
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

  private isChosen({ session }: Call): boolean {
    return this.sessions?.includes(session) ?? true;
  }

  private masked(call: Call): DecodedCall {
    return maskDecodedCall(this.build.secrets.masker, this.source.decode(call));
  }

  /** The story's seeds. It also takes note of its object, if that may still exist. */
  private seedsOfStory(calls: readonly Call[]): Seed[] {
    const seeds = calls.filter((call) => this.isChosen(call)).flatMap((call) => this.seedOf(call) ?? []);
    const existing = endsDestroyed(calls) ? undefined : this.existingObjectOf(calls);
    if (existing) this.existing.push(existing);
    const current = existing?.seed;
    if (!current?.recorded || !this.isChosen(calls.at(-1) as Call)) return seeds;
    return [...seeds, { ...current, recorded: { ...current.recorded, isCurrent: true } }];
  }

  private existingObjectOf(calls: readonly Call[]): ExistingObject | undefined {
    const { schemas, settings, secrets } = this.build;
    for (const call of calls.toReversed()) {
      const masked = this.masked(call);
      const stored = objectAfter(masked);
      if (!stored || !schemas.message("resource", call.typeName)) continue;
      const seed = this.seedOf(call);
      return {
        typeName: call.typeName,
        settings: settings.of(this.settingsByLaunch.get(call.launch) ?? this.lastSettings),
        entry: objectAfter(secrets.unmaskCall(masked)) ?? stored,
        hasStandIns: secrets.needsStandIns(stored.attributes),
        seed: seed?.recorded && seed,
      };
    }
    return undefined;
  }

  private seedOf(call: Call): Seed | undefined {
    const { schemas, settings, secrets } = this.build;
    const { typeName, method, launch } = call;
    const block = schemas.schema("resource", typeName)?.block;
    const recordedSettings = this.settingsByLaunch.get(launch);
    const hasConfig = method.kind === "PlanResourceChange" || method.kind === "ApplyResourceChange";
    if (!block || !hasConfig || !recordedSettings) return undefined;

    const masked = this.masked(call);
    const { config } = requestOf(masked);
    if (config.kind !== "object" || !isWhollyKnown(config)) return undefined;
    const entry = isSettledBy(masked) ? objectAfter(secrets.unmaskCall(masked)) : undefined;
    const build = { version: this.versions.get(launch) ?? null, schemas: masked.context.schemas };
    const recorded: RecordedObject | undefined = entry && { entry, config, build, isCurrent: false };
    return { typeName, config: fitToBlock(config, block), settings: settings.of(recordedSettings), recorded };
  }
}
