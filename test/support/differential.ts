/** Compares what a command leaves behind when it is run directly and when it is recorded. */
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { constants } from "node:os";
import { join, relative } from "node:path";
import { expect } from "vitest";
import type { Outcome } from "../../scripts/sandbox.js";
import { errorTitles, exactJson, type Project } from "./harness.js";

/** The resources that make up new values in every run, and those that hold the port of a test's server. */
const VARYING_TYPE = /^(random|time|tls|null|terraform|restapi)_/;
/** Files that hold such values, or times. Only their presence and their modes are compared. */
const VARYING_FILE = /\.log$|^out\//;

/** The attributes whose numbers are random or come from the time of day. */
const VARYING_NUMBER = /^(result|unix|second|minute|hour)$/;

/** `exactJson` gives a number that a float cannot hold as `{ digits }`, so a random one may come in either form. */
const isNumber = (value) => typeof value === "number" || typeof value?.digits === "string";

/** Keeps the structure of a value, with each string, and each number that varies, replaced by its type. */
function shapeOf(value: unknown, name = "") {
  if (isNumber(value)) return VARYING_NUMBER.test(name) ? "number" : value;
  if (Array.isArray(value)) return value.map((each) => shapeOf(each, name));
  if (value && typeof value === "object")
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, shapeOf(member, key)]));
  return typeof value === "string" ? "string" : value;
}

/** A state without what differs between any two runs. Core saves a state at intervals, so its serial does too. */
export function comparableState(text: string) {
  if (text === "") return text;
  const { lineage: _lineage, serial: _serial, resources, outputs, check_results: _checks, ...rest } = exactJson(text);
  const comparable = resources.map(({ instances, ...resource }) => ({
    ...resource,
    instances: instances.map(({ attributes, identity, sensitive_attributes: marks, ...instance }) => {
      const varies = VARYING_TYPE.test(resource.type) || resource.mode === "data" || instance.dependencies;
      const values = { attributes, identity };
      return { ...instance, marks: marks?.map(JSON.stringify).sort(), ...(varies ? shapeOf(values) : values) };
    }),
  }));
  return { ...rest, outputs: shapeOf(outputs), resources: comparable };
}

function comparableFile(made: Project, path: string) {
  const name = relative(made.directory, path);
  const stats = lstatSync(path);
  if (stats.isSymbolicLink()) return readlinkSync(path).replace(made.root, "ROOT");
  if (stats.isDirectory() || VARYING_FILE.test(name) || stats.size > 10_000_000) return stats.mode;
  const text = readFileSync(path, "utf8").replaceAll(made.root, "ROOT");
  const isState = /\.tfstate(\.backup)?$/.test(name) && !name.includes(".terraform/");
  return [stats.mode, isState ? comparableState(text) : text];
}

function pathsIn(directory: string): string[] {
  const entries = readdirSync(directory, { withFileTypes: true }).filter(({ name }) => name !== ".tfwire");
  return entries.flatMap((entry) => {
    const path = join(directory, entry.name);
    return entry.isDirectory() ? [path, ...pathsIn(path)] : [path];
  });
}

/** Every file of a project but tfwire's own: its states, its lock files and all the rest. */
export function comparableFiles(made: Project) {
  return Object.fromEntries(
    pathsIn(made.directory).map((path) => [relative(made.directory, path), comparableFile(made, path)]),
  );
}

/** The status that a shell reports. */
export const statusOf = ({ status, signal }: Partial<Outcome>) => status ?? 128 + constants.signals[signal];

/**
 * Makes two projects, and calls `act` on each: once with an empty `prefix`, and once with `tfwire run --`. Both must end
 * with the same status, errors and files. Returns the recorded project and its outcome.
 */
export async function expectSameAsDirect(
  make: () => Promise<Project>,
  act: (made: Project, prefix: string[]) => Promise<Partial<Outcome>>,
) {
  const [direct, recorded] = await Promise.all(
    [[], ["tfwire", "run", "--"]].map(async (prefix) => {
      const made = await make();
      const outcome = await act(made, prefix);
      const result = { status: statusOf(outcome), errors: errorTitles(outcome.stderr), files: comparableFiles(made) };
      return { made, outcome, result };
    }),
  );
  expect(recorded.result, recorded.outcome.stderr).toEqual(direct.result);
  return { made: recorded.made, ...recorded.outcome, status: recorded.result.status, direct: direct.outcome };
}
