/** The addresses of resource instances, in the form that core prints. */

export type ResourceMode = "managed" | "data" | "ephemeral";

/** A number comes from `count`, and a string from `for_each`. */
export type InstanceKey = number | string;

/** The parts of an address such as `module.a["x"].data.b.c[0]`. */
export interface ParsedAddress {
  readonly mode: ResourceMode;
  readonly typeName: string;
  /** The address without its keys, which names a block of the configuration. */
  readonly block: string;
  /** One for each module call, outermost first, and then one for the resource. */
  readonly keys: readonly (InstanceKey | undefined)[];
}

/** A name, its key if it has one, and the dot or the end that follows. */
const NAME_AND_KEY = /([^\s."[\]/]+)(?:\[(\d+|"(?:[^"\\]|\\.)*")\])?(?:\.|$)/y;
const ESCAPE = /\\(?:u[\da-fA-F]{4}|U[\da-fA-F]{8}|.)|\$\$\{|%%\{/g;
/** What core escapes in a key: quotes, backslashes, the starts of templates, and all that Go cannot print. */
const NEEDS_ESCAPE = /["\\]|[$%]\{|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu;
const SHORT_ESCAPES = new Map([
  ["\n", "\\n"],
  ["\r", "\\r"],
  ["\t", "\\t"],
  ['"', '\\"'],
  ["\\", "\\\\"],
  ["${", "$${"],
  ["%{", "%%{"],
]);
const UNESCAPED = new Map([...SHORT_ESCAPES].map(([text, escaped]) => [escaped, text]));
const MAX_CODE_POINT = 0x10ffff;

/** Addresses that start with these have the form of a resource's, but name something else. */
const NOT_RESOURCE_TYPES = new Set(["var", "local", "output", "check", "module", "provider", "cleanup", "meta"]);

function unescaped(sequence: string): string {
  const codePoint = Number.parseInt(sequence.slice(2), 16);
  return UNESCAPED.get(sequence) ?? (codePoint <= MAX_CODE_POINT ? String.fromCodePoint(codePoint) : sequence);
}

/** The text that stands between the quotes of an HCL string, with its escapes undone. */
export function unescapeHcl(written: string): string {
  return written.replace(ESCAPE, unescaped);
}

function escaped(text: string): string {
  const hex = (text.codePointAt(0) ?? 0).toString(16);
  return SHORT_ESCAPES.get(text) ?? (hex.length > 4 ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`);
}

function parseKey(text: string | undefined): InstanceKey | undefined {
  if (text === undefined) return undefined;
  return text.startsWith('"') ? unescapeHcl(text.slice(1, -1)) : Number(text);
}

/** `names` are those after the module calls. Undefined if they are not a resource's. */
function modeOf(names: readonly string[]): ResourceMode | undefined {
  const first = names[0] ?? "";
  if (names.length === 3) return first === "data" || first === "ephemeral" ? first : undefined;
  return names.length === 2 && !NOT_RESOURCE_TYPES.has(first) ? "managed" : undefined;
}

/** Undefined for the address of anything but a resource or one of its instances. */
export function parseAddress(address: string): ParsedAddress | undefined {
  const names: string[] = [];
  const keys: (InstanceKey | undefined)[] = [];
  NAME_AND_KEY.lastIndex = 0;
  while (NAME_AND_KEY.lastIndex < address.length) {
    const match = NAME_AND_KEY.exec(address);
    if (!match) return undefined;
    names.push(match[1] ?? "");
    keys.push(parseKey(match[2]));
  }

  const moduleKeys: (InstanceKey | undefined)[] = [];
  let start = 0;
  for (; names[start] === "module" && start + 2 < names.length; start += 2) moduleKeys.push(keys[start + 1]);

  const mode = modeOf(names.slice(start));
  return mode && { mode, typeName: names.at(-2) ?? "", block: names.join("."), keys: [...moduleKeys, keys.at(-1)] };
}

/** A string instance key as it appears in an address, escaped as by core's `toHCLQuotedString`. */
export function formatInstanceKey(key: string): string {
  return `["${key.replace(NEEDS_ESCAPE, escaped)}"]`;
}
