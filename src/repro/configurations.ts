/** Writes the configuration of each step. */
import { TfwireError } from "../errors.js";
import { directoryHider } from "../fixture/directories.js";
import type { Block } from "../protocol/block.js";
import { hclString } from "../terraform/hcl.js";
import { providerType } from "../terraform/provider-address.js";
import { atApply } from "./arguments.js";
import { BlockWriter } from "./blocks.js";
import { Expressions } from "./expressions.js";
import { type Assignment, braces } from "./hcl-layout.js";
import { addressOf, type CommandStep, checkedName, type Reproduction, type ResourceBlock } from "./reproduction.js";
import { Variables } from "./variables.js";

/** Core finds a resource's provider by the start of its type, so that is the provider's local name. */
export function localName({ steps, provider }: Reproduction): string {
  const typeName = steps.at(-1)?.resources[0]?.typeName;
  return checkedName(typeName?.split("_")[0] ?? providerType(provider));
}

function schemaOf({ build }: CommandStep, { mode, typeName }: ResourceBlock): Block {
  const schema = build.schemas.schema(mode === "managed" ? "resource" : mode, typeName);
  if (!schema) throw new TfwireError(`the schema of ${typeName} was not recorded`);
  return schema.block;
}

function resourceBlocks(step: CommandStep, resource: ResourceBlock, expressions: Expressions): string[] {
  const { mode, typeName, name, config, dependsOn = [], importId } = resource;
  const address = addressOf(resource);
  const metaArguments: Assignment[] = dependsOn.length > 0 ? [["depends_on", `[${dependsOn.join(", ")}]`]] : [];
  const lifecycle = resource.ignoresAllChanges ? [`lifecycle ${braces([["ignore_changes", "all"]])}`] : [];
  const body = new BlockWriter(expressions, false).body(schemaOf(step, resource), config, metaArguments, lifecycle);
  const block = `${mode === "managed" ? "resource" : mode} "${typeName}" "${name}" ${body}`;
  if (!importId) return [block];

  const id = expressions.of(importId, { attribute: "import_id", isSetting: false });
  // Core refuses a sensitive id.
  const publicId = importId.kind === "string" && importId.template ? `nonsensitive(${id})` : id;
  const importBody = braces([
    ["to", address],
    ["id", publicId],
  ]);
  return [`import ${importBody}`, block];
}

export class Configurations {
  readonly variables: Variables;
  /** For each step, its provider and resource blocks. */
  readonly blocks: readonly string[];

  constructor(private readonly reproduction: Reproduction) {
    this.variables = new Variables(reproduction.standIns);
    const blocks: string[] = [];
    let previous: { written: string; asApplied: string } | undefined;
    for (const [index, step] of reproduction.steps.entries()) {
      const written = this.write(step, index + 1);
      // The late values of the previous step are known once it is applied, so its configuration can stay.
      if (written !== previous?.asApplied) previous = { written, asApplied: this.write(asApplied(step), index + 1) };
      blocks.push(previous.written);
    }
    this.blocks = blocks;
  }

  /** The `terraform` block of a step, which pins the provider. */
  requirements({ build }: CommandStep): string {
    const version: Assignment[] = build.version === null ? [] : [["version", hclString(build.version)]];
    const requirement = braces([["source", hclString(this.reproduction.provider)], ...version]);
    return `terraform ${braces([], [`required_providers ${braces([[localName(this.reproduction), requirement]])}`])}`;
  }

  private write(step: CommandStep, stepNumber: number): string {
    const expressions = new Expressions(this.variables, directoryHider(this.reproduction.directory));
    const settingsSchema = step.build.schemas.schema("provider")?.block;
    const settings = settingsSchema ? new BlockWriter(expressions, true).body(settingsSchema, step.settings) : "{}";
    const resources = step.resources.flatMap((resource) => resourceBlocks(step, resource, expressions));
    const blocks = [
      settings !== "{}" && `provider "${localName(this.reproduction)}" ${settings}`,
      expressions.lateResource(stepNumber),
      ...resources,
    ];
    return blocks.filter(Boolean).join("\n\n");
  }
}

function asApplied(step: CommandStep): CommandStep {
  const resources = step.resources.map((resource) => ({ ...resource, config: atApply(resource.config) }));
  return { ...step, settings: atApply(step.settings), resources };
}
