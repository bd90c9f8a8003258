/** Adds a `dev_overrides` entry to the text of a CLI configuration, and removes it again, leaving all else as it is. */
import { attempt, TfwireError } from "../errors.js";
import { installationMethods, overrideItems, overrideLines, parseConfigFile } from "./cli-config.js";
import { type HclItem, hclString, itemsNamed } from "./hcl.js";
import { fullAddress, onBothRegistries } from "./provider-address.js";

/** What `addOverride` changed, so that `removeOverride` can undo it. */
export interface Edit {
  readonly inserted: string;
  /** The value of the user's own entry for the provider, or the empty string if there was none. */
  readonly replaced: string;
}

export interface Edited {
  readonly source: string;
  readonly edit: Edit;
}

/** Marks a block that tfwire added, so that the last `unwrap` can remove the block. */
const ADDED_MARKER = "# added by tfwire";

const COMMENT_TO_LINE_END = /^[ \t]*(?:#|\/\/)[^\r\n]*/;
const BLANK_TO_LINE_END = /^[ \t]*\r?\n/;

function addedOverridesBlock(newline: string): string {
  return ["", `  dev_overrides { ${ADDED_MARKER}`, "  }"].join(newline);
}

function addedInstallationBlock(methods: readonly string[], newline: string): string {
  const body = methods.map((method) => `  ${method}`);
  return ["", `provider_installation { ${ADDED_MARKER}`, ...body, "}", ""].join(newline);
}

function replaceRange(source: string, start: number, end: number, text: string): string {
  return source.slice(0, start) + text + source.slice(end);
}

function newlineOf(source: string): string {
  return source.includes("\r\n") ? "\r\n" : "\n";
}

/** Whether a `dev_overrides` entry is for `address`. If either has no host, it stands for both default registries. */
function isEntryFor(entry: HclItem, address: string): boolean {
  const key = entry.keys[0] ?? "";
  const entryAddress = attempt([TfwireError], () => fullAddress(key, "terraform"));
  if (entryAddress === undefined) return false;
  const lacksHost = key.split("/").length < 3 || address.split("/").length < 3;
  const candidates = lacksHost ? onBothRegistries(entryAddress) : [entryAddress];
  return candidates.includes(fullAddress(address, "terraform"));
}

/** Points `address` at `directory`. If a `provider_installation` block has to be added, it lists `methods`. */
export function addOverride(source: string, address: string, directory: string, methods: readonly string[]): Edited {
  const file = parseConfigFile("", source);
  const existing = overrideItems(file).findLast((entry) => isEntryFor(entry, address));
  if (existing) {
    const edit = { inserted: hclString(directory), replaced: source.slice(existing.valueStart, existing.end) };
    return { source: replaceRange(source, existing.valueStart, existing.end, edit.inserted), edit };
  }

  const [overrides] = itemsNamed(installationMethods(file), "dev_overrides");
  if (overrides) return insertEntry(source, overrides, address, directory);

  // Add the outermost block that is missing, and try again.
  const newline = newlineOf(source);
  const [installation] = itemsNamed(file.items, "provider_installation");
  const withBlock = installation
    ? replaceRange(source, installation.valueStart, installation.valueStart, addedOverridesBlock(newline))
    : source + addedInstallationBlock(methods, newline);
  return addOverride(withBlock, address, directory, methods);
}

/** The text that `addOverride` puts into a `dev_overrides` block: a line break, and the entry. */
export function insertedEntry(source: string, address: string, directory: string): string {
  const [entry] = overrideLines([[address, directory]]);
  return `${newlineOf(source)}    ${entry}`;
}

/** Whether a configuration has a `provider_installation` block that `addOverride` added with these methods. */
export function hasAddedInstallationBlock(source: string, [firstMethod]: readonly string[]): boolean {
  return source.includes(`${ADDED_MARKER}${newlineOf(source)}  ${firstMethod}`);
}

/** Inserts an entry, on a line of its own, at the top of a `dev_overrides` block. */
function insertEntry(source: string, block: HclItem, address: string, directory: string): Edited {
  // A comment after the opening brace stays on that line.
  const comment = COMMENT_TO_LINE_END.exec(source.slice(block.valueStart))?.[0] ?? "";
  const position = block.valueStart + comment.length;
  const newline = newlineOf(source);
  const ending = BLANK_TO_LINE_END.test(source.slice(position)) ? "" : newline;
  const inserted = insertedEntry(source, address, directory) + ending;
  return { source: replaceRange(source, position, position, inserted), edit: { inserted, replaced: "" } };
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
  if (replaced !== "") return replaceRange(source, entry.valueStart, entry.end, replaced);

  // Remove exactly what was inserted or, if someone has reformatted the file since, just the entry.
  const withoutEntry = source.includes(inserted)
    ? source.replace(inserted, "")
    : replaceRange(source, entry.start, entry.end, "");
  // The added blocks match only once they are empty again.
  const newline = newlineOf(source);
  return withoutEntry.replace(addedOverridesBlock(newline), "").replace(addedInstallationBlock(methods, newline), "");
}
