/** Finds where a configuration has moved on since its fixture was recorded. */
import { unique } from "../collections.js";
import type { Fixture, FixtureLaunch } from "../fixture/read.js";
import type { SchemaKind } from "../protocol/schema.js";
import { type Module, placeOf } from "../terraform/configuration.js";
import { LOCK_FILE, type Lock } from "../terraform/installed.js";
import { addressesOfRecorded } from "../terraform/provider-address.js";
import { providerRequirements, resourceProviders } from "../terraform/requirements.js";
import { meetsConstraint } from "../terraform/version-constraints.js";

const SCHEMA_KINDS: Readonly<Record<string, SchemaKind>> = {
  resource: "resource",
  data: "data",
  ephemeral: "ephemeral",
};

/** One sentence for each provider whose recorded version the lock file or a constraint rules out. */
export function versionProblems(
  launches: readonly FixtureLaunch[],
  locks: ReadonlyMap<string, Lock>,
  modules: readonly Module[],
): string[] {
  const requirements = providerRequirements(modules);
  const problems = launches.flatMap(({ provider, version }) => {
    // A build of one's own has no version.
    if (version === null) return [];
    const addresses = addressesOfRecorded(provider);
    const recorded = `the fixture has ${provider} ${version}`;
    const unmet = requirements.find(
      (each) =>
        each.addresses.some((address) => addresses.includes(address)) &&
        !meetsConstraint(version, each.constraint ?? version),
    );
    if (unmet) return [`${recorded}, but ${unmet.place} asks for ${JSON.stringify(unmet.constraint)}`];
    const locked = addresses.flatMap((address) => locks.get(address)?.version ?? []);
    return locked.length === 0 || locked.includes(version)
      ? []
      : [`${recorded}, but ${LOCK_FILE} selects ${locked[0]}`];
  });
  return unique(problems);
}

/** The types, each with a place that uses it, that belong to one of `providers` and that the fixture has no schema for. */
export function missingTypes(fixture: Fixture, modules: readonly Module[], providers: readonly string[]): string[] {
  const root = modules[0]?.directory ?? "";
  const placesByType = new Map<string, string>();
  for (const { block, addresses } of modules.flatMap((module) => resourceProviders(module, root))) {
    const [typeName = ""] = block.labels;
    const isOfBlock = ({ provider }: FixtureLaunch): boolean =>
      providers.includes(provider) && addressesOfRecorded(provider).some((address) => addresses.includes(address));
    const schemas = fixture.launches
      .filter(isOfBlock)
      .map((launch) => launch.schemas)
      .filter(({ isEmpty }) => !isEmpty);
    const isMissing =
      schemas.length > 0 && schemas.every((each) => !each.message(SCHEMA_KINDS[block.name] ?? "resource", typeName));
    const name = block.name === "resource" ? typeName : `${block.name}.${typeName}`;
    if (isMissing && !placesByType.has(name)) placesByType.set(name, placeOf(block, block, root));
  }
  return [...placesByType].map(([name, place]) => `${name} (${place})`);
}
