/** A provider's schemas as text, as `tfwire schema` prints them. */
import { type Block, type Member, typeIn } from "../protocol/block.js";
import { FunctionMessage, type FunctionParameterMessage } from "../protocol/messages.generated.js";
import { isNamed, type ProviderSchema, type SchemaKind } from "../protocol/schema.js";
import { formatType } from "../values/type.js";
import { type Column, table } from "./layout.js";
import { bold, dim, indent, joinSections, type Line, line, span } from "./styled.js";

/** The kinds of schema in the order in which they are printed. */
const KINDS: readonly (readonly [kind: SchemaKind, label: string])[] = [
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

const FLAGS: readonly (readonly [flag: keyof Member, label: string])[] = [
  ["required", "required"],
  ["optional", "optional"],
  ["computed", "computed"],
  ["sensitive", "sensitive"],
  ["writeOnly", "write-only"],
  ["deprecated", "deprecated"],
];

/** The flags that are set on an attribute, such as `optional` and `computed`. */
export function memberFlags(member: Member): string[] {
  return FLAGS.filter(([flag]) => member[flag]).map(([, label]) => label);
}

/** An attribute's type or, for a block or a nested attribute, its nesting mode, such as `block list`. */
export function memberTypeName({ type, nested, isBlock }: Member): string {
  if (!nested) return formatType(type);
  return `${isBlock ? "block" : "nested"} ${nested.nesting}`;
}

function memberRows(block: Block, showsDescriptions: boolean, depth = 0): Line[][] {
  return [...block.members.values()].flatMap((member) => [
    [
      line("  ".repeat(depth), member.name),
      [span(memberTypeName(member), "accent")],
      line(memberFlags(member).join(", ")),
      [dim(showsDescriptions ? member.description.replace(/\s+/g, " ") : "")],
    ],
    ...(member.nested ? memberRows(member.nested.block, showsDescriptions, depth + 1) : []),
  ]);
}

function formatParameter(parameter: FunctionParameterMessage, nameSuffix = ""): string {
  return `${parameter.name}${nameSuffix} ${formatType(typeIn(parameter.asValue))}`;
}

function signatureLine(signature: FunctionMessage): Line {
  const parameters = signature.parameters.map((parameter) => formatParameter(parameter));
  if (signature.variadic_parameter.isPresent) parameters.push(formatParameter(signature.variadic_parameter, "..."));
  const returnType = formatType(typeIn(signature.return.asValue));
  return line(`(${parameters.join(", ")}) `, span(returnType, "accent"));
}

/** An attribute's name, type, flags and description. */
const COLUMNS: readonly Column[] = [{ title: "" }, { title: "", min: 24 }, { title: "" }, { title: "", min: 0 }];

/** The names that `schemaLines` can be asked for. */
export function schemaNames(schemas: ProviderSchema): string[] {
  return KINDS.flatMap(([kind, label]) => (isNamed(kind) ? schemas.names(kind) : [label]));
}

/** A provider's schemas as a tree. If `onlyName` is given, just those of that name, with their descriptions. */
export function schemaLines(schemas: ProviderSchema, onlyName: string | undefined, width: number): Line[] {
  const section = (kind: SchemaKind, label: string, name: string): Line[] => {
    const title = name === "" ? line(dim(label)) : line(dim(`${label} `), bold(name));
    if (kind === "function") return [line(title, signatureLine(new FunctionMessage(schemas.message(kind, name))))];
    const schema = schemas.schema(kind, name);
    if (!schema) return [title];
    const rows = memberRows(schema.block, onlyName !== undefined);
    return [
      line(title, schema.version > 0n && dim(`  version ${schema.version}`)),
      ...indent(table(COLUMNS, rows, width - 2)),
    ];
  };
  const sections = KINDS.flatMap(([kind, label]) => {
    // The provider's own schema has no name, and is asked for by its label.
    const names = isNamed(kind) ? schemas.names(kind) : [""];
    const wanted = names.filter((name) => onlyName === undefined || onlyName === (name || label));
    return wanted.map((name) => section(kind, label, name));
  });
  return joinSections(sections);
}
