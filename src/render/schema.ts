import type { Block, Member } from "../protocol/block.js";
import { typeIn } from "../protocol/block.js";
import { isNamed, type ProviderSchema, type SchemaKind } from "../protocol/schema.js";
import { formatType } from "../values/type.js";
import { get, isNull, itemsOf, textOf, type Value } from "../values/value.js";
import { type Column, table } from "./layout.js";
import { BLANK, bold, dim, indent, type Line, line, span } from "./styled.js";

const KINDS: readonly (readonly [SchemaKind, string])[] = [
  ["provider", "provider"],
  ["resource", "resource"],
  ["identity", "identity of"],
  ["data", "data"],
  ["ephemeral", "ephemeral"],
  ["list", "list"],
  ["action", "action"],
  ["stateStore", "state store"],
  ["function", "function"],
];

const FLAGS = {
  required: "required",
  optional: "optional",
  computed: "computed",
  sensitive: "sensitive",
  writeOnly: "write-only",
  deprecated: "deprecated",
} as const;

export function memberFlags(member: Member): string[] {
  return Object.entries(FLAGS).flatMap(([flag, word]) => (member[flag as keyof typeof FLAGS] ? [word] : []));
}

export function memberTypeName({ type, nested, isBlock }: Member): string {
  return nested ? `${isBlock ? "block" : "nested"} ${nested.nesting}` : formatType(type);
}

function memberRows(block: Block, isDescribed: boolean, depth = 0): Line[][] {
  return [...block.members.values()].flatMap((member) => [
    [
      line("  ".repeat(depth), member.name),
      [span(memberTypeName(member), "accent")],
      line(memberFlags(member).join(", ")),
      [dim(isDescribed ? member.description.replace(/\s+/g, " ") : "")],
    ],
    ...(member.nested ? memberRows(member.nested.block, isDescribed, depth + 1) : []),
  ]);
}

function signatureLine(message: Value): Line {
  const parameter = (each: Value, suffix = ""): string =>
    `${textOf(each, "name")}${suffix} ${formatType(typeIn(each))}`;
  const variadic = get(message, "variadic_parameter");
  const parameters = [
    ...itemsOf(get(message, "parameters")).map((each) => parameter(each)),
    ...(isNull(variadic) ? [] : [parameter(variadic, "...")]),
  ];
  return line(`(${parameters.join(", ")}) `, span(formatType(typeIn(get(message, "return"))), "accent"));
}

const COLUMNS: readonly Column[] = [{ title: "" }, { title: "", min: 24 }, { title: "" }, { title: "", min: 0 }];

/** A provider's schemas as a tree. With `only`, just those of that name, and with their descriptions. */
export function schemaLines(schemas: ProviderSchema, only: string | undefined, width: number): Line[] {
  const sections = KINDS.flatMap(([kind, word]) =>
    (isNamed(kind) ? schemas.names(kind) : [""])
      .filter((name) => only === undefined || only === (name || word))
      .map((name): Line[] => {
        const title = line(dim(`${word} `), bold(name));
        if (kind === "function") return [line(title, signatureLine(schemas.message(kind, name) as Value))];
        const schema = schemas.schema(kind, name);
        return [
          line(title, schema !== undefined && schema.version > 0n && dim(`  version ${schema.version}`)),
          ...indent(table(COLUMNS, schema ? memberRows(schema.block, only !== undefined) : [], width - 2)),
        ];
      }),
  );
  return sections.flatMap((section, index) => (index > 0 ? [BLANK, ...section] : section));
}
