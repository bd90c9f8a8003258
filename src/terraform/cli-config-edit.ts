/** Adds a `dev_overrides` entry to a CLI configuration's text, and takes it out again, touching nothing else. */
import { attemptAnything } from "../errors.js";
import { installationMethods, overrideItems, overrideLines, parseConfigFile } from "./cli-config.js";
import { type HclItem, hclString, itemsNamed } from "./hcl.js";
import { fullAddress, onBothRegistries } from "./provider-address.js";

/** Text that was put in place of other text. */
export interface Edit {
  readonly inserted: string;
  readonly replaced: string;
}

export interface Edited {
  readonly source: string;
  readonly edit: Edit;
}

/** Ends the opening line of a block that tfwire added, so that the last `unwrap` can take the block away. */
const OURS = "# added by tfwire";

const ourOverrides = ["", `  dev_overrides { ${OURS}`, "  }"];
const ourInstallation = (methods: readonly string[]): string[] => [
  "",
  `provider_installation { ${OURS}`,
  ...methods.map((method) => `  ${method}`),
  "}",
  "",
];

function splice(source: string, start: number, end: number, text: string): string {
  return source.slice(0, start) + text + source.slice(end);
}

function newlineOf(source: string): string {
  return source.includes("\r\n") ? "\r\n" : "\n";
}

function sameProvider({ keys }: HclItem, address: string): boolean {
  const [key = ""] = keys;
  const own = attemptAnything(() => fullAddress(key, "terraform"));
  const isShort = key.split("/").length < 3 || address.split("/").length < 3;
  return own !== undefined && (isShort ? onBothRegistries(own) : [own]).includes(fullAddress(address, "terraform"));
}

/** `methods` are the installation methods for a `provider_installation` block, should one have to be added. */
export function addOverride(source: string, address: string, directory: string, methods: readonly string[]): Edited {
  const file = parseConfigFile("", source);
  const eol = newlineOf(source);
  const existing = overrideItems(file).findLast((item) => sameProvider(item, address));
  if (existing) {
    const edit = { inserted: hclString(directory), replaced: source.slice(existing.inside, existing.end) };
    return { source: splice(source, existing.inside, existing.end, edit.inserted), edit };
  }

  const [overrides] = itemsNamed(installationMethods(file), "dev_overrides");
  const [installation] = itemsNamed(file.items, "provider_installation");
  if (overrides) {
    // After a comment on the brace's line, which belongs there.
    const at = overrides.inside + (/^[ \t]*(?:#|\/\/)[^\r\n]*/.exec(source.slice(overrides.inside))?.[0].length ?? 0);
    const inserted = `${eol}    ${overrideLines([[address, directory]])}${/^[ \t]*\r?\n/.test(source.slice(at)) ? "" : eol}`;
    return { source: splice(source, at, at, inserted), edit: { inserted, replaced: "" } };
  }
  const grown = installation
    ? splice(source, installation.inside, installation.inside, ourOverrides.join(eol))
    : source + ourInstallation(methods).join(eol);
  return addOverride(grown, address, directory, methods);
}

/** Undoes `addOverride`. Returns undefined if the entry is no longer there. */
export function removeOverride(
  source: string,
  directory: string,
  { inserted, replaced }: Edit,
  methods: readonly string[],
): string | undefined {
  const entry = overrideItems(parseConfigFile("", source)).find(({ text }) => text === directory);
  if (!entry) return undefined;
  if (replaced !== "") return splice(source, entry.inside, entry.end, replaced);

  const eol = newlineOf(source);
  // The exact text, unless someone has reformatted the file since.
  const without = source.includes(inserted) ? source.replace(inserted, "") : splice(source, entry.start, entry.end, "");
  return without.replace(ourOverrides.join(eol), "").replace(ourInstallation(methods).join(eol), "");
}
