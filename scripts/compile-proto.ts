/** Turns proto/ into flat tables, so that no command has to read or resolve it at start-up. */
import { join } from "node:path";
import protobuf from "protobufjs";
import type { Field, Rpc } from "../src/protocol/descriptors.js";

const FILES = ["tfplugin5.proto", "tfplugin6.proto", "plugin.proto"];

/** tfwire calls a method by its name in protocol 6. These are the paths that end in another name. */
const NAMES_BY_PATH: Readonly<Record<string, string>> = {
  "/tfplugin5.Provider/GetSchema": "GetProviderSchema",
  "/tfplugin5.Provider/PrepareProviderConfig": "ValidateProviderConfig",
  "/tfplugin5.Provider/Configure": "ConfigureProvider",
  "/tfplugin5.Provider/Stop": "StopProvider",
  "/tfplugin5.Provider/ValidateResourceTypeConfig": "ValidateResourceConfig",
  "/tfplugin5.Provider/ValidateDataSourceConfig": "ValidateDataResourceConfig",
  "/tfplugin5.Provisioner/GetSchema": "GetProvisionerSchema",
  "/tfplugin5.Provisioner/Stop": "StopProvisioner",
};

/** Messages and enums are keyed by their full names, and RPCs by their gRPC paths. */
export interface Descriptors {
  readonly messages: ReadonlyMap<string, readonly Field[]>;
  readonly enums: ReadonlyMap<string, Readonly<Record<number, string>>>;
  readonly rpcs: ReadonlyMap<string, Rpc & { readonly name: string }>;
}

/** A node and everything nested in it. */
function* walk(node: protobuf.ReflectionObject): Generator<protobuf.ReflectionObject> {
  yield node;
  if (!(node instanceof protobuf.Namespace)) return;
  for (const child of node.nestedArray) yield* walk(child);
}

/** A full name, without the leading dot that protobufjs gives it. */
function nameOf(node: protobuf.ReflectionObject | null): string {
  return node?.fullName.slice(1) ?? "";
}

function labelOf(field: protobuf.Field): Field["label"] {
  if (field.map) return "map";
  if (field.repeated) return "repeated";
  // The members of a `oneof`, and proto3's `optional` fields, are sent even when they are zero.
  return field.partOf ? "optional" : undefined;
}

function describeField(field: protobuf.Field): Field {
  return {
    id: field.id,
    name: field.name,
    type: field.resolvedType ? nameOf(field.resolvedType) : field.type,
    label: labelOf(field),
  };
}

function describeMethod(method: protobuf.Method): [path: string, rpc: Rpc & { name: string }] {
  const path = `/${nameOf(method.parent)}/${method.name}`;
  const rpc = {
    name: NAMES_BY_PATH[path] ?? method.name,
    request: nameOf(method.resolvedRequestType),
    response: nameOf(method.resolvedResponseType),
    requestStream: method.requestStream === true,
    responseStream: method.responseStream === true,
  };
  return [path, rpc];
}

export function readProto(directory: string): Descriptors {
  const paths = FILES.map((file) => join(directory, file));
  const root = new protobuf.Root().loadSync(paths, { keepCase: true });
  const nodes = [...walk(root.resolveAll())];
  const messages = nodes.filter((node) => node instanceof protobuf.Type);
  const enums = nodes.filter((node) => node instanceof protobuf.Enum);
  const methods = nodes.filter((node) => node instanceof protobuf.Service).flatMap((service) => service.methodsArray);
  return {
    messages: new Map(messages.map((type) => [nameOf(type), type.fieldsArray.map(describeField)])),
    enums: new Map(enums.map((type) => [nameOf(type), { ...type.valuesById }])),
    rpcs: new Map(methods.map(describeMethod)),
  };
}

/** The source of an exported object, with one line for each row. */
function table(declaration: string, rows: ReadonlyMap<string, unknown>): string {
  const lines = [...rows].map(([key, value]) => `  ${JSON.stringify(key)}: ${JSON.stringify(value)},\n`);
  return `export const ${declaration} = {\n${lines.join("")}};\n`;
}

/** The source of src/protocol/descriptors.generated.ts. */
export function compileDescriptors({ messages, enums, rpcs }: Descriptors): string {
  const methodNames = new Set([...rpcs.values()].map(({ name }) => name));
  const unionLines = [...methodNames].map((name) => `\n  | ${JSON.stringify(name)}`);
  return [
    '// Made from proto/ by `npm run generate`. Do not edit.\nimport type { Field, Rpc } from "./descriptors.js";\n',
    `export type MethodName =${unionLines.join("")};\n`,
    table("MESSAGES: Readonly<Record<string, readonly Field[]>>", messages),
    table("ENUMS: Readonly<Record<string, Readonly<Record<number, string>>>>", enums),
    table("RPCS: Readonly<Record<string, Rpc & { readonly name: MethodName }>>", rpcs),
  ].join("\n");
}
