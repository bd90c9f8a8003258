/** Follows references within one call of a module, and through the inputs and outputs of the modules that it calls. */

import { ensure, groupBy } from "../../collections.js";
import { parseAddress } from "../../model/address.js";
import type { MarkedBlock } from "../../model/marks.js";
import type { ModuleKey, ParsedModules } from "../blocks/modules.js";
import {
  type Block,
  blocksOfType,
  declaredType,
  isRepeated,
  isSwitchedOn,
  localAddress,
  RESOURCE_TYPES,
} from "../blocks/syntax.js";
import { providerType } from "../provider-address.js";
import { blockValue } from "./block-value.js";
import type { MarkCollector } from "./collector.js";
import { evaluate, iteratorOf, type Scope, withNames } from "./evaluate.js";
import { anyKeyOf, anyMemberOf, derivedFrom, type Flow, type LazyFlow, lazy, memberOf, OPEN, union } from "./flow.js";
import { callsSensitive } from "./template-files.js";
import { convertedByProvider, convertedTo } from "./type-conversion.js";

/** The root module, or one call of another. */
export interface ModuleCall {
  readonly key: ModuleKey;
  /** What the addresses in it start with, such as `module.a.module.b.`. */
  readonly prefix: string;
  /** The value of a variable, with its mark if it is sensitive. There are several declarations if one is overridden. */
  readonly variable: (name: string, declarations: readonly Block[]) => Flow;
}

/** Core hides an ephemeral value just as it hides a sensitive one. */
export function isDeclaredSensitive(declarations: readonly Block[]): boolean {
  return declarations.some((block) => isSwitchedOn(block, "sensitive") || isSwitchedOn(block, "ephemeral"));
}

/** The name by which an expression refers to a block. */
function referenceName(block: Block): string {
  return block.type === "variable" ? `var.${block.labels[0]}` : localAddress(block);
}

/** With `count` or `for_each`, a reference to a block gives a collection of its instances. */
function instancesOf(blocks: readonly Block[], instance: Flow): Flow {
  if (!blocks.some(isRepeated)) return instance;
  return { sources: [], others: () => instance, isList: blocks.some((block) => block.arguments.has("count")) };
}

/** A block and its overrides count as one that has the marks of them all. */
export class ModuleFlows {
  readonly scope: Scope;
  private readonly blocks: readonly Block[];
  private readonly blocksByName: ReadonlyMap<string, Block[]>;
  private readonly flowsByName = new Map<string, LazyFlow>();
  private readonly children = new Map<string, ModuleFlows>();

  constructor(
    private readonly call: ModuleCall,
    private readonly modules: ParsedModules,
    private readonly collector: MarkCollector,
  ) {
    this.blocks = modules.blocksOf(call.key);
    this.blocksByName = groupBy(this.blocks, referenceName);
    this.scope = {
      resolve: (names) => this.resolve(names),
      markSensitive: (value) => collector.markSensitive(value, "sensitive()"),
      callsSensitive: (path) =>
        callsSensitive(path, { module: modules.directoryOf(call.key), root: modules.directoryOf([]) }),
      noteFunctionCall: (name, args) => {
        const block = { subject: "function", name } as const;
        for (const [index, value] of args.entries()) collector.addBlock(block, value, ["arguments", index]);
        collector.addBlock(block, derivedFrom(args), ["result"]);
      },
    };
  }

  /** The module as its caller sees it: an object of its outputs. */
  outputs(): Flow {
    const names = blocksOfType(this.blocks, "output").map(({ labels: [name = ""] }) => name);
    return { sources: [], members: new Map(names.map((name) => [name, this.named(`output.${name}`)])) };
  }

  /** Gives the collector the places of every block, in this module and in those that it calls. */
  collect(): void {
    for (const block of this.blocks) {
      const name = this.nameForProvider(block);
      if (name) this.collector.addBlock(name, this.valueOf(block));
      if (block.type === "variable") this.named(referenceName(block))();
    }
    for (const [name, blocks] of groupBy(blocksOfType(this.blocks, "module"), referenceName)) {
      this.childOf(name, blocks).collect();
    }
    // A local or an output can call a provider's function, or `sensitive`, even if no block uses it.
    const locals = blocksOfType(this.blocks, "locals").flatMap((block) => [...block.arguments.keys()]);
    for (const name of locals) this.named(`local.${name}`)();
    for (const output of this.outputs().members?.values() ?? []) output();
  }

  /** The type of the provider that this module calls by `localName`. */
  providerTypeOf(localName: string): string {
    const settings = blocksOfType(this.blocks, "terraform").flatMap(({ blocks }) => blocks);
    const requirements = blocksOfType(settings, "required_providers").map((block) => block.arguments.get(localName));
    const requirement = requirements.findLast((each) => each !== undefined)?.value;
    const source = requirement?.kind === "object" ? requirement.members.get("source") : undefined;
    return source?.kind === "text" ? providerType(source.text).toLowerCase() : localName;
  }

