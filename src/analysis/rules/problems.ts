/** Problems with values that several rules report. */
import { attempt, TfwireError } from "../../errors.js";
import { membersAlong, someMember } from "../../protocol/block.js";
import { type CallContext, findSlot, type Place, subjectBlock } from "../../protocol/slots.js";
import { formatPath, type Path, parsePath, truncateAtSet } from "../../values/path.js";
import { isNull, leavesWhere, NULL, unknownPaths, type Value, valueAt } from "../../values/value.js";
import type { Problem } from "./rule.js";

/** A path as the subject of a sentence. */
export function subjectOf(path: Path): string {
  return path.length > 0 ? formatPath(path) : "The object";
}

/** The paths without repeats, in the order of their first appearance. */
export function uniquePaths(paths: readonly Path[]): Path[] {
  const byText = new Map(paths.map((path) => [formatPath(path), path]));
  return [...byText.values()];
}

/** Parses a path that a provider or a fixture gave. Returns undefined if it is malformed. */
export function tryParsePath(text: string): Path | undefined {
  // A map key of many megabytes overflows the stack of the regular expression engine, which throws a RangeError.
  return attempt([TfwireError, RangeError], () => parsePath(text));
}

/** One problem for each unknown in a value that must be wholly known. The unknowns in one set count as one. */
export function unknownValues(value: Value): Problem[] {
  const paths = uniquePaths(unknownPaths(value).map(truncateAtSet));
  return paths.map((path) => ({
    message: `${subjectOf(path)} is unknown, where every value must be known.`,
    path,
    actual: { label: "returned", value: valueAt(value, path) },
  }));
}

/** One problem for each write-only attribute that is not null. Imitates `ephemeral.ValidateWriteOnlyAttributes`. */
export function writeOnlyValues(context: CallContext, value: Value): Problem[] {
  const block = subjectBlock(context);
  if (!block || !someMember(block, ({ writeOnly }) => writeOnly)) return [];
  const paths = leavesWhere(value, (leaf) => !isNull(leaf)).flatMap(({ path }) => {
    const attribute = membersAlong(block, path).find(({ member }) => member.writeOnly);
    return attribute ? [path.slice(0, attribute.depth)] : [];
  });
  return uniquePaths(paths).map((path) => ({
    message: `${subjectOf(path)} is write-only, and must come back null.`,
    path,
    expected: { label: "required", value: NULL },
    actual: { label: "returned", value: valueAt(value, path) },
  }));
}

/** The values that Terraform cannot save in state: write-only ones and, unless the answer is deferred, unknown ones. */
export function unstorableValues(context: CallContext, state: Value, isDeferred: boolean): Problem[] {
  const unknowns = isDeferred ? [] : unknownValues(state);
  return [...unknowns, ...writeOnlyValues(context, state)];
}

/** Whether a place in a message holds a resource identity. */
export function isIdentity({ field }: Place): boolean {
  return field.name === "identity_data";
}

/** The problem with a value that could not be decoded with its schema. */
export function schemaMismatch(value: Value, { context, field, index }: Place): Problem | undefined {
  if (value.kind !== "undecodable") return undefined;
  // If there is no schema to decode with, the recording is incomplete and the provider is not at fault.
  if (!findSlot(context, field.name, index)) return undefined;
  const path = tryParsePath(value.path) ?? [];
  return { message: `${subjectOf(path)} in ${field.name} does not fit the schema: ${value.reason}.`, path };
}
