import { compareText } from "../collections.js";
import { type Json, parseJson } from "./json.js";
import { checkDepth, type Path, ValueError } from "./path.js";

/** A Terraform type. `dynamic` is HCL's `any`: the value itself carries its type. */
export type Type =
  | { readonly kind: "string" | "number" | "bool" | "dynamic" }
  | { readonly kind: "list" | "set" | "map"; readonly element: Type }
  | { readonly kind: "tuple"; readonly elements: readonly Type[] }
  | { readonly kind: "object"; readonly attributes: ReadonlyMap<string, Type>; readonly optional?: readonly string[] };

export const STRING: Type = { kind: "string" };
export const NUMBER: Type = { kind: "number" };
export const BOOL: Type = { kind: "bool" };
export const DYNAMIC: Type = { kind: "dynamic" };

/** An object type with its attributes in name order, as core has them. */
export function objectType(attributes: Iterable<readonly [string, Type]>): Type & { kind: "object" } {
  return { kind: "object", attributes: new Map([...attributes].sort(([a], [b]) => compareText(a, b))) };
}

/** Reads a type constraint, such as `["list","string"]`. */
export function typeFromJson(json: Json | undefined, path: Path = []): Type {
  checkDepth(path);
  if (json === "string" || json === "number" || json === "bool" || json === "dynamic") return { kind: json };
  const [kind, detail, optional] = Array.isArray(json) ? json : [];
  if (kind === "list" || kind === "set" || kind === "map") return { kind, element: typeFromJson(detail, [...path, 0]) };
  if (kind === "tuple" && Array.isArray(detail)) {
    return { kind, elements: detail.map((element, index) => typeFromJson(element, [...path, index])) };
  }
  if (kind === "object" && detail instanceof Map) {
    const type = objectType([...detail].map(([name, member]) => [name, typeFromJson(member, [...path, name])]));
    return Array.isArray(optional) ? { ...type, optional: optional.map(String) } : type;
  }
  throw new ValueError(path, 'not a type constraint such as "string" or ["list","number"]');
}

/** Reads a type constraint from its JSON text. */
export function parseType(text: string): Type {
  return typeFromJson(parseJson(text));
}

/** The inverse of `typeFromJson`. */
export function typeToJson(type: Type): Json {
  if ("element" in type) return [type.kind, typeToJson(type.element)];
  if (type.kind === "tuple") return [type.kind, type.elements.map(typeToJson)];
  if (type.kind !== "object") return type.kind;
  const attributes = new Map([...type.attributes].map(([name, member]) => [name, typeToJson(member)]));
  return type.optional ? [type.kind, attributes, [...type.optional]] : [type.kind, attributes];
}

/** A type as HCL writes it. */
export function formatType(type: Type): string {
  if ("element" in type) return `${type.kind}(${formatType(type.element)})`;
  if (type.kind === "tuple") return `tuple([${type.elements.map(formatType).join(", ")}])`;
  if (type.kind !== "object") return type.kind;
  const attributes = [...type.attributes].map(([name, member]) => `${name} = ${formatType(member)}`);
  return `object({${attributes.join(", ")}})`;
}

/** The types directly inside a type. */
export function memberTypes(type: Type): readonly Type[] {
  if ("element" in type) return [type.element];
  if (type.kind === "tuple") return type.elements;
  return type.kind === "object" ? [...type.attributes.values()] : [];
}

/** Whether a type is `dynamic`, or has that type in it at any depth. */
export function hasDynamic(type: Type): boolean {
  return type.kind === "dynamic" || memberTypes(type).some(hasDynamic);
}

/** Whether `type` is `constraint`, apart from where that is `dynamic`. Imitates `cty.Type.TestConformance`. */
export function conformsTo(type: Type, constraint: Type): boolean {
  if (constraint.kind === "dynamic") return true;
  const members = memberTypes(type);
  const constraints = memberTypes(constraint);
  if (type.kind !== constraint.kind || members.length !== constraints.length) return false;
  const names = type.kind === "object" ? [...type.attributes.keys()] : [];
  return members.every((member, index) => {
    const memberConstraint = memberType(constraint, names[index] ?? index);
    return memberConstraint !== undefined && conformsTo(member, memberConstraint);
  });
}

/** The type of the member with this index or name, if the type has one. */
export function memberType(type: Type, indexOrName: number | string): Type | undefined {
  if ("element" in type) return type.element;
  if (type.kind === "tuple") return typeof indexOrName === "number" ? type.elements[indexOrName] : undefined;
  return type.kind === "object" && typeof indexOrName === "string" ? type.attributes.get(indexOrName) : undefined;
}

/** The same type with other names for the attributes of its objects, at any depth. */
export function renameAttributes(type: Type, rename: (name: string) => string): Type {
  if ("element" in type) return { kind: type.kind, element: renameAttributes(type.element, rename) };
  if (type.kind === "tuple")
    return { kind: "tuple", elements: type.elements.map((each) => renameAttributes(each, rename)) };
  if (type.kind !== "object") return type;
  const renamed = objectType(
    [...type.attributes].map(([name, each]) => [rename(name), renameAttributes(each, rename)]),
  );
  return type.optional ? { ...renamed, optional: type.optional.map(rename) } : renamed;
}