  /** Undefined for a block whose values no provider gets. */
  private nameForProvider(block: Block): Omit<MarkedBlock, "places"> | undefined {
    const [name = ""] = block.labels;
    switch (block.type) {
      case "provider":
        return { subject: "provider", name: this.providerTypeOf(name) };
      case "action":
        return { subject: "action", name };
      case "resource":
      case "data":
      case "ephemeral":
        if (name.startsWith("terraform_")) return undefined;
        return { subject: block.type, name, address: this.call.prefix + localAddress(block) };
      default:
        return undefined;
    }
  }

  private resolve(names: readonly string[]): Flow {
    // `resource.TYPE.NAME` is another way to write `TYPE.NAME`.
    if (names[0] === "resource") return this.resolve(names.slice(1));
    const length = names[0] === "data" || names[0] === "ephemeral" ? 3 : 2;
    return names.slice(length).reduce(memberOf, this.named(names.slice(0, length).join("."))());
  }

  private named(name: string): LazyFlow {
    return ensure(this.flowsByName, name, () => lazy(() => this.evaluateName(name)));
  }

  private evaluateName(name: string): Flow {
    const [first, label = ""] = name.split(".");
    if (first === "local") return this.argumentOf(blocksOfType(this.blocks, "locals"), label);
    const blocks = this.blocksByName.get(name) ?? [];
    const type = blocks[0]?.type ?? "";
    if (type === "variable") return this.call.variable(label, blocks);
    if (type === "output") return this.withDeclaredMark(this.argumentOf(blocks, "value"), name, blocks);
    if (type === "module") return instancesOf(blocks, this.childOf(name, blocks).outputs());
    return RESOURCE_TYPES.has(type) ? instancesOf(blocks, this.resourceFlow(name, blocks)) : OPEN;
  }

  /** A resource keeps the marks of its arguments, and gets more from its schema. */
  private resourceFlow(name: string, blocks: readonly Block[]): Flow {
    const value = union(blocks.map((block) => this.valueOf(block)));
    const origin = this.call.prefix + name;
    if (parseAddress(origin)?.typeName.startsWith("terraform_")) {
      // The built-in `terraform_data` hands its input on as its output.
      const output = lazy(() => memberOf(value, "input"));
      return union([value, { sources: [], members: new Map([["output", output]]) }]);
    }
    return { ...convertedByProvider(value), sources: [{ origin, path: [], relation: "copy" }] };
  }

  private childOf(name: string, blocks: readonly Block[]): ModuleFlows {
    return ensure(this.children, name, () => {
      const variable: ModuleCall["variable"] = (variableName, declarations) => {
        const isGiven = blocks.some((block) => block.arguments.has(variableName));
        const value = isGiven ? this.argumentOf(blocks, variableName) : this.argumentOf(declarations, "default");
        return this.withDeclaredMark(
          convertedTo(value, declaredType(declarations)?.value),
          `${name}.var.${variableName}`,
          declarations,
        );
      };
      const key = [...this.call.key, blocks[0]?.labels[0] ?? ""];
      return new ModuleFlows({ key, prefix: `${this.call.prefix}${name}.`, variable }, this.modules, this.collector);
    });
  }

  private withDeclaredMark(value: Flow, name: string, declarations: readonly Block[]): Flow {
    return isDeclaredSensitive(declarations) ? this.collector.markSensitive(value, this.call.prefix + name) : value;
  }

  private argumentOf(blocks: readonly Block[], name: string): Flow {
    const flows = blocks.flatMap((block) => {
      const argument = block.arguments.get(name);
      return argument ? [evaluate(argument.value, this.scopeIn(block))] : [];
    });
    return union(flows);
  }

  private valueOf(block: Block): Flow {
    const bodies = block.type === "action" ? blocksOfType(block.blocks, "config") : [block];
    return union(bodies.map((body) => evaluate(blockValue(body), this.scopeIn(block))));
  }

  private scopeIn(block: Block): Scope {
    const versions = this.blocksByName.get(referenceName(block)) ?? [];
    const collections = (): Flow[] =>
      versions.flatMap(({ arguments: args }) => {
        const forEach = args.get("for_each");
        return forEach ? [evaluate(forEach.value, this.scope)] : [];
      });
    const collection = lazy(() => union(collections()));
    const each = iteratorOf(
      lazy(() => anyKeyOf(collection())),
      lazy(() => anyMemberOf(collection())),
    );
    return withNames(this.scope, new Map([["each", () => each]]));
  }
}
