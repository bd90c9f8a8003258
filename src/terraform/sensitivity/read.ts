/** Finds what core will mark sensitive, from the declarations in a configuration and the references to them. */

import { ensure } from "../../collections.js";
import { parseAddress } from "../../model/address.js";
import type { ConfigurationMarks, SensitiveValue } from "../../model/marks.js";
import type { ParsedModules } from "../blocks/modules.js";
import { type Block, blocksOfType, declaredType } from "../blocks/syntax.js";
import type { VariableArguments } from "../variable-arguments.js";
import type { Workspace } from "../workspace.js";
import { blockValue } from "./block-value.js";
import { MarkCollector } from "./collector.js";
import { evaluate, type Scope } from "./evaluate.js";
import { type Flow, type LazyFlow, lazy, memberOf, OPEN, union, withSources } from "./flow.js";
import { isDeclaredSensitive, ModuleFlows } from "./module-flows.js";
import { TestFiles } from "./test-files.js";
import { convertedTo } from "./type-conversion.js";
import { RootVariables } from "./variables.js";

export interface Sensitivity {
  readonly marks: ConfigurationMarks;
  readonly values: readonly SensitiveValue[];
  /** The root module's variables that are not sensitive. */
  readonly openVariables: readonly string[];
}

/** The root modules of one command. Only `terraform test` has more than one. */
class RootFlows {
  readonly collector: MarkCollector;
  readonly declarations: readonly Block[];
  private readonly roots: readonly ModuleFlows[];
  private readonly testFiles: TestFiles;
  private readonly variables: RootVariables;
  private readonly flowsByVariable = new Map<string, LazyFlow>();

  constructor(workspace: Workspace, given: VariableArguments, modules: ParsedModules) {
    const variable = (name: string): Flow => this.variable(name);
    this.testFiles = new TestFiles(workspace, modules);
    this.collector = new MarkCollector({ seesEveryResource: !this.testFiles.hasMocks });
    this.declarations = modules.rootKeys.flatMap((key) => blocksOfType(modules.blocksOf(key), "variable"));
    this.roots = modules.rootKeys.map((key) => new ModuleFlows({ key, prefix: "", variable }, modules, this.collector));
    this.variables = new RootVariables(workspace, given, modules);
  }

  collect(): void {
    for (const root of this.roots) {
      root.collect();
      for (const [name, output] of root.outputs().members ?? []) this.markOutputSource(name, output());
      for (const block of this.testFiles.providers) {
        const name = root.providerTypeOf(block.labels[0] ?? "");
        this.collector.addBlock({ subject: "provider", name }, evaluate(blockValue(block), this.testScope(root)));
      }
    }
  }

  isSensitive(name: string): boolean {
    return isDeclaredSensitive(this.declarationsOf(name));
  }

  private declarationsOf(name: string): Block[] {
    return [...this.declarations.filter(({ labels }) => labels[0] === name), ...this.testFiles.declarationsOf(name)];
  }

  private variable(name: string): Flow {
    return ensure(this.flowsByVariable, name, () => lazy(() => this.evaluateVariable(name)))();
  }

  private evaluateVariable(name: string): Flow {
    const fromTests = this.testFiles.valuesOf(name);
    const given = this.roots
      .slice(0, 1)
      .flatMap((root) => fromTests.map((each) => evaluate(each, this.testScope(root))));
    const value = convertedTo(union([OPEN, ...given]), declaredType(this.declarationsOf(name))?.value);
    if (!this.isSensitive(name)) return value;

    const origin = `var.${name}`;
    const { texts, areAll } = this.variables.textsOf(name, this.declarationsOf(name), fromTests);
    for (const text of texts) this.collector.values.push({ origin, text });
    // A copy can be recognised by its text, but only if that is known.
    return withSources(value, [{ origin, relation: areAll ? "copy" : "derived" }]);
  }

  /** In a test file, `run.NAME.OUTPUT` is an output of one of the root modules. */
  private testScope(root: ModuleFlows): Scope {
    const resolve = ([first, second = "", ...rest]: readonly string[]): Flow => {
      if (first === "var") return rest.reduce(memberOf, this.variable(second));
      return first === "run" ? rest.reduce(memberOf, union(this.roots.map((each) => each.outputs()))) : OPEN;
    };
    return { ...root.scope, resolve };
  }

  /** No provider gets a root module's output. But if a sensitive one is a resource's attribute, a provider sent it. */
  private markOutputSource(name: string, { sources }: Flow): void {
    if (!sources.some(({ origin, path }) => !path && origin === `output.${name}`)) return;
    const mark: Flow = { sources: [{ origin: `output.${name}`, relation: "derived" }] };
    for (const { origin, path = [], relation } of sources) {
      const resource = parseAddress(origin);
      // An output of a whole resource has to be sensitive if any one attribute is, so it says nothing of the others.
      if (!resource || relation !== "copy" || path.length === 0) continue;
      const subject = resource.mode === "managed" ? "resource" : resource.mode;
      this.collector.addBlock({ subject, name: resource.typeName, address: origin }, mark, path);
    }
  }
}

export function readSensitivity(workspace: Workspace, given: VariableArguments, modules: ParsedModules): Sensitivity {
  const flows = new RootFlows(workspace, given, modules);
  flows.collect();
  const { blocks, values } = flows.collector;
  return {
    marks: { blocks, isComplete: modules.isComplete && modules.areThoseOfCore },
    values: [...new Map(values.map((value) => [`${value.origin} ${value.text}`, value])).values()],
    openVariables: flows.declarations.map(({ labels: [name = ""] }) => name).filter((name) => !flows.isSensitive(name)),
  };
}
