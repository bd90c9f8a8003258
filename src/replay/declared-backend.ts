/** Finds the backend in a configuration's files. Core records a backend only after `init` has contacted it. */
import { join } from "node:path";
import { attempt } from "../errors.js";
import { isFile, listDirectory, readText } from "../system/files.js";
import { JsonSyntaxError, jsonAt, parseJson } from "../values/json.js";

const CONFIGURATION_FILE = /^[^.].*\.(tf|tofu)(\.json)?$/;
const OVERRIDE_FILE = /(^|_)override\.(tf|tofu)/;

const QUOTED_STRING = String.raw`(?<quoted>"(?:[^"\\\n]|\\.)*")`;
const LINE_COMMENT = String.raw`(?:#|//)[^\n]*`;
const BLOCK_COMMENT = String.raw`/\*[\s\S]*?\*/`;
const HEREDOC = String.raw`<<-?(?<marker>\w+)\r?\n[\s\S]*?^[^\S\r\n]*\k<marker>\b`;

/** Quoted strings are matched too, so that what looks like a comment inside one is not taken for a comment. */
const STRINGS_AND_COMMENTS = new RegExp([QUOTED_STRING, LINE_COMMENT, BLOCK_COMMENT, HEREDOC].join("|"), "gm");

/** A closing brace, or an opening one. The groups are the one or two words before it: a block's type and its label. */
const BRACES = /\}|(?:(?<![\w-])([\w-]+)(?:[ \t]+"?([\w-]+)"?)?[ \t]*)?\{/g;

/** The blocks inside `terraform` that say where state is stored. */
const STATE_STORAGE_BLOCKS = new Set(["backend", "state_store", "cloud"]);

/** Removes comments, heredocs and the braces inside strings, so that the remaining braces give the nesting. */
function withoutCommentsAndTemplates(text: string): string {
  return text.replace(STRINGS_AND_COMMENTS, (_match, quoted: string = "") => quoted.replace(/[{}]/g, ""));
}

function backendInHcl(text: string): string | undefined {
  const openBlocks: string[] = [];
  for (const [match, type = "", label] of withoutCommentsAndTemplates(text).matchAll(BRACES)) {
    if (match === "}") {
      openBlocks.pop();
      continue;
    }
    const isInTerraformBlock = openBlocks.length === 1 && openBlocks[0] === "terraform";
    if (isInTerraformBlock && STATE_STORAGE_BLOCKS.has(type)) return label ?? type;
    openBlocks.push(type);
  }
  return undefined;
}

function backendInJson(text: string): string | undefined {
  // Core refuses a file that is not valid JSON, before it contacts any backend.
  const configuration = attempt([JsonSyntaxError], () => parseJson(text, { edited: true }));
  // In JSON syntax, a block is an object or an array of objects.
  const terraformBlocks = [jsonAt(configuration, "terraform")].flat();
  for (const block of terraformBlocks) {
    const [backend] = [jsonAt(block, "backend") ?? jsonAt(block, "state_store")].flat();
    if (backend instanceof Map) return [...backend.keys()][0];
    if (jsonAt(block, "cloud") !== undefined) return "cloud";
  }
  return undefined;
}

function backendInFile(path: string): string | undefined {
  const text = readText(path);
  return path.endsWith(".json") ? backendInJson(text) : backendInHcl(text);
}

/** The backend that the configuration declares, which `init` would contact. One in an override file takes precedence. */
export function declaredBackend(directory: string): string | undefined {
  const names = listDirectory(directory).filter(
    (name) => CONFIGURATION_FILE.test(name) && isFile(join(directory, name)),
  );
  const primaryFiles = names.filter((name) => !OVERRIDE_FILE.test(name));
  const overrideFiles = names.filter((name) => OVERRIDE_FILE.test(name));
  const backends = [...primaryFiles, ...overrideFiles].map((name) => backendInFile(join(directory, name)));
  return backends.findLast(Boolean);
}
