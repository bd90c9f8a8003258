/** Made-up values for arguments. A schema does not say what is valid, so these go by names and descriptions. */
import { unique } from "../collections.js";
import { type Block, completeBlock, isSingle, type Member } from "../protocol/block.js";
import { StandIns } from "../secrets/stand-in-text.js";
import { conform } from "../values/conform.js";
import { STRING, type Type } from "../values/type.js";
import { bool, number, object, string, type Value } from "../values/value.js";

/** The text that the probe makes up for a required string, so that a left-over object is easy to find. */
export const EXAMPLE_NAME = "tfwire-probe";

const madeUpKey = new StandIns(() => [{ key: "prime256v1", format: "sec1" }, "\n"]);

/** Common formats, each with the words in an argument's name or in an error that suggest it. */
const FORMATS: readonly { readonly words: RegExp; readonly text: () => string }[] = [
  { words: /duration|timeout|interval|(?:^|_)ttl$/i, text: () => "1ms" },
  { words: /rfc ?3339|timestamp|(?:^|_)(?:time|date|at|until)$/i, text: () => "2090-01-01T00:00:00Z" },
  { words: /private_key(?:_pem)?$/i, text: () => madeUpKey.textOf(1) },
  { words: /json|policy$/i, text: () => `{"name":"${EXAMPLE_NAME}","enabled":true}` },
  { words: /base64|b64/i, text: () => Buffer.from(EXAMPLE_NAME).toString("base64") },
  { words: /cidr/i, text: () => "192.0.2.0/24" },
  { words: /(?:^|_)ip(?:_|$)|ip address/i, text: () => "192.0.2.1" },
  { words: /(?:^|[_ ])ur[il]s?\b/i, text: () => `https://${EXAMPLE_NAME}.invalid/` },
  { words: /(?:file|directory)_(?:permission|mode)/i, text: () => "0755" },
];

/** The texts in the formats that a name or a message suggests. */
export function textsSuggestedBy(words: string): string[] {
  return FORMATS.filter((format) => format.words.test(words)).map(({ text }) => text());
}

/** The words that follow a phrase such as "must be one of", or are called supported, in a description or an error. */
export function choicesIn(text: string): string[] {
  const list = /(?:one of|values? (?:are|is|include)|options are)\b(.*)/is.exec(text)?.[1] ?? "";
  const quoted = [...list.matchAll(/["`']([\w./:-]+)\\?["`']/g)].map(([, word = ""]) => word);
  const inBrackets = /\[([^[\]]*)\]/.exec(list)?.[1]?.match(/[\w./:-]+/g) ?? [];
  const supported = /\bsupported\b/i.test(text) ? [...text.matchAll(/`([\w.-]+)`/g)].map(([, word = ""]) => word) : [];
  return unique([...quoted, ...inBrackets, ...supported]);
}

type Hints = Pick<Member, "name" | "description">;

export function exampleOfType(type: Type, hints: Hints): Value {
  switch (type.kind) {
    case "string":
      return string(textsSuggestedBy(hints.name)[0] ?? choicesIn(hints.description)[0] ?? EXAMPLE_NAME);
    case "number":
      return number(1);
    case "bool":
      return bool(true);
    case "dynamic":
      return { ...string(EXAMPLE_NAME), type: STRING };
    case "list":
    case "set":
      return { kind: type.kind, items: [exampleOfType(type.element, hints)] };
    case "map":
      return { kind: "map", entries: new Map([["key", exampleOfType(type.element, hints)]]) };
    case "tuple":
      return { kind: "tuple", items: type.elements.map((element) => exampleOfType(element, hints)) };
    case "object": {
      const members = [...type.attributes].map(([name, inner]) => [
        name,
        exampleOfType(inner, { name, description: "" }),
      ]);
      return object(Object.fromEntries(members));
    }
  }
}

/** The value of a nested block or attribute that holds these objects. */
export function nestedValue({ nested, type }: Member, objects: readonly Value[]): Value {
  if (!nested || isSingle(nested.nesting)) return objects[0] as Value;
  const entries = new Map(objects.map((each, index) => [`key${index + 1}`, each]));
  const value: Value = nested.nesting === "map" ? { kind: "object", entries } : { kind: "tuple", items: objects };
  return conform(value, type);
}

/** An argument or a block with as little in it as its schema allows. */
export function exampleOf(member: Member): Value {
  if (!member.nested) return exampleOfType(member.type, member);
  const element = smallestConfig(member.nested.block);
  return nestedValue(member, Array(Math.max(1, member.items?.min ?? 0)).fill(element));
}

/** Whether a configuration must have the member. */
export function isRequired({ required, items }: Member): boolean {
  return required || (items?.min ?? 0) > 0;
}

/** Whether a configuration may have the member. */
export function isArgument({ isBlock, required, optional, computed }: Member): boolean {
  return isBlock ? !computed : required || optional;
}

/** A configuration with only the required arguments and blocks. */
export function smallestConfig(block: Block): Value {
  const required = [...block.members.values()].filter(isRequired);
  const config = object(Object.fromEntries(required.map((member) => [member.name, exampleOf(member)])));
  return conform(completeBlock(block, config), block.type, { fill: true });
}
