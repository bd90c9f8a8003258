/** Writes a `.tfmock.hcl` file, which gives `mock_provider` the values that the real provider computed. */
import type { Extract } from "../fixture/extract.js";
import { compareNames } from "../model/findings.js";
import type { Call, DecodedCall } from "../model/records.js";
import type { Block, Member } from "../protocol/block.js";
import { requestOf, responseOf } from "../protocol/messages.js";
import type { Method } from "../protocol/methods.js";
import { subjectBlock } from "../protocol/slots.js";
import { hclString } from "../terraform/hcl.js";
import { isInfinite } from "../values/number.js";
import { isIdentifier } from "../values/path.js";
import { childrenOf, get, isNull, object, sizeOf, type Value } from "../values/value.js";

const HEADER = "# Values that real providers computed, recorded by tfwire.\n";

/** As a bare key, `for` would start a for expression, and the others would be read as values and not as names. */
const HCL_KEYWORDS: ReadonlySet<string> = new Set(["for", "null", "true", "false"]);

/** One character or escape of a quoted instance key. `${` and `%{` start a template, so they must be escaped. */
const KEY_CHARACTER = String.raw`[^"\\\p{Cc}$%]|\\["\\nrt]|[$%](?!\{)|\$\$\{|%%\{`;
const INSTANCE_KEY = String.raw`\[(?:\d+|"(?:${KEY_CHARACTER})*")\]`;

/** An address is written into the file as code, so it must not be able to hold anything but names and instance keys. */
export const SAFE_ADDRESS = new RegExp(String.raw`^(?:[A-Za-z_][\w-]*(?:${INSTANCE_KEY})?(?:\.|$))+$`, "u");

function firstElement(collection: Value): Value {
  return childrenOf(collection)[0]?.[1] ?? collection;
}

function computedMember({ computed, nested }: Member, state: Value, config: Value): Value | undefined {
  if (isNull(state) || state.kind === "secret") return undefined;
  if (computed && isNull(config)) return state;
  if (!nested) return undefined;
  // Core applies one mocked object to every element of a nested collection (`getMockedDataForPath` in its package
  // `mocking`), so only the first element is used.
  const isCollection = nested.nesting !== "single" && nested.nesting !== "group";
  const inner = isCollection
    ? computedPart(nested.block, firstElement(state), firstElement(config))
    : computedPart(nested.block, state, config);
  return sizeOf(inner) > 0 ? inner : undefined;
}

/** The attributes that the provider chose. Core refuses a mocked value for an attribute that is not computed. */
function computedPart(block: Block, state: Value, config: Value): Value {
  const members: [string, Value | undefined][] = [];
  for (const member of block.members.values()) {
    members.push([member.name, computedMember(member, get(state, member.name), get(config, member.name))]);
  }
  return object(Object.fromEntries(members));
}

function hclKey(name: string): string {
  return isIdentifier(name) && !HCL_KEYWORDS.has(name) ? name : hclString(name);
}

/** A value as an HCL expression. What HCL cannot write, such as an unknown or infinity, becomes null. */
function hclLiteral(value: Value, indent: string): string {
  if (value.kind === "string") return hclString(value.value);
  if (value.kind === "bool") return String(value.value);
  if (value.kind === "number" && !isInfinite(value.value)) return value.value;
  if ("items" in value) return `[${value.items.map((item) => hclLiteral(item, indent)).join(", ")}]`;
  if (!("entries" in value)) return "null";
  if (value.entries.size === 0) return "{}";
  const inner = `${indent}  `;
  const lines = [...value.entries].map(([name, member]) => `${inner}${hclKey(name)} = ${hclLiteral(member, inner)}\n`);
  return `{\n${lines.join("")}${indent}}`;
}

/** The blocks that one call gives: defaults for its type and an override for its address. Each has a key to sort by. */
function blocksOf(decoded: DecodedCall): { key: string; text: string }[] {
  const { method, typeName, address } = decoded.call;
  const mode = method.subject === "data" ? "data" : "resource";
  const response = responseOf(decoded);
  const state = mode === "data" ? response.state : response.new_state;
  const schema = subjectBlock(decoded.context);
  if (!schema || state.kind !== "object") return [];

  const values = hclLiteral(computedPart(schema, state, requestOf(decoded).config), "  ");
  const defaults = {
    key: `mock_${mode} ${typeName}`,
    text: `mock_${mode} ${hclString(typeName)} {\n  defaults = ${values}\n}\n`,
  };
  if (!address || !SAFE_ADDRESS.test(address)) return [defaults];
  const override = {
    key: `override_${mode} ${address}`,
    text: `override_${mode} {\n  target = ${address}\n  values = ${values}\n}\n`,
  };
  return [defaults, override];
}

/** The text of the file. For each type and each address, the first call that succeeded supplies the values. */
export function mockFile({ calls, decode }: Extract): string {
  const successful = (...kinds: Method["kind"][]): Call[] =>
    calls.filter(({ method, status, failed }) => kinds.includes(method.kind) && status === "OK" && !failed);
  // ReadResource has no configuration, which tells chosen values from configured ones. So it comes last, and is
  // used only where there was no apply.
  const sources = [...successful("ApplyResourceChange", "ReadDataSource"), ...successful("ReadResource")];

  const blocks = new Map<string, string>();
  for (const call of sources) {
    for (const { key, text } of blocksOf(decode(call))) {
      if (!blocks.has(key)) blocks.set(key, text);
    }
  }
  const sorted = [...blocks].sort(([a], [b]) => compareNames(a, b)).map(([, text]) => text);
  return [HEADER, ...sorted].join("\n");
}
