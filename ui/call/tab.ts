import type { DecodedCall } from "../../src/model/records.js";
import { type Block, memberAt } from "../../src/protocol/block.js";
import { wrap } from "../../src/render/layout.js";
import { memberFlags, memberTypeName } from "../../src/render/schema.js";
import { bold, dim, type Line, line, span } from "../../src/render/styled.js";
import { formatNotation } from "../../src/values/notation.js";
import { formatPath, type Path } from "../../src/values/path.js";
import { formatType } from "../../src/values/type.js";
import { typeOf, type Value } from "../../src/values/value.js";
import { type Host, View } from "../views/view.js";

/** The call that a set of tabs is about. It is a new object whenever the call, or what may be shown of it, changes. */
export interface Subject {
  readonly decoded: DecodedCall;
  readonly generation: number;
}

/** One tab of a call. It is built again only when the call has changed, not whenever the recording has. */
export abstract class Tab extends View {
  abstract readonly title: string;

  constructor(
    host: Host,
    protected readonly subject: () => Subject,
  ) {
    super(host);
  }

  protected override stamp(): unknown {
    return this.subject().generation;
  }
}

/** What the schema says of the attribute at `path`: its type, flags and description. */
export function describeAttribute(
  block: Block | undefined,
  path: Path,
  value: Value | undefined,
  width: number,
  name = formatPath(path),
): Line[] {
  const member = memberAt(block, path);
  const isOwn = member !== undefined && member.name === path.at(-1);
  const own = value && typeOf(value);
  const type =
    isOwn && !value?.type
      ? memberTypeName(member)
      : own?.kind === "object"
        ? "object"
        : own && own.kind !== "dynamic"
          ? formatType(own)
          : "";
  const flags = member
    ? `${isOwn ? "" : `in ${member.name}: `}${[!isOwn && memberTypeName(member), ...memberFlags(member)].filter(Boolean).join(", ")}`
    : "";
  return [
    line(
      bold(name),
      "  ",
      span(type.slice(0, 200), "accent"),
      value?.type !== undefined && dim(" (dynamic)"),
      "  ",
      flags,
    ),
    ...(member?.description ? wrap([dim(member.description.replace(/\s+/g, " ").slice(0, 1000))], width) : []),
  ];
}

/** A string as itself, and anything else as JSON. */
export function clipboardText(value: Value | undefined): string {
  return value?.kind === "string" ? value.value : value ? formatNotation(value) : "";
}
