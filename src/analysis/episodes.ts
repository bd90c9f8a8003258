/**
 * Splits a story into episodes, one for each plan, and builds the table of values that `tfwire show` prints for each.
 */

import { groupBy } from "../collections.js";
import { compareNames, type Story, type StoryStep } from "../model/findings.js";
import type { Recording } from "../model/recording.js";
import { type Call, type DecodedCall, hasSucceeded } from "../model/records.js";
import { memberAt } from "../protocol/block.js";
import type { FieldName } from "../protocol/message-view.js";
import type { AnyRequest, AnyResponse } from "../protocol/messages.generated.js";
import { requestOf, responseOf } from "../protocol/messages.js";
import { subjectBlock } from "../protocol/slots.js";
import { diff } from "../values/diff.js";
import { same } from "../values/equality.js";
import { formatPath, isWithin, type Path, truncateAtSet } from "../values/path.js";
import { childrenOf, entriesOf, isNull, NULL, type Value, valueAt } from "../values/value.js";
import { type Action, actionOf, forcingPaths } from "./rules/action.js";

export const COLUMNS = ["config", "prior", "planned", "re-planned", "applied"] as const;
export type Column = (typeof COLUMNS)[number];

type ColumnValues = Partial<Record<Column, Value>>;

export interface EpisodeRow {
  readonly path: Path;
  /** A column is absent if its value has nothing at this path. */
  readonly cells: ColumnValues;
  readonly forcesReplacement: boolean;
  /** Whether the attribute is computed and not configured, and the provider planned it as unknown. */
  readonly turnedUnknown: boolean;
}

/** One plan of a resource, with the refresh before it and the apply after it. */
export interface Episode {
  readonly calls: readonly Call[];
  readonly action: Action | "read" | "open" | null;
  /** The whole object in each column. */
  readonly values: ColumnValues;
  /** The identity that the object had before, and each other one that a call then returned. */
  readonly identities: readonly { readonly label: string; readonly value: Value }[];
  /** The paths at which the columns do not all agree. */
  readonly rows: readonly EpisodeRow[];
}

/** The episodes of a story, oldest first. */
export function episodesOf(recording: Recording, story: Story): Episode[] {
  return callsByEpisode(recording.calls({ story: story.id })).map((calls) => episodeOf(recording, calls));
}

/** Splits the calls of one story. */
export function callsByEpisode(calls: Iterable<Call>): Call[][] {
  const launches = groupBy(calls, (call) => call.launch);
  const episodes: Call[][] = [];
  for (const launch of launches.values()) {
    const current = episodes.at(-1);
    if (current && continuesEpisode(current, launch)) current.push(...launch);
    else episodes.push(launch);
  }
  return episodes;
}

const APPLY_STEPS: readonly StoryStep[] = ["re-plan", "create", "update", "delete"];

export function isInApply({ step }: Call): boolean {
  return step !== null && APPLY_STEPS.includes(step);
}

function hasStep(calls: readonly Call[], ...steps: readonly StoryStep[]): boolean {
  return calls.some(({ step }) => step !== null && steps.includes(step));
}

/** Whether the calls of a launch belong to the episode before them. */
function continuesEpisode(episode: readonly Call[], launch: readonly Call[]): boolean {
  // The run blocks of a test are in one session, but each has a plan of its own.
  if (episode[0]?.test?.step !== launch[0]?.test?.step) return false;
  const isSameSession = episode[0]?.session === launch[0]?.session;
  const wasApplied = episode.some(isInApply);
  if (!launch.some(isInApply)) return isSameSession && !wasApplied;
  // An apply in a later session continues an episode whose plan was saved to a file.
  return isSameSession || (hasStep(episode, "plan") && !wasApplied);
}

type MessageField = FieldName<AnyRequest> | FieldName<AnyResponse>;

