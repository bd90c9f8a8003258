/** Makes the `mock_resource`, `mock_data`, `override_resource` and `override_data` blocks, as HCL. */
import { groupBy, unique } from "../../collections.js";
import { parseAddress } from "../../model/address.js";
import { compareNames } from "../../model/findings.js";
import type { CoreName } from "../../model/records.js";
import { bestAddress } from "../../model/subject.js";
import { hclKey, hclString } from "../../terraform/hcl.js";
import { type Path, stepName } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import type { MockSource, Observation } from "./sources.js";
import { MockValues } from "./values.js";

export interface MockBlock {
  /** The address of the provider that the block is for. */
  readonly provider: string;
  readonly text: string;
  /** Whether some recorded value cannot be mocked. A comment in `text` names those. */
  readonly isIncomplete: boolean;
}

/** One character or escape of a quoted instance key. `${` and `%{` start a template, so they must be escaped. */
const KEY_CHARACTER = String.raw`[^"\\\p{Cc}$%]|\\["\\nrt]|[$%](?!\{)|\$\$\{|%%\{`;
const INSTANCE_KEY = String.raw`\[(?:\d+|"(?:${KEY_CHARACTER})*")\]`;

/** An address is written into the file as code, so it must not be able to hold anything but names and instance keys. */
export const SAFE_ADDRESS = new RegExp(String.raw`^(?:[A-Za-z_][\w-]*(?:${INSTANCE_KEY})?(?:\.|$))+$`, "u");

/** A value as an HCL expression. */
function hclLiteral(value: Value, indent: string): string {
  if (value.kind === "string") return hclString(value.value);
  if (value.kind === "bool" || value.kind === "number") return String(value.value);
  if ("items" in value) return `[${value.items.map((item) => hclLiteral(item, indent)).join(", ")}]`;
  if (!("entries" in value)) return "null";
  if (value.entries.size === 0) return "{}";
  const inner = `${indent}  `;
  const lines = [...value.entries].map(([name, member]) => `${inner}${hclKey(name)} = ${hclLiteral(member, inner)}\n`);
  return `{\n${lines.join("")}${indent}}`;
}

function blockOf({ call }: MockSource, hcl: string, lostPaths: readonly Path[]): MockBlock {
  const names = unique(lostPaths.map((path) => path.map((step) => hclKey(stepName(step) ?? "")).join(".")));
  const comment = names.length > 0 ? `# Cannot be mocked as recorded: ${names.join(", ")}\n` : "";
  return { provider: call.provider, text: comment + hcl, isIncomplete: names.length > 0 };
}

/** The target of the override for a call's instance. OpenTofu takes no instance keys, so there it is the whole block. */
function targetOf({ call }: MockSource, core: CoreName): string | undefined {
  const target = core === "terraform" ? call.address : parseAddress(bestAddress(call) ?? "")?.block;
  return target && SAFE_ADDRESS.test(target) ? target : undefined;
}

/**
 * What a block must hold for: the states of the `chosen` calls, and the configurations of all the calls that it may
 * apply to. Only OpenTofu refuses a value because of a configuration.
 */
function observationsOf(chosen: readonly MockSource[], covered: readonly MockSource[], core: CoreName): Observation[] {
  const configs = core === "opentofu" ? covered.map(({ config }) => ({ config, state: undefined })) : [];
  return [...chosen, ...configs];
}

/** For each instance, the first call that has its state. */
function firstStates(sources: readonly MockSource[]): MockSource[] {
  const withState = sources.filter(({ state }) => state);
  return [...groupBy(withState, ({ call }) => bestAddress(call)).values()].flatMap((calls) => calls.slice(0, 1));
}

/** The defaults of one type, and then the overrides of its instances, each with a key to sort by. */
function blocksOfType(sources: readonly MockSource[], core: CoreName): [string, MockBlock][] {
  const first = sources.find(({ state }) => state);
  if (!first) return [];
  const { mode, schema, call } = first;
  const byTarget = groupBy(sources, (source) => targetOf(source, core));
  const withoutTarget = byTarget.get(undefined) ?? [];

  const defaults = new MockValues(core, schema, observationsOf([first], sources, core));
  const hcl = `mock_${mode} ${hclString(call.typeName)} {\n  defaults = ${hclLiteral(defaults.values, "  ")}\n}\n`;
  // An override replaces the defaults, so what they lack matters only to an instance that has none.
  const lostPaths = withoutTarget.some(({ state }) => state) ? defaults.lostPaths : [];
  const blocks: [string, MockBlock][] = [[`mock_${mode} ${call.typeName}`, blockOf(first, hcl, lostPaths)]];

  for (const [target, ofTarget] of byTarget) {
    const instances = firstStates(ofTarget);
    if (target === undefined || !instances[0]) continue;
    // A call whose address is not known may be one of this target's.
    const observations = observationsOf(instances, [...ofTarget, ...withoutTarget], core);
    const override = new MockValues(core, instances[0].schema, observations);
    const text = `override_${mode} {\n  target = ${target}\n  values = ${hclLiteral(override.values, "  ")}\n}\n`;
    blocks.push([`override_${mode} ${target}`, blockOf(instances[0], text, override.lostPaths)]);
  }
  return blocks;
}

/** Defaults for each type, and an override for each target, in order of name. */
export function mockBlocks(sources: readonly MockSource[], core: CoreName): MockBlock[] {
  const byType = groupBy(sources, ({ mode, call }) => `${mode} ${call.typeName}`);
  const blocks = [...byType.values()].flatMap((ofType) => blocksOfType(ofType, core));
  return blocks.sort(([a], [b]) => compareNames(a, b)).map(([, block]) => block);
}
