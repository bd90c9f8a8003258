/** Finds the backend in a configuration's files. Core records a backend only after `init` has contacted it. */
import { readText } from "../system/files.js";
import { packageFile } from "../system/package-file.js";
import type { NativeSyntax } from "../terraform/blocks/native-syntax.js";
import { configurationFiles } from "../terraform/configuration.js";
import { itemsCalled, parseJsonSyntax } from "../terraform/configuration-syntax.js";
import type { Flavour } from "../terraform/provider-address.js";

/** The blocks inside `terraform` that say where state is stored. */
const STORAGE_BLOCKS = ["backend", "state_store", "cloud"];
const STORAGE_WORD = /\b(?:backend|state_store|cloud)\b/;

/** Stands for the backend of a file that may declare one, and that the parser cannot read. */
const UNREADABLE = "unknown";

/** What is inside `terraform` blocks: each item's name, and then its labels. */
type Setting = readonly string[];

let loadedParser: Promise<NativeSyntax> | undefined;

/** Loading takes a tenth of a second, so it is done only for a file that has one of the words. */
function nativeParser(): Promise<NativeSyntax> {
  loadedParser ??= import("../terraform/blocks/native-syntax.js").then(({ NativeSyntax }) =>
    NativeSyntax.load(packageFile("dist/bin/grammar/tree-sitter-hcl.wasm")),
  );
  return loadedParser;
}

async function settingsIn(path: string): Promise<Setting[]> {
  const text = readText(path);
  if (path.endsWith(".json")) {
    const items = itemsCalled(parseJsonSyntax(text), "terraform").flatMap(({ body }) => body);
    return items.map(({ name, labels }) => [name, ...labels]);
  }
  if (!STORAGE_WORD.test(text)) return [];
  const { blocks, hasErrors } = (await nativeParser()).parseFile(text);
  if (hasErrors) return [["backend", UNREADABLE]];
  const inner = blocks.filter(({ type }) => type === "terraform").flatMap((block) => block.blocks);
  return inner.map(({ type, labels }) => [type, ...labels]);
}

/** One in an override file takes precedence. */
async function backendFor(directory: string, flavour: Flavour): Promise<string> {
  const settings = await Promise.all(configurationFiles(directory, flavour).map(settingsIn));
  const [name = "local", label = name] = settings.flat().findLast(([each = ""]) => STORAGE_BLOCKS.includes(each)) ?? [];
  return label;
}

/** The backend that `init` would contact, unless that is the local one. The CLIs read different files, so both count. */
export async function declaredRemoteBackend(directory: string): Promise<string | undefined> {
  const backends = [await backendFor(directory, "terraform"), await backendFor(directory, "tofu")];
  return backends.find((name) => name !== "local");
}
