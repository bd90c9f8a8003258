/** Made-up answers must not reach real state. */
import { join } from "node:path";
import { attemptAnything, TfwireError } from "../errors.js";
import { isFile, listDirectory, readText } from "../system/files.js";
import type { Workspace } from "../terraform/workspace.js";
import { JsonNumber, jsonAt, jsonItems, jsonText, parseJson } from "../values/json.js";
import type { Ledger } from "./ledger.js";

const HINT = "Replay in a fresh copy of the configuration with local state, or add --force.";

/** Strings are matched so that what looks like a comment inside one is left alone. */
const STRINGS_AND_COMMENTS = /("(?:[^"\\\n]|\\.)*")|(?:#|\/\/)[^\n]*|\/\*[\s\S]*?\*\/|<<-?(\w+)\r?\n[\s\S]*?^\s*\2\b/gm;

function backendInHcl(text: string): string | undefined {
  const code = text.replace(STRINGS_AND_COMMENTS, (_, string = "") => string.replace(/[{}]/g, ""));
  const open: string[] = [];
  for (const [brace, name = "", label] of code.matchAll(/\}|(?:(?<![\w-])([\w-]+)(?:[ \t]+"?([\w-]+)"?)?[ \t]*)?\{/g)) {
    if (brace === "}") open.pop();
    else if (/^terraform (backend|state_store|cloud)$/.test([...open, name].join(" "))) return label ?? name;
    else open.push(name);
  }
  return undefined;
}

function backendInJson(text: string): string | undefined {
  const settings = jsonAt(
    attemptAnything(() => parseJson(text, { edited: true })),
    "terraform",
  );
  for (const block of Array.isArray(settings) ? settings : [settings]) {
    const [backend] = [jsonAt(block, "backend") ?? jsonAt(block, "state_store")].flat();
    if (backend instanceof Map) return [...backend.keys()][0];
    if (jsonAt(block, "cloud") !== undefined) return "cloud";
  }
  return undefined;
}

/** The backend that the configuration asks for, which `init` would contact. An override file has the last word. */
export function declaredBackend(directory: string): string | undefined {
  const files = listDirectory(directory).filter(
    (name) => /^[^.].*\.(tf|tofu)(\.json)?$/.test(name) && isFile(join(directory, name)),
  );
  const isOverride = (name: string): boolean => /(^|_)override\.(tf|tofu)/.test(name);
  const ordered = [...files.filter((name) => !isOverride(name)), ...files.filter(isOverride)];
  return ordered
    .map((name) => (name.endsWith(".json") ? backendInJson : backendInHcl)(readText(join(directory, name))))
    .findLast(Boolean);
}

export interface StateStamp {
  readonly lineage: string;
  readonly serial: string;
  readonly isEmpty: boolean;
}

/** Undefined if there is no state. One that cannot be read, such as an encrypted one, counts as full. */
export function stampOf(path: string): StateStamp | undefined {
  const text = isFile(path) ? readText(path) : "";
  if (text.trim() === "") return undefined;
  const state = attemptAnything(() => parseJson(text, { edited: true }));
  const serial = jsonAt(state, "serial");
  const isEmpty = Array.isArray(jsonAt(state, "resources")) && jsonItems(state, "resources").length === 0;
  return {
    lineage: jsonText(state, "lineage") ?? "",
    serial: serial instanceof JsonNumber ? serial.text : "",
    isEmpty,
  };
}

/** These read no state of the configuration's own. A test keeps its state in memory. */
const STATELESS = new Set(["", "validate", "fmt", "version", "get", "test", "login", "logout"]);

export function checkSafe({ command, directory, backend, state }: Workspace, ledger: Ledger): void {
  if (
    STATELESS.has(command.subcommand) ||
    (command.subcommand === "init" && command.options.get("backend") === "false")
  )
    return;
  const remote = [backend, declaredBackend(directory)].find((name) => name !== undefined && name !== "local");
  if (remote)
    throw new TfwireError(
      `${directory} uses the ${remote} backend, where made-up answers would reach real state`,
      HINT,
    );
  for (const path of state ? [state.read, state.written] : []) {
    const stamp = stampOf(path);
    if (stamp && !stamp.isEmpty && !ledger.wrote(stamp.lineage, stamp.serial))
      throw new TfwireError(`${path} holds state that replay did not write`, HINT);
  }
}
