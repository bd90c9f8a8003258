import { reasonOf } from "../../errors.js";
import type { Block, Member } from "../../protocol/block.js";
import { someMember } from "../../protocol/block.js";
import type { ProviderSchema, SchemaKind } from "../../protocol/schema.js";
import { formatPath, type Path } from "../../values/path.js";
import { hasDynamic } from "../../values/type.js";

export interface SchemaFault {
  /** Such as `resource random_id`. */
  readonly where: string;
  readonly path: Path;
  readonly problem: string;
}

const CHECKED_KINDS = ["resource", "data", "ephemeral"] as const satisfies SchemaKind[];

const MEMBER_RULES: readonly (readonly [breaks: (member: Member) => boolean, problem: string])[] = [
  [(m) => !m.isBlock && !m.required && !m.optional && !m.computed, "is neither required, optional nor computed"],
  [(m) => m.required && m.optional, "is both required and optional"],
  [(m) => m.required && m.computed, "is both required and computed"],
  [
    (m) => m.isBlock && m.nested?.nesting === "set" && hasDynamic(m.nested.block.type),
    "is a set of blocks that holds a dynamic type",
  ],
  [
    (m) => m.nested?.nesting === "set" && someMember(m.nested.block, (inner) => inner.writeOnly),
    "is a set that holds a write-only attribute",
  ],
];

function checkBlock(block: Block, where: string, parent: Path): SchemaFault[] {
  return [...block.members.values()].flatMap((member) => {
    const path = [...parent, member.name];
    const own = MEMBER_RULES.filter(([breaks]) => breaks(member)).map(([, problem]) => ({ where, path, problem }));
    return [...own, ...(member.nested ? checkBlock(member.nested.block, where, path) : [])];
  });
}

function checkOne(schemas: ProviderSchema, kind: Exclude<SchemaKind, "function">, name = ""): SchemaFault[] {
  const where = `${kind} ${name}`.trim();
  try {
    const schema = schemas.schema(kind, name);
    if (!schema)
      return [{ where, path: [], problem: "has no schema; send an empty block if there is nothing to configure" }];
    return [
      ...(schema.version < 0n ? [{ where, path: [], problem: "has a negative version" }] : []),
      ...checkBlock(schema.block, where, []),
    ];
  } catch (error) {
    return [{ where, path: [], problem: `cannot be read: ${reasonOf(error)}` }];
  }
}

/** What core refuses in a provider's schema. */
export function checkSchemas(schemas: ProviderSchema): SchemaFault[] {
  return [
    ...checkOne(schemas, "provider"),
    ...CHECKED_KINDS.flatMap((kind) => schemas.names(kind).flatMap((name) => checkOne(schemas, kind, name))),
  ];
}

export function describeFault({ where, path, problem }: SchemaFault): string {
  return `The ${where}${formatPath(path)} ${problem}`;
}
