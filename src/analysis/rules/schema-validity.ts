/**
 * Whether Terraform accepts a provider's schemas. Imitates `loadschemas.Plugins.ProviderSchema` and
 * `configschema.Block.InternalValidate`.
 */
import { reasonOf } from "../../errors.js";
import { type Block, type Member, someMember } from "../../protocol/block.js";
import type { ProviderSchema, SchemaKind } from "../../protocol/schema.js";
import { formatPath, type Path } from "../../values/path.js";
import { hasDynamic } from "../../values/type.js";

export interface SchemaFault {
  /** Which schema, such as `resource random_id`. */
  readonly where: string;
  readonly path: Path;
  /** The rest of a sentence whose subject is the schema or the attribute. */
  readonly problem: string;
}

const CHECKED_KINDS = ["resource", "data", "ephemeral"] as const satisfies SchemaKind[];

/** Everything in a provider's schemas that Terraform refuses. */
export function checkSchemas(schemas: ProviderSchema): SchemaFault[] {
  const named = CHECKED_KINDS.flatMap((kind) =>
    schemas.names(kind).flatMap((name) => checkSchema(schemas, kind, name)),
  );
  return [...checkSchema(schemas, "provider"), ...named];
}

/** A fault as a sentence, without the full stop. */
export function describeFault({ where, path, problem }: SchemaFault): string {
  return `The ${where}${formatPath(path)} ${problem}`;
}

function checkSchema(schemas: ProviderSchema, kind: Exclude<SchemaKind, "function">, name = ""): SchemaFault[] {
  const where = `${kind} ${name}`.trim();
  const fault = (problem: string): SchemaFault => ({ where, path: [], problem });
  try {
    const schema = schemas.schema(kind, name);
    if (!schema) return [fault("has no schema; send an empty block if there is nothing to configure")];
    const faults = checkBlock(schema.block, where, []);
    return schema.version < 0n ? [fault("has a negative version"), ...faults] : faults;
  } catch (error) {
    return [fault(`cannot be read: ${reasonOf(error)}`)];
  }
}

function checkBlock(block: Block, where: string, parent: Path): SchemaFault[] {
  return [...block.members.values()].flatMap((member) => {
    const path = [...parent, member.name];
    const own = problemsOf(member).map((problem) => ({ where, path, problem }));
    const inner = member.nested ? checkBlock(member.nested.block, where, path) : [];
    return [...own, ...inner];
  });
}

function problemsOf({ isBlock, required, optional, computed, nested }: Member): string[] {
  const problems: string[] = [];
  if (!isBlock && !required && !optional && !computed) problems.push("is neither required, optional nor computed");
  if (required && optional) problems.push("is both required and optional");
  if (required && computed) problems.push("is both required and computed");
  if (nested?.nesting === "set") {
    if (isBlock && hasDynamic(nested.block.type)) problems.push("is a set of blocks that holds a dynamic type");
    if (someMember(nested.block, ({ writeOnly }) => writeOnly))
      problems.push("is a set that holds a write-only attribute");
  }
  return problems;
}
