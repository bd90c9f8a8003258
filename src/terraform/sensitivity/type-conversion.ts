/** What the conversion to a variable's type, or to a resource's, does to the marks of a value. */
import type { Expression } from "../blocks/syntax.js";
import { anyMemberOf, derivedFrom, type Flow, type LazyFlow, lazy, listOf, OPEN } from "./flow.js";

/** The type of the member `key`, or of any other member if there is no key. Undefined if the type does not say. */
function memberType(
  { name, args: [detail] }: Expression & { kind: "call" },
  key: string | undefined,
): Expression | undefined {
  if (name === "list" || name === "map") return detail;
  if (detail?.kind === "object") return detail.members.get(key ?? "");
  return detail?.kind === "tuple" ? detail.items[Number(key)] : undefined;
}

/** A set sorts its elements and takes their marks on itself. An object's type may add members, or drop some. */
export function convertedTo(flow: Flow, type: Expression | undefined): Flow {
  if (type?.kind !== "call") return flow;
  if (type.name === "optional") return convertedTo(flow, type.args[0]);
  if (type.name === "set") return flow.members || flow.others ? derivedFrom([flow]) : flow;

  const convert = (member: LazyFlow, key?: string): LazyFlow =>
    lazy(() => convertedTo(member(), memberType(type, key)));
  return {
    ...flow,
    members: flow.members && new Map([...flow.members].map(([key, member]) => [key, convert(member, key)])),
    others: flow.others && convert(flow.others),
    isExact: flow.isExact && type.name !== "object",
  };
}

/** A schema is not known here. Any list may have become a set, and the provider may have added members to anything. */
export function convertedByProvider(flow: Flow): Flow {
  const { sources, members, others } = flow;
  if (!members && !others) return flow;
  const convert = (member: LazyFlow): LazyFlow => lazy(() => convertedByProvider(member()));
  if (flow.isList) return { ...listOf(convert(() => anyMemberOf({ ...flow, sources: [] }))), sources };
  const converted = new Map(Array.from(members ?? [], ([key, member]) => [key, convert(member)]));
  return { sources, members: converted, others: convert(others ?? (() => OPEN)) };
}
