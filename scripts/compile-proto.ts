import { join } from "node:path";
import protobuf from "protobufjs";
import type { Field, Rpc } from "../src/protocol/descriptors.js";

const FILES = ["tfplugin5.proto", "tfplugin6.proto", "plugin.proto"];

function* walk(node: protobuf.ReflectionObject): Generator<protobuf.ReflectionObject> {
  yield node;
  if (node instanceof protobuf.Namespace) for (const child of node.nestedArray) yield* walk(child);
}

const nameOf = (node: protobuf.ReflectionObject | null): string => node?.fullName.slice(1) ?? "";

function describeField(field: protobuf.Field): Field {
  return {
    id: field.id,
    name: field.name,
    type: field.resolvedType ? nameOf(field.resolvedType) : field.type,
    label: field.map ? "map" : field.repeated ? "repeated" : field.partOf ? "optional" : undefined,
  };
}

function table(declaration: string, rows: [string, unknown][]): string {
  const lines = rows.map(([key, value]) => `  ${JSON.stringify(key)}: ${JSON.stringify(value)},\n`);
  return `export const ${declaration} = {\n${lines.join("")}};\n`;
}

/** proto/ as flat tables, so that no command has to read or resolve it at start-up. */
export function compileProto(directory: string): string {
  const root = new protobuf.Root().loadSync(
    FILES.map((file) => join(directory, file)),
    { keepCase: true },
  );
  const nodes = [...walk(root.resolveAll())];
  const messages = nodes.filter((node) => node instanceof protobuf.Type);
  const enums = nodes.filter((node) => node instanceof protobuf.Enum);
  const rpcs = nodes
    .filter((node) => node instanceof protobuf.Service)
    .flatMap((service) =>
      service.methodsArray.map((method): [string, Rpc] => [
        `/${nameOf(service)}/${method.name}`,
        {
          request: nameOf(method.resolvedRequestType),
          response: nameOf(method.resolvedResponseType),
          requestStream: method.requestStream === true,
          responseStream: method.responseStream === true,
        },
      ]),
    );
  return [
    '// Made from proto/ by `npm run generate`. Do not edit.\nimport type { Field, Rpc } from "./descriptors.js";\n',
    table(
      "MESSAGES: Readonly<Record<string, readonly Field[]>>",
      messages.map((type) => [nameOf(type), type.fieldsArray.map(describeField)]),
    ),
    table(
      "ENUMS: Readonly<Record<string, Readonly<Record<number, string>>>>",
      enums.map((type) => [nameOf(type), { ...type.valuesById }]),
    ),
    table("RPCS: Readonly<Record<string, Rpc>>", rpcs),
  ].join("\n");
}
