/** Writes a typed view for each message of proto/. One view serves both protocols, and has the fields of either. */
import { append } from "../src/collections.js";
import type { Field } from "../src/protocol/descriptors.js";
import type { Descriptors } from "./compile-proto.js";

/** How a getter is written: its type, and the expression that converts `value`. */
interface Conversion {
  readonly type: string;
  readonly convert: (value: string) => string;
}

/** A conversion that passes the value to one function or constructor. */
function conversionBy(reader: string, type: string): Conversion {
  return { type, convert: (value) => `${reader}(${value})` };
}

const AS_VALUE = conversionBy("readValue", "Value");
const AS_INTEGER = conversionBy("readInteger", "bigint");

/** By scalar type, or by the name of a message that is decoded to a single value. */
const SIMPLE_TYPES: Readonly<Record<string, Conversion>> = {
  string: conversionBy("readText", "string"),
  bool: conversionBy("readFlag", "boolean"),
  int32: AS_INTEGER,
  uint32: AS_INTEGER,
  int64: AS_INTEGER,
  bytes: AS_VALUE,
  DynamicValue: AS_VALUE,
  AttributePath: conversionBy("readText", "string"),
};

const HEADER = `// Made from proto/ by \`npm run generate\`. Do not edit.
import { get, type Value } from "../values/value.js";
import { type EnumName, MessageView, readEnum, readFlag, readInteger, readList, readMap, readText, readValue } from "./message-view.js";
`;

/** `tfplugin6.Schema.Block` becomes `Schema.Block`, and `google.protobuf.Timestamp` becomes `Timestamp`. */
function withoutPackage(type: string): string {
  return type.replace(/^(google\.)?\w+\.(?=[A-Z])/, "");
}

/** The class for a nested message, such as `SchemaBlockMessage`. */
function viewName(type: string): string {
  return `${withoutPackage(type).replaceAll(".", "")}Message`;
}

/** An enum's type is the union of the names that it has in either protocol. */
function enumConversion(type: string, { enums }: Descriptors): Conversion {
  const inBothProtocols = [...enums].filter(([name]) => withoutPackage(name) === withoutPackage(type));
  const names = new Set(inBothProtocols.flatMap(([, values]) => Object.values(values)));
  const union = [...names].map((name) => JSON.stringify(name)).join(" | ");
  return conversionBy("readEnum", `EnumName<${union}>`);
}

/** The conversion of a singular field, or of one item of a repeated or map field. */
function elementConversion(type: string, descriptors: Descriptors): Conversion {
  const simple = SIMPLE_TYPES[withoutPackage(type)];
  if (simple) return simple;
  if (descriptors.enums.has(type)) return enumConversion(type, descriptors);
  return conversionBy(`new ${viewName(type)}`, viewName(type));
}

function fieldConversion(field: Field, descriptors: Descriptors): Conversion {
  const element = elementConversion(field.type, descriptors);
  const convertItem = `(item) => ${element.convert("item")}`;
  if (field.label === "repeated")
    return { type: `readonly ${element.type}[]`, convert: (value) => `readList(${value}, ${convertItem})` };
  if (field.label === "map")
    return { type: `ReadonlyMap<string, ${element.type}>`, convert: (value) => `readMap(${value}, ${convertItem})` };
  return element;
}

/** The class for messages that share a view. A field whose type differs among them is left as a `Value`. */
function viewClass(name: string, messages: readonly string[], descriptors: Descriptors): string {
  const conversions = new Map<string, Conversion>();
  for (const field of messages.flatMap((message) => descriptors.messages.get(message) ?? [])) {
    const conversion = fieldConversion(field, descriptors);
    const earlier = conversions.get(field.name) ?? conversion;
    conversions.set(field.name, earlier.type === conversion.type ? conversion : AS_VALUE);
  }
  const getters = [...conversions].map(([field, { type, convert }]) => {
    const value = `get(this.asValue, "${field}")`;
    return `  get ${field}(): ${type} { return ${convert(value)}; }\n`;
  });
  return `export class ${name} extends MessageView {\n${getters.join("")}}\n`;
}

/** The source of src/protocol/messages.generated.ts. */
export function compileViews(descriptors: Descriptors): string {
  const messagesByView = new Map<string, string[]>();
  const rpcs = [...descriptors.rpcs.values()];
  for (const { name, request, response } of rpcs) {
    append(messagesByView, `${name}Request`, request);
    append(messagesByView, `${name}Response`, response);
    append(messagesByView, "AnyRequest", request);
    append(messagesByView, "AnyResponse", response);
  }
  const nestedTypes = new Set([...descriptors.messages.values()].flat().map(({ type }) => type));
  for (const type of nestedTypes) {
    const needsView = descriptors.messages.has(type) && !SIMPLE_TYPES[withoutPackage(type)];
    if (needsView) append(messagesByView, viewName(type), type);
  }

  const classes = [...messagesByView].map(([name, messages]) => viewClass(name, messages, descriptors));
  const methodNames = new Set(rpcs.map(({ name }) => name));
  const rows = [...methodNames].map((name) => `  ${name}: { request: ${name}Request, response: ${name}Response },\n`);
  return [HEADER, ...classes, `export const VIEWS = {\n${rows.join("")}} as const;\n`].join("\n");
}
