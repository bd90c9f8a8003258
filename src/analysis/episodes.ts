import { groupBy } from "../collections.js";
import { compareNames, type Story, type StoryStep } from "../model/findings.js";
import type { Recording } from "../model/recording.js";
import type { Call } from "../model/records.js";
import { memberAt } from "../protocol/block.js";
import { subjectBlock } from "../protocol/slots.js";
import { diff } from "../values/diff.js";
import { addressable, formatPath, isWithin, type Path } from "../values/path.js";
import { childrenOf, isNull, NULL, type Value, valueAt } from "../values/value.js";
import { type Action, actionOf, forcingPaths } from "./rules/action.js";

export const COLUMNS = ["config", "prior", "planned", "re-planned", "applied"] as const;
export type Column = (typeof COLUMNS)[number];

export interface EpisodeRow {
  readonly path: Path;
  /** A column is absent where its value has no such member. */
  readonly cells: Partial<Record<Column, Value>>;
  readonly forcesReplacement: boolean;
  /** Not configured, and planned as unknown by the provider. */
  readonly turnedUnknown: boolean;
}

/** One plan of a resource, with the refresh before it and the apply after it. */
export interface Episode {
  readonly calls: readonly Call[];
  readonly action: Action | "read" | "open" | null;
  readonly values: Partial<Record<Column, Value>>;
  /** The paths at which the values do not all agree. */
  readonly rows: readonly EpisodeRow[];
}

const APPLY_STEPS: readonly (StoryStep | null)[] = ["re-plan", "create", "update", "delete"];

/** For each step, where each column's value is. A later call overrides an earlier one. */
const SOURCES: Partial<Record<StoryStep, Partial<Record<Column, string>>>> = {
  read: { prior: "new_state", config: "config", applied: "state" },
  open: { config: "config", applied: "result" },
  plan: { config: "config", prior: "prior_state", planned: "planned_state" },
  "replacement plan": { planned: "planned_state" },
  "re-plan": { config: "config", "re-planned": "planned_state" },
  create: { applied: "new_state" },
  update: { prior: "prior_state", applied: "new_state" },
  delete: { prior: "prior_state" },
};

function episodeOf(recording: Recording, calls: readonly Call[]): Episode {
  const values: Partial<Record<Column, Value>> = {};
  let [action, forcing]: [Episode["action"], Path[]] = [null, []];
  let isComputed = (_path: Path): boolean => false;
  for (const call of calls) {
    const decoded = recording.decode(call);
    for (const [column, field] of Object.entries((call.step && SOURCES[call.step]) ?? {})) {
      const value = [...decoded.response, ...decoded.request].map((message) => valueAt(message, [field])).find(Boolean);
      if (value && !(isNull(value) && values[column as Column])) values[column as Column] = value;
    }
    if (call.step === "plan" && call.status === "OK" && !call.failed && action !== "replace")
      [action, forcing] = [actionOf(decoded), forcingPaths(decoded)];
    if (call.step === "plan" || call.step === "re-plan")
      isComputed = (path) => memberAt(subjectBlock(decoded.context), path)?.computed ?? false;
    if (call.step === "open" || call.method.subject === "data") action = call.step === "open" ? "open" : "read";
  }
  const did = (step: StoryStep): boolean => calls.some((call) => call.step === step);
  if (did("delete") && action !== "replace") action = did("create") ? "replace" : "delete";
  action ??= did("create") ? "create" : did("update") ? "update" : null;

  const present = COLUMNS.flatMap((column) => (isNull(values[column]) ? [] : [column]));
  const rows = changedPaths(present, values, action).map((path): EpisodeRow => {
    const cells = Object.fromEntries(
      present.flatMap((column) => (cellAt(values[column], path) ? [[column, cellAt(values[column], path)]] : [])),
    );
    return {
      path,
      cells,
      forcesReplacement: forcing.some((forced) => isWithin(path, forced) || isWithin(forced, path)),
      turnedUnknown: cells.planned?.kind === "unknown" && isNull(cells.config) && isComputed(path),
    };
  });
  return { calls, action, values, rows };
}

/** What is inside an unknown is unknown. */
function cellAt(value: Value | undefined, path: Path): Value | undefined {
  const outer = path.map((_, length) => valueAt(value, path.slice(0, length))).find((each) => each?.kind === "unknown");
  return outer ?? valueAt(value, path);
}

function changedPaths(present: readonly Column[], values: Episode["values"], action: Episode["action"]): Path[] {
  const states = present.filter((column) => column !== "config").map((column) => values[column] ?? NULL);
  const [first] = states;
  // With nothing on one side, everything that has a value is a change.
  const isWhole = action === "delete" || !present.includes("prior");
  const paths = [
    ...(first && isWhole ? childrenOf(first).flatMap(([step, child]) => (isNull(child) ? [] : [[step]])) : []),
    ...states.slice(1).flatMap((state, index) => diff(states[index], state).map(({ path }) => addressable(path))),
    ...(values.config && values.planned
      ? diff(values.config, values.planned).flatMap(({ path, before }) => (isNull(before) ? [] : [addressable(path)]))
      : []),
  ];
  const named = new Map(paths.map((path) => [formatPath(path), path]));
  const parents = new Set(paths.flatMap((path) => path.map((_, length) => formatPath(path.slice(0, length)))));
  return [...named]
    .filter(([name]) => !parents.has(name))
    .sort(([a], [b]) => compareNames(a, b))
    .map(([, path]) => path);
}

/** A story, plan by plan. */
export function episodesOf(recording: Recording, story: Story): Episode[] {
  const groups: Call[][] = [];
  for (const launch of groupBy(recording.calls({ story: story.id }), (call) => call.launch).values()) {
    const last = groups.at(-1);
    const applies = launch.some(({ step }) => APPLY_STEPS.includes(step));
    const isSameCommand = last?.[0]?.session === launch[0]?.session;
    const isWaiting = last?.some(({ step }) => step === "plan") && !last.some(({ step }) => APPLY_STEPS.includes(step));
    if (
      last &&
      (applies ? isSameCommand || isWaiting : isSameCommand && !last.some(({ step }) => APPLY_STEPS.includes(step)))
    )
      last.push(...launch);
    else groups.push(launch);
  }
  return groups.map((calls) => episodeOf(recording, calls));
}