/** For each step, the field of its response or request that fills each column. */
const FIELDS_BY_STEP: Partial<Record<StoryStep, Partial<Record<Column, MessageField>>>> = {
  // The first is from the read of a managed resource, and the others are from the read of a data source.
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
  const values: ColumnValues = {};
  let plannedAction: Episode["action"] = null;
  let forcing: Path[] = [];
  let lastPlan: DecodedCall | undefined;
  const identities: Episode["identities"][number][] = [];
  for (const call of calls) {
    const decoded = recording.decode(call);
    fillColumns(values, call.step, decoded);
    for (const identity of identitiesIn(decoded)) {
      if (!same(identity.value, identities.at(-1)?.value ?? NULL)) identities.push(identity);
    }
    if (call.step === "plan" || call.step === "re-plan") lastPlan = decoded;

    const isSuccessfulPlan = call.step === "plan" && hasSucceeded(call);
    if (isSuccessfulPlan && plannedAction !== "replace") {
      plannedAction = actionOf(decoded);
      forcing = forcingPaths(decoded);
    }
    if (call.step === "open") plannedAction = "open";
    else if (call.method.subject === "data") plannedAction = "read";
  }

  const action = finalAction(plannedAction, calls, values);
  const block = lastPlan && subjectBlock(lastPlan.context);
  const columns = COLUMNS.filter((column) => !isNull(values[column]));
  const rows = changedPaths(columns, values, action).map((path): EpisodeRow => {
    const cells = cellsAt(columns, values, path);
    const isComputed = memberAt(block, path)?.computed ?? false;
    return {
      path,
      cells,
      forcesReplacement: forcing.some((forced) => isWithin(path, forced) || isWithin(forced, path)),
      turnedUnknown: cells.planned?.kind === "unknown" && isNull(cells.config) && isComputed,
    };
  });
  return { calls, action, values, identities, rows };
}

function identitiesIn(decoded: DecodedCall): Episode["identities"] {
  const { id, step } = decoded.call;
  const identities = [
    { label: "stored", value: requestOf(decoded).current_identity.identity_data },
    { label: `from ${step} ${id}`, value: responseOf(decoded).new_identity.identity_data },
  ];
  return identities.filter(({ value }) => !isNull(value));
}

/** Puts a call's values into their columns. They replace those of earlier calls, unless they are null. */
function fillColumns(values: ColumnValues, step: StoryStep | null, decoded: DecodedCall): void {
  const fields = step === null ? undefined : FIELDS_BY_STEP[step];
  const messages = [...decoded.response, ...decoded.request];
  for (const column of COLUMNS) {
    const field = fields?.[column];
    if (!field) continue;
    const value = messages.map((message) => entriesOf(message).get(field)).find((found) => found !== undefined);
    if (value && (!isNull(value) || !values[column])) values[column] = value;
  }
}

/** The calls together can show an action that no single plan does, as when core decides to replace an object. */
function finalAction(planned: Episode["action"], calls: readonly Call[], values: ColumnValues): Episode["action"] {
  if (planned === "replace" || hasStep(calls, "replacement plan")) return "replace";
  // A tainted object exists, but core plans only the creation of its successor.
  if (planned === "create" && !isNull(values.prior)) return "replace";
  if (hasStep(calls, "delete")) return hasStep(calls, "create") ? "replace" : "delete";
  if (planned !== null) return planned;
  if (hasStep(calls, "create")) return "create";
  return hasStep(calls, "update") ? "update" : null;
}

function cellsAt(columns: readonly Column[], values: ColumnValues, path: Path): ColumnValues {
  const cells: ColumnValues = {};
  for (const column of columns) {
    // Everything inside an unknown value is unknown too.
    const ancestors = prefixesOf(path).map((prefix) => valueAt(values[column], prefix));
    const cell = ancestors.find((ancestor) => ancestor?.kind === "unknown") ?? valueAt(values[column], path);
    if (cell) cells[column] = cell;
  }
  return cells;
}

/** The paths above a path, starting with the root. */
function prefixesOf(path: Path): Path[] {
  return path.map((_, length) => path.slice(0, length));
}

/**
 * The innermost paths at which one state differs from the next, or the plan from the configuration, in order of name.
 */
function changedPaths(columns: readonly Column[], values: ColumnValues, action: Episode["action"]): Path[] {
  const states = columns.filter((column) => column !== "config").map((column) => values[column] ?? NULL);
  const [first = NULL, ...later] = states;

  // When an object is created or deleted, every attribute that has a value changes.
  const isCreatedOrDeleted = action === "delete" || !columns.includes("prior");
  const attributes = isCreatedOrDeleted ? childrenOf(first).filter(([, child]) => !isNull(child)) : [];
  const betweenStates = later.flatMap((state, index) => diff(states[index], state));
  const againstConfig = values.config && values.planned ? diff(values.config, values.planned) : [];
  const changes = [...betweenStates, ...againstConfig.filter(({ before }) => !isNull(before))];
  const paths = [...attributes.map(([step]) => [step]), ...changes.map(({ path }) => truncateAtSet(path))];

  const pathsByName = new Map(paths.map((path) => [formatPath(path), path]));
  const parentNames = new Set(paths.flatMap(prefixesOf).map(formatPath));
  return [...pathsByName]
    .filter(([name]) => !parentNames.has(name))
    .sort(([a], [b]) => compareNames(a, b))
    .map(([, path]) => path);
}
