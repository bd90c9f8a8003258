/** A `.tfmock.hcl` file, which gives `mock_provider` the values that the real provider computed. */

import type { Extract } from "../fixture/extract.js";
import { compareNames } from "../model/findings.js";
import type { DecodedCall } from "../model/records.js";
import type { Block } from "../protocol/block.js";
import { subjectBlock } from "../protocol/slots.js";
import { hclString } from "../terraform/hcl.js";
import { isInfinite } from "../values/number.js";
import { isIdentifier, stepName } from "../values/path.js";
import { childrenOf, get, isNull, object, sizeOf, type Value } from "../values/value.js";

/** Only what the provider chose: core refuses a mocked value for an attribute that is not computed. */
function computedPart(block: Block, state: Value, config: Value): Value {
  const members = [...block.members.values()].map(({ name, computed, nested }): [string, Value | undefined] => {
    const [value, configured] = [get(state, name), get(config, name)];
    if (isNull(value) || value.kind === "secret") return [name, undefined];
    if (!nested) return [name, computed && isNull(configured) ? value : undefined];
    // Core applies one object to every element of a nested collection.
    const first = (each: Value): Value =>
      nested.nesting === "single" || nested.nesting === "group" ? each : (childrenOf(each)[0]?.[1] ?? each);
    if (computed && isNull(configured)) return [name, value];
    const inner = computedPart(nested.block, first(value), first(configured));
    return [name, sizeOf(inner) > 0 ? inner : undefined];
  });
  return object(Object.fromEntries(members));
}

function literal(value: Value, indent: string): string {
  const inner = `${indent}  `;
  if (value.kind === "string") return hclString(value.value);
  if (value.kind === "bool" || (value.kind === "number" && !isInfinite(value.value))) return String(value.value);
  if ("items" in value) return `[${value.items.map((item) => literal(item, indent)).join(", ")}]`;
  if (!("entries" in value)) return "null";
  const lines = childrenOf(value).map(([step, member]) => {
    const name = stepName(step) ?? "";
    // A bare `for` would start a for expression, and a bare `null` would be no key at all.
    return `${inner}${isIdentifier(name) && !/^(for|null|true|false)$/.test(name) ? name : hclString(name)} = ${literal(member, inner)}\n`;
  });
  return lines.length > 0 ? `{\n${lines.join("")}${indent}}` : "{}";
}

/** An address is written into the file as code, so it must be nothing but an address. */
const SAFE_ADDRESS =
  /^(?:[A-Za-z_][\w-]*(?:\[(?:\d+|"(?:[^"\\\p{Cc}$%]|\\["\\nrt]|[$%](?!\{)|\$\$\{|%%\{)*")\])?(?:\.|$))+$/u;

export function mockFile({ calls, decode }: Extract): string {
  const blocks = new Map<string, string>();
  const add = ({ call, context, request, response }: DecodedCall): void => {
    const [kind, field] = call.method.subject === "data" ? ["data", "state"] : ["resource", "new_state"];
    const [block, state] = [subjectBlock(context), get(response[0], field)];
    if (!block || state.kind !== "object") return;
    const values = literal(computedPart(block, state, get(request[0], "config")), "  ");
    const key = `mock_${kind} ${call.typeName}`;
    if (!blocks.has(key)) blocks.set(key, `mock_${kind} ${hclString(call.typeName)} {\n  defaults = ${values}\n}\n`);
    const target = `override_${kind} ${call.address}`;
    if (call.address && SAFE_ADDRESS.test(call.address) && !blocks.has(target))
      blocks.set(target, `override_${kind} {\n  target = ${call.address}\n  values = ${values}\n}\n`);
  };
  // A read says nothing of the configuration, so it serves only where there was no apply.
  for (const methods of [["ApplyResourceChange", "ReadDataSource"], ["ReadResource"]]) {
    for (const call of calls)
      if (methods.includes(call.method.name) && call.status === "OK" && !call.failed) add(decode(call));
  }
  const sorted = [...blocks].sort(([a], [b]) => compareNames(a, b)).map(([, text]) => text);
  return ["# Values that real providers computed, recorded by tfwire.\n", ...sorted].join("\n");
}
