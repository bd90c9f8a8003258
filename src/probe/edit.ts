/** One change to a seed's configuration or to its provider's settings. */
import { plainText } from "../render/styled.js";
import { inlineValue } from "../render/value.js";
import { isLate } from "../repro/arguments.js";
import { formatPath, isWithin, type Path } from "../values/path.js";
import { replaceAt } from "../values/replace-at.js";
import { mapChildren, type Value, withoutNullMembers } from "../values/value.js";

/** Each kind of edit, with its name in the summary. */
export const EDIT_KINDS = {
  unknown: "unknown values",
  "unknown-setting": "unknown settings",
  "null-or-empty": "null or empty",
  value: "other values",
  order: "other orders",
  number: "boundary numbers",
  spelling: "other spellings",
} as const;

export type EditKind = keyof typeof EDIT_KINDS;

export interface Placed {
  /** An index also names an element of a set, by its position in the seed. */
  readonly path: Path;
  /** It may be a late value. */
  readonly value: Value;
}

export interface Edit extends Placed {
  readonly kind: EditKind;
  /** The block or collection that has to be added first, because `path` leads into it. */
  readonly parent?: Placed;
  /** Whether it is never applied, because that could do harm. */
  readonly isOnlyPlanned?: boolean;
}

const MAX_SHOWN_LENGTH = 80;

function withEdits(value: Value, edits: readonly Edit[]): Value {
  const placed = edits.flatMap((edit) => (edit.parent ? [edit.parent, edit] : [edit]));
  return placed.reduce((edited, { path, value: replacement }) => replaceAt(edited, path, replacement), value);
}

export function isOfSettings({ kind }: Edit): boolean {
  return kind === "unknown-setting";
}

export function editedConfig(config: Value, edits: readonly Edit[]): Value {
  return withEdits(
    config,
    edits.filter((edit) => !isOfSettings(edit)),
  );
}

export function editedSettings(settings: Value, edits: readonly Edit[]): Value {
  return withEdits(settings, edits.filter(isOfSettings));
}

/** Whether two edits change the same value, or one changes a part of what the other does. */
export function overlap(a: Edit, b: Edit): boolean {
  const [first, second] = [(a.parent ?? a).path, (b.parent ?? b).path];
  return isOfSettings(a) === isOfSettings(b) && (isWithin(first, second) || isWithin(second, first));
}

/** Objects at any depth show only the members that are set. */
function asShown(value: Value): Value {
  return withoutNullMembers(mapChildren(value, asShown));
}

/** Such as `.length = 0`. */
export function describeEdit(edit: Edit): string {
  const { path, value } = edit;
  const shown = (each: Value): string => plainText(inlineValue(asShown(each), MAX_SHOWN_LENGTH));
  if (isOfSettings(edit)) return `the provider setting ${formatPath(path)} unknown until the apply`;
  if (isLate(value)) return `${formatPath(path)} unknown until the apply, and then ${shown(value.becomes)}`;
  return `${formatPath(path)} = ${shown(value)}`;
}
