/**
 * Reads the resource blocks of a configuration with a full parser. That takes about a tenth of a second, so it runs
 * beside core. configuration.ts reads the little that core has to wait for.
 */
import { relative } from "node:path";
import { groupBy, unique } from "../../collections.js";
import { parseAddress } from "../../model/address.js";
import { type Configuration, type ResourceBlock, type TextPattern, typeKeyOf } from "../../model/configuration.js";
import { isOverrideFile } from "../configuration.js";
import type { Workspace } from "../workspace.js";
import { ANY_TEXT, literalsOf, patternOf, type Resolver, withInstanceKey } from "./literals.js";
import type { ParsedModules } from "./modules.js";
import { type Block, isRepeated, localAddress, RESOURCE_TYPES } from "./syntax.js";

/** An override of one of these can change what a resource sends. */
const TYPES_WITH_VALUES = new Set([...RESOURCE_TYPES, "locals", "variable", "module"]);
const LIFECYCLE_SETTINGS = ["create_before_destroy", "prevent_destroy", "ignore_changes", "replace_triggered_by"];

/** The root module, or one call of another. */
interface ModuleCall {
  /** Its key in the manifest of `init`. */
  readonly key: readonly string[];
  /** The names of the calls that lead to it. */
  readonly path: readonly string[];
  readonly isRepeated: boolean;
  /** What this call and those above it have in `depends_on`. */
  readonly dependsOn: readonly string[];
  /** The text that the call gives a variable. Undefined if the variable has its default. */
  readonly input: (variable: string) => TextPattern | undefined;
}

function traversalsIn({ arguments: args, blocks }: Block): string[][] {
  return [...[...args.values()].flatMap((argument) => argument.traversals()), ...blocks.flatMap(traversalsIn)];
}

/** The block or named value that a traversal starts at. */
function referenceIn(names: readonly string[]): string {
  return names.slice(0, RESOURCE_TYPES.has(names[0] ?? "") ? 3 : 2).join(".");
}

/** `declared` has the module's resources. It tells them from the variables of `for` expressions and `dynamic` blocks. */
function referencesOf(block: Block, declared: ReadonlySet<string>): string[] {
  const references = traversalsIn(block).flatMap((names) => {
    const [first = ""] = names;
    const reference = referenceIn(names);
    const isNamedValue = names.length > 1 && ["var", "local", "module"].includes(first);
    return isNamedValue || declared.has(reference) ? [reference] : [];
  });
  return unique(references).sort();
}

function addressIn(call: ModuleCall, localName: string): string {
  return [...call.path.map((name) => `module.${name}`), localName].join(".");
}

/** What a block in `call` waits for because of `depends_on`. */
function dependsOnOf(block: Block, call: ModuleCall): string[] {
  const own = block.arguments.get("depends_on")?.traversals() ?? [];
  return [...call.dependsOn, ...own.map((names) => addressIn(call, referenceIn(names)))];
}

function lifecycleOf({ blocks }: Block): Record<string, string> {
  const settings = blocks.filter(({ type }) => type === "lifecycle").flatMap((block) => [...block.arguments]);
  const known = settings.filter(([name]) => LIFECYCLE_SETTINGS.includes(name));
  return Object.fromEntries(known.map(([name, argument]) => [name, argument.written()]));
}

/** Resolves the locals and variables of one call of a module. */
function resolverOf(blocks: readonly Block[], call: ModuleCall): Resolver {
  const locals = new Map(blocks.filter(({ type }) => type === "locals").flatMap((block) => [...block.arguments]));
  const variables = new Map(blocks.filter(({ type }) => type === "variable").map((block) => [block.labels[0], block]));
  const resolved = new Map<string, TextPattern>();

  const evaluate = (reference: string): TextPattern => {
    const [scope, name = "", ...rest] = reference.split(".");
    if (rest.length > 0) return ANY_TEXT;
    if (scope === "local") return patternOf(locals.get(name)?.value, resolve);
    if (scope !== "var") return ANY_TEXT;
    return call.input(name) ?? patternOf(variables.get(name)?.arguments.get("default")?.value, resolve);
  };
  const resolve: Resolver = (reference) => {
    if (!resolved.has(reference)) {
      // This first entry ends a cycle of locals, which core refuses anyway.
      resolved.set(reference, ANY_TEXT);
      resolved.set(reference, evaluate(reference));
    }
    return resolved.get(reference) ?? ANY_TEXT;
  };
  return resolve;
}

