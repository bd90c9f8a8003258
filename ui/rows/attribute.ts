/** What the UI says about one attribute of a call. */
import { type Block, type Member, memberAt } from "../../src/protocol/block.js";
import { wrap } from "../../src/render/layout.js";
import { memberFlags, memberTypeName } from "../../src/render/schema.js";
import { bold, dim, type Line, line, span } from "../../src/render/styled.js";
import { formatNotation } from "../../src/values/notation.js";
import { formatPath, type Path } from "../../src/values/path.js";
import { formatType } from "../../src/values/type.js";
import { typeOf, type Value } from "../../src/values/value.js";

const MAX_TYPE_LENGTH = 200;
const MAX_DESCRIPTION_LENGTH = 1000;

/** A value's own type. That of an object is too long to spell out, and that of an untyped null is not known. */
function valueTypeName(value: Value | undefined): string {
  if (!value) return "";
  const type = typeOf(value);
  if (type.kind === "object") return "object";
  return type.kind === "dynamic" ? "" : formatType(type);
}

/** The flags of an attribute. For a path inside the attribute, they come after its name and type. */
function flagsText(member: Member | undefined, isWholeMember: boolean): string {
  if (!member) return "";
  if (isWholeMember) return memberFlags(member).join(", ");
  return `in ${member.name}: ${[memberTypeName(member), ...memberFlags(member)].join(", ")}`;
}

/** What the schema says of the attribute at `path`: a line with its type and flags, then its description. */
export function describeAttribute(
  block: Block | undefined,
  path: Path,
  value: Value | undefined,
  width: number,
  name = formatPath(path),
): Line[] {
  const member = memberAt(block, path);
  const isWholeMember = member !== undefined && member.name === path.at(-1);
  // Only a value in a dynamic position carries a type of its own.
  const isDynamic = value?.type !== undefined;
  const typeName = isWholeMember && !isDynamic ? memberTypeName(member) : valueTypeName(value);
  const summary = line(
    bold(name),
    "  ",
    span(typeName.slice(0, MAX_TYPE_LENGTH), "accent"),
    isDynamic && dim(" (dynamic)"),
    "  ",
    flagsText(member, isWholeMember),
  );
  if (!member?.description) return [summary];
  const description = member.description.replace(/\s+/g, " ").slice(0, MAX_DESCRIPTION_LENGTH);
  return [summary, ...wrap([dim(description)], width)];
}

/** What is copied for a value: a string as it is, and anything else as JSON. */
export function clipboardText(value: Value | undefined): string {
  if (!value) return "";
  return value.kind === "string" ? value.value : formatNotation(value);
}
