/** The providers that a configuration requires, as core's `Config.ProviderRequirements` collects them. */
import { unique } from "../collections.js";
import { attempt, TfwireError } from "../errors.js";
import { blocksCalled, type Module, placeOf, type TopBlock } from "./configuration.js";
import { expressionIn, type Item, itemsCalled, templateText } from "./configuration-syntax.js";
import { fullAddress, onBothRegistries } from "./provider-address.js";

export interface Requirement {
  /** A source with no host has an address on each default registry, since a script may hide which CLI it runs. */
  readonly addresses: readonly string[];
  /** The version constraint. If it is not written as a string, this is its source. */
  readonly constraint: string | undefined;
  /** Such as `versions.tf:5`. */
  readonly place: string;
}

/** The blocks whose type implies a provider, unless they name one. */
const RESOURCE_BLOCKS = new Set(["resource", "data", "ephemeral"]);

function addressesOf(source: string): string[] {
  // Core reports a source that is not an address.
  const address = attempt([TfwireError], () => fullAddress(source, "terraform"));
  if (address === undefined) return [];
  return source.split("/").length < 3 ? onBothRegistries(address) : [address];
}

function constraintIn(expression: string | undefined): string | undefined {
  return templateText(expression) ?? expression;
}

/** The entries of `required_providers`, by local name. One in an override file replaces the whole entry. */
function declaredProviders(module: Module, root: string): Map<string, Requirement> {
  const declared = new Map<string, Requirement>();
  for (const block of blocksCalled(module, "terraform")) {
    for (const entry of itemsCalled(block.body, "required_providers").flatMap(({ body }) => body)) {
      // The old form of an entry is the constraint alone.
      const isObject = entry.expression === undefined || entry.expression.startsWith("{");
      declared.set(entry.name, {
        addresses: addressesOf(templateText(expressionIn(entry, "source")) ?? entry.name),
        constraint: constraintIn(isObject ? expressionIn(entry, "version") : entry.expression),
        place: placeOf(block, entry, root),
      });
    }
  }
  return declared;
}

/** The local name of the provider that a block configures or uses. */
function localNameIn(block: Item): string | undefined {
  const [label] = block.labels;
  if (block.name === "provider") return label;
  if (!RESOURCE_BLOCKS.has(block.name)) return undefined;
  return /[\w-]+/.exec(expressionIn(block, "provider") ?? "")?.[0] ?? label?.split("_")[0];
}

/** A `provider` block may have a constraint too. One in an override file replaces that of the block with its alias. */
function versionedProviderBlocks(module: Module): Set<TopBlock> {
  const versioned = blocksCalled(module, "provider").filter((block) => expressionIn(block, "version") !== undefined);
  const byAlias = new Map(versioned.map((block) => [`${block.labels[0]} ${expressionIn(block, "alias")}`, block]));
  return new Set(byAlias.values());
}

function moduleRequirements(module: Module, root: string): Requirement[] {
  const declared = declaredProviders(module, root);
  const versioned = versionedProviderBlocks(module);
  const implied = module.blocks.flatMap((block): Requirement[] => {
    const name = localNameIn(block);
    if (name === undefined || (declared.has(name) && !versioned.has(block))) return [];
    const addresses = declared.get(name)?.addresses ?? addressesOf(name);
    const constraint = versioned.has(block) ? constraintIn(expressionIn(block, "version")) : undefined;
    return [{ addresses, constraint, place: placeOf(block, block, root) }];
  });
  return [...declared.values(), ...implied];
}

/** A provider as one module names it. */
export interface LocalProvider {
  readonly name: string;
  readonly addresses: readonly string[];
  /** Those of its `provider` blocks, and its `configuration_aliases`. */
  readonly aliases: readonly string[];
}

function aliasesOf(module: Module, name: string): string[] {
  const configurations = blocksCalled(module, "provider").filter(({ labels }) => labels[0] === name);
  const own = configurations.flatMap((block) => templateText(expressionIn(block, "alias")) ?? []);
  const lists = blocksCalled(module, "terraform").flatMap(({ body }) => itemsCalled(body, "required_providers"));
  const entries = lists.flatMap(({ body }) => itemsCalled(body, name));
  const references = entries.flatMap((entry) => expressionIn(entry, "configuration_aliases")?.match(/[\w.-]+/g) ?? []);
  const expected = references.filter((each) => each.startsWith(`${name}.`)).map((each) => each.slice(name.length + 1));
  return unique([...own, ...expected]);
}

/** The providers that a module declares or uses, in order of name. Core's built-in provider is left out. */
export function localProviders(module: Module): LocalProvider[] {
  const declared = declaredProviders(module, module.directory);
  const used = module.blocks.flatMap((block) => localNameIn(block) ?? []);
  const names = unique([...declared.keys(), ...used]).filter((name) => name !== "terraform");
  return names.sort().map((name) => ({
    name,
    addresses: declared.get(name)?.addresses ?? addressesOf(name),
    aliases: aliasesOf(module, name),
  }));
}

/** The resource blocks of a module, each with the addresses that its provider may have. */
export function resourceProviders(module: Module, root: string): { block: TopBlock; addresses: readonly string[] }[] {
  const declared = declaredProviders(module, root);
  return module.blocks
    .filter(({ name }) => RESOURCE_BLOCKS.has(name))
    .map((block) => {
      const name = localNameIn(block) ?? "";
      return { block, addresses: declared.get(name)?.addresses ?? addressesOf(name) };
    });
}

/** `modules` starts with the root module. */
export function providerRequirements(modules: readonly Module[]): Requirement[] {
  const root = modules[0]?.directory ?? "";
  return modules.flatMap((module) => moduleRequirements(module, root));
}