class ConfigurationReader {
  isComplete = true;

  constructor(
    private readonly workspace: Workspace,
    private readonly modules: ParsedModules,
  ) {}

  readAll(): ResourceBlock[] {
    // A root module's variables can be set in many ways, so none of them is known.
    return this.modules.rootKeys.flatMap((key) =>
      this.readModule({ key, path: [], isRepeated: false, dependsOn: [], input: () => ANY_TEXT }),
    );
  }

  private readModule(call: ModuleCall): ResourceBlock[] {
    const all = this.modules.blocksOf(call.key);
    const blocks = all.filter(({ file }) => !isOverrideFile(file));
    const hasOverrides = all.some(({ file, type }) => isOverrideFile(file) && TYPES_WITH_VALUES.has(type));
    if (hasOverrides) this.isComplete = false;
    const resolve = resolverOf(blocks, call);
    const depth = call.path.length;
    const resources = blocks.filter(({ type, labels }) => RESOURCE_TYPES.has(type) && labels.length === 2);
    const declared = new Set(resources.map(localAddress));

    const own = resources.map(
      (block): ResourceBlock => ({
        address: addressIn(call, localAddress(block)),
        source: { file: relative(this.workspace.directory, block.file), line: block.line },
        references: referencesOf(block, declared),
        dependsOn: block.type === "data" ? dependsOnOf(block, call) : undefined,
        lifecycle: lifecycleOf(block),
        isRepeated: call.isRepeated || isRepeated(block),
        arguments: hasOverrides ? undefined : [...block.arguments.keys()],
        literals: hasOverrides ? [] : literalsOf(block, withInstanceKey(block, depth, resolve)),
      }),
    );
    const children = blocks
      .filter(({ type }) => type === "module")
      .flatMap((block) => {
        const input = (variable: string): TextPattern | undefined => {
          const argument = block.arguments.get(variable);
          return argument && patternOf(argument.value, withInstanceKey(block, depth, resolve));
        };
        return this.readChild(call, block, hasOverrides ? () => ANY_TEXT : input);
      });
    return [...own, ...children];
  }

  private readChild(caller: ModuleCall, block: Block, input: ModuleCall["input"]): ResourceBlock[] {
    const [name = ""] = block.labels;
    return this.readModule({
      key: [...caller.key, name],
      path: [...caller.path, name],
      isRepeated: caller.isRepeated || isRepeated(block),
      dependsOn: dependsOnOf(block, caller),
      input,
    });
  }
}

/** Values are kept only where they have a use: where a call could be about more than one instance. */
function withoutNeedlessLiterals(blocks: readonly ResourceBlock[]): ResourceBlock[] {
  const blocksByType = groupBy(blocks, typeKeyOf);
  return blocks.map((block) => {
    const hasSiblings = block.isRepeated || blocksByType.get(typeKeyOf(block))?.length !== 1;
    // The values of the built-in provider's resources are never sent, and so do not belong in a recording.
    const isBuiltIn = parseAddress(block.address)?.typeName.startsWith("terraform_");
    return hasSiblings && !isBuiltIn ? block : { ...block, literals: [] };
  });
}

export function readConfiguration(workspace: Workspace, modules: ParsedModules): Configuration {
  const reader = new ConfigurationReader(workspace, modules);
  const blocks = withoutNeedlessLiterals(reader.readAll());
  if (modules.areThoseOfCore) return { blocks, isComplete: reader.isComplete && modules.isComplete };
  return { blocks: blocks.map((block) => ({ ...block, arguments: undefined, literals: [] })), isComplete: false };
}
