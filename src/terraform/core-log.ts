/**
 * Finds facts in the lines of core's trace log. The log is no stable interface, so each pattern is exact: a line that
 * has been reworded gives no fact, and not a wrong one. Nothing else of the text is kept, because it holds secrets.
 */
import { attempt } from "../errors.js";
import { parseAddress } from "../model/address.js";
import type { CoreFact, CoreFactContent, CoreStep, Walk } from "../model/core-log.js";
import type { CoreName } from "../model/records.js";

/**
 * The time and message of each line that may hold a fact. Nearly all lines are at level TRACE, so those are chosen by
 * their first words.
 */
const LINE =
  /^(\d{4}-[\d:.TZ+-]{19,24}) \[(?:[DEIW][A-Z]{3,4}\] {1,2}|TRACE\] (?=vertex "|Re-validating|readDataSource: Re-|ephemeralResourceOpen|openEphemeralResource|upgradeResourceState|transformResourceState|writeChange: rec|AttachResourceConfigTransformer: attaching to|refactoring|Test[FS]))(.*)/gm;

/** The rest of an entry that has several lines. It ends before the next line that starts with a date. */
const REST_OF_ENTRY = /[^\n]*(?:\n(?!\d{4}-\d\d-\d\dT)[^\n]*)*/y;

const WALKS: Readonly<Record<string, Walk>> = {
  Validate: "validate",
  Plan: "plan",
  PlanDestroy: "plan",
  Apply: "apply",
  Destroy: "apply",
};

/** The errors that core would have reported, had the provider not used the legacy SDK. */
const TOLERATED_SUMMARIES: Readonly<Record<string, string>> = {
  "an invalid plan": "Provider produced invalid plan",
  "an unexpected new value": "Provider produced inconsistent result after apply",
};

/** Core adds a remark to the name of some vertices, as in `a.b (expand)` or `a.b (destroy deposed 1f2e3d4c)`. */
function splitVertexName(name: string): { address: string; remark: string } {
  const start = name.endsWith(")") ? name.lastIndexOf(" (") : -1;
  return start < 0
    ? { address: name, remark: "" }
    : { address: name.slice(0, start), remark: name.slice(start + 2, -1) };
}

/** Reads what Go's `%q` has written. It differs from JSON only in escapes that no address has. */
function unquote(quoted: string): string {
  return attempt([SyntaxError], (): string => JSON.parse(quoted)) ?? "";
}

function step(address: string, coreStep: CoreStep, action?: string): CoreFactContent | undefined {
  return parseAddress(address) && { kind: "step", address, step: coreStep, action };
}

function visit(name: string, isBegin: boolean): CoreFactContent | undefined {
  const { address, remark } = splitVertexName(name);
  // An `expand` vertex stands for all instances of a block, and each of those has a vertex of its own.
  if (remark.startsWith("expand")) return undefined;
  if (parseAddress(address)) return { kind: isBegin ? "begin" : "end", address };
  const [, file, run] = /^(.*\.(?:tf|tofu)test\.(?:hcl|json))\.run\.([^.]+)$/.exec(name) ?? [];
  return file && run ? { kind: isBegin ? "run begin" : "run end", file, run } : undefined;
}

function error(name: string, summary: string): CoreFactContent {
  const { address, remark } = splitVertexName(name);
  // Other errors are about the configuration, and may quote a value that no provider was sent.
  const isAboutProvider = parseAddress(address) !== undefined || /provider|function/i.test(`${address} ${summary}`);
  const kept = isAboutProvider ? summary.trim() : "";
  return { kind: "error", address, summary: kept, isOfBlock: remark.startsWith("expand") || undefined };
}

function source(name: string, file: string, line: string): CoreFactContent | undefined {
  const address = parseAddress(splitVertexName(name).address)?.block;
  return address ? { kind: "source", address, source: { file, line: Number(line) } } : undefined;
}

/** `list` has the names of vertices, with spaces between them. Keys may hold spaces too, so they are removed first. */
function references(address: string, list: string): CoreFactContent | undefined {
  if (!parseAddress(address)) return undefined;
  const words = list.replace(/\["(?:[^"\\]|\\.)*"?\]?|\[\d+\]/g, "").split(" ");
  const names = words.filter((word) => word.includes("."));
  return { kind: "references", address, references: [...new Set(names)].sort() };
}

/** A pattern for a message, and the fact that its groups give. */
type MessageRule = readonly [pattern: RegExp, read: (...groups: string[]) => CoreFactContent | undefined];

const MESSAGE_RULES: readonly MessageRule[] = [
  [/^vertex ("(?:[^"\\]|\\.)*"): starting visit/, (name) => visit(unquote(name), true)],
  [/^vertex ("(?:[^"\\]|\\.)*"): visit complete/, (name) => visit(unquote(name), false)],
  [/^vertex ("(?:[^"\\]|\\.)*") error: (.*)/s, (name, summary) => error(unquote(name), summary)],
  [/^Re-validating config for (".*)/, (address) => step(unquote(address), "plan")],
  [/^readDataSource: Re-validating config for (.*)/, (address) => step(address, "read")],
  [
    /^(?:ephemeralResourceOpen: opening|openEphemeralResource: Re-validating config for) (.*)/,
    (address) => step(address, "open"),
  ],
  [
    /^\w+ResourceState: (?:schema version of|upgrading state for) ((?:[^ "]|"(?:[^"\\]|\\.)*")+) (?:is still|from version)/,
    (address) => step(address, "upgrade"),
  ],
  [
    /^writeChange: recorded (\w+) change for (.*)/,
    // The change of a deposed object has more words after the address, and so is left out.
    (action, address) => parseAddress(address) && { kind: "change", address, action },
  ],
  [/^ReferenceTransformer: "([^" ]+) \(expand\)" references: \[(.*)\]$/, references],
  [
    /^AttachResourceConfigTransformer: attaching to ("(?:[^"\\]|\\.)*") \S+ config from hcl\.Range\{Filename:("(?:[^"\\]|\\.)*"), Start:hcl\.Pos\{Line:(\d+)/,
    (name, file, line) => source(unquote(name), unquote(file), line),
  ],
  [
    /^AttachResourceConfigTransformer: attaching to ("(?:[^"\\]|\\.)*") \S+ config from ([^:]+):(\d+),/,
    (name, file, line) => source(unquote(name), file, line),
  ],
  [
    /^refactoring\.ApplyMoves: (resource instance |resource |)((?:[^ "]|"(?:[^"\\]|\\.)*")+) has moved to (.*)/,
    (what, from, to) => {
      if (what === "") return { kind: "move", moved: "module", from, to };
      return { kind: "move", moved: what === "resource " ? "resource" : "instance", from, to };
    },
  ],
  [
    /^Provider "(?:[^"\\]|\\.)*" produced (an invalid plan|an unexpected new value) for ((?:[^ "]|"(?:[^"\\]|\\.)*")+), but we are tolerating/,
    (what, address) => ({ kind: "tolerated", address, summary: TOLERATED_SUMMARIES[what] ?? "" }),
  ],
  [
    /^((?:[^ "]|"(?:[^"\\]|\\.)*")+): applying the planned (\w+) change$/,
    (address, action) => step(address, "apply", action),
  ],
  [/^Starting graph walk: walk(\w+)$/, (name) => ({ kind: "walk", walk: WALKS[name] ?? "other" })],
  [/^TestFileRunner: executing run block (.*)\/([^/]+)$/, (file, run) => ({ kind: "test", file, run })],
  [/^TestFileRunner: executing test file (.*)/, (file) => ({ kind: "test", file })],
  [/^TestStateManager: cleaning up state for (.*\.(?:hcl|json))$/, (file) => ({ kind: "test", file })],
];

function restOfEntry(lines: string, start: number): string {
  REST_OF_ENTRY.lastIndex = start;
  return REST_OF_ENTRY.exec(lines)?.[0] ?? "";
}

function factIn(message: string): CoreFactContent | undefined {
  for (const [pattern, read] of MESSAGE_RULES) {
    const match = pattern.exec(message);
    if (match) return read(...match.slice(1));
  }
  return undefined;
}

/** Reads the log of one core command, piece by piece. */
export class CoreLogParser {
  /** Known once core has logged its version. */
  coreName: CoreName | undefined;
  /** Core repeats what it knows of each block for every graph that it builds. Only a change is a new fact. */
  private readonly latestAboutBlocks = new Map<string, string>();

  /** The facts in some whole lines, in their order. */
  read(lines: string): CoreFact[] {
    const facts: CoreFact[] = [];
    for (const match of lines.matchAll(LINE)) {
      const [line, time = "", firstLine = ""] = match;
      // A summary is kept whole, because a secret that is cut short could not be masked.
      const isError = line.startsWith(" [ERROR]", time.length);
      const message = isError ? firstLine + restOfEntry(lines, match.index + line.length) : firstLine;
      if (message.startsWith("Terraform version: ")) this.coreName ??= "terraform";
      if (message.startsWith("OpenTofu version: ")) this.coreName ??= "opentofu";

      const content = factIn(message);
      if (!content || !this.isNew(content)) continue;
      const at = Date.parse(time);
      if (!Number.isNaN(at)) facts.push({ ...content, at });
    }
    return facts;
  }

  private isNew(content: CoreFactContent): boolean {
    if (content.kind !== "source" && content.kind !== "references") return true;
    const key = `${content.kind} ${content.address}`;
    const text = JSON.stringify(content);
    const isRepeat = this.latestAboutBlocks.get(key) === text;
    this.latestAboutBlocks.set(key, text);
    return !isRepeat;
  }
}
