/** Turns the masked state that a session started from into a state file, with stand-ins for its secrets. */
import type { Fixture, FixtureSession } from "../fixture/read.js";
import { blockOfObject } from "../fixture/read-state.js";
import type { StoredObject, StoredOutput } from "../model/start-state.js";
import type { ProviderSchema } from "../protocol/schema.js";
import type { StandIns } from "../secrets/stand-in-text.js";
import { unmaskValue } from "../secrets/stand-ins.js";
import { DEFAULT_HOSTS } from "../terraform/provider-address.js";
import { stateFileText } from "../terraform/state-contents.js";
import { same } from "../values/equality.js";
import { asRawState, fitRawState, withWrappersRead } from "../values/json-value.js";
import { type Path, stepName } from "../values/path.js";
import { masked, parsePlaceholders } from "../values/template.js";
import { DYNAMIC, type Type } from "../values/type.js";
import { get, mapChildren, object, textOf, type Value } from "../values/value.js";

/** How Terraform 0.12 names a provider configuration, such as `module.a.provider.aws.west`. */
const LEGACY_PROVIDER = /(^|\.)provider\.([\w-]+)/;

/** Only its type tells a masked bool from a masked number, so the types are found first where they can be. */
function unmaskRaw(raw: Value, type: Type | undefined, { textOf: lookup }: StandIns): Value {
  const typed = type && fitRawState(raw, type);
  if (typed && same(asRawState(typed), raw)) return asRawState(unmaskValue(typed, type, lookup));
  return asRawState(
    mapChildren(withWrappersRead(raw), (member) => unmaskValue(member, member.type && DYNAMIC, lookup)),
  );
}

function unmaskText(text: string, standIns: StandIns): string {
  return textOf(unmaskValue(masked(parsePlaceholders(text)), undefined, standIns.textOf));
}

function unmaskPath(path: Path, standIns: StandIns): Path {
  return path.map((step) => (typeof step === "object" ? { key: unmaskText(stepName(step) ?? "", standIns) } : step));
}

export function unmaskObject(
  stored: StoredObject,
  schemas: readonly ProviderSchema[],
  standIns: StandIns,
): StoredObject {
  return {
    ...stored,
    address: unmaskText(stored.address, standIns),
    attributes: unmaskRaw(stored.attributes, blockOfObject(stored.address, schemas)?.type, standIns),
    identity: stored.identity && unmaskRaw(stored.identity, undefined, standIns),
    sensitive: stored.sensitive.map((path) => unmaskPath(path, standIns)),
  };
}

function unmaskOutput(output: StoredOutput, standIns: StandIns): StoredOutput {
  return { ...output, content: get(unmaskRaw(object({ output: output.content }), undefined, standIns), "output") };
}

export function isEmptyStart({ startState }: FixtureSession): boolean {
  return !startState || startState.objects.length + startState.outputs.length === 0;
}

/** Whether the state has provider addresses that only Terraform 0.12 and 0.13 read. */
export function hasLegacyProviders({ startState }: FixtureSession): boolean {
  return startState?.objects.some(({ provider }) => LEGACY_PROVIDER.test(provider)) ?? false;
}

/** With `modernises`, the providers of Terraform 0.12 get their addresses in the `hashicorp` namespace. */
export function startStateText(
  fixture: Fixture,
  session: FixtureSession,
  { modernises }: { modernises: boolean },
): string {
  const { objects = [], outputs = [] } = session.startState ?? {};
  const schemas = fixture.launches.filter((launch) => launch.session === session.id).map((launch) => launch.schemas);
  const providerOf = ({ provider }: StoredObject): string =>
    modernises ? provider.replace(LEGACY_PROVIDER, `$1provider["${DEFAULT_HOSTS.terraform}/hashicorp/$2"]`) : provider;
  return stateFileText({
    objects: objects.map((stored) => ({
      ...unmaskObject(stored, schemas, fixture.standIns),
      provider: providerOf(stored),
    })),
    outputs: outputs.map((output) => unmaskOutput(output, fixture.standIns)),
  });
}
