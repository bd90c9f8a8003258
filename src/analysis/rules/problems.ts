/** Problems with values that several rules report. */

import { attempt, TfwireError } from "../../errors.js";
import { type Core, isAmong } from "../../model/core.js";
import { type Block, nestedObjects, someMember } from "../../protocol/block.js";
import { type CallContext, findSlot, type Place, subjectBlock } from "../../protocol/slots.js";
import { refusalOf } from "../../values/msgpack-refusal.js";
import { formatPath, type Path, parsePath, truncateAtSet } from "../../values/path.js";
import { get, isNull, NULL, unknownPaths, type Value, valueAt } from "../../values/value.js";
import { RELEASES } from "./releases.js";
import type { AnswerContext, Problem } from "./rule.js";

const JSON_OBJECT_START = "{".charCodeAt(0);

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
export function writeOnlyValues({ context, core }: Pick<AnswerContext, "context" | "core">, value: Value): Problem[] {
  const block = subjectBlock(context);
  if (!block || value.kind === "unknown" || !someMember(block, ({ writeOnly }) => writeOnly)) return [];
  return uniquePaths(writeOnlyPaths(block, value, [])).map((path) => ({
    message: `${subjectOf(path)} is write-only, and must come back null.`,
    title: core.name === "opentofu" ? "Invalid provider response" : undefined,
    refusedBy: RELEASES.haveWriteOnly,
    path,
    expected: { label: "required", value: NULL },
    actual: { label: "returned", value: valueAt(value, path) },
  }));
}

/** Whether core fails on a write-only value in `value`. It then makes none of its later checks. */
export function stopsAtWriteOnly(answer: AnswerContext, value: Value): boolean {
  return isAmong(answer.core, RELEASES.haveWriteOnly) && writeOnlyValues(answer, value).length > 0;
}

function writeOnlyPaths(block: Block, object: Value, path: Path): Path[] {
  return [...block.members.values()].flatMap(({ name, writeOnly, nested, isBlock }) => {
    const value = object.kind === "unknown" ? object : get(object, name);
    if (isNull(value)) return [];
    if (writeOnly) return [[...path, name]];
    if (!nested || value.kind === "unknown") return [];
    // Core skips an unknown block. In an unknown element of a nested attribute, it takes each attribute as unknown.
    const checked = nestedObjects(nested.nesting, value).filter(([, inner]) => !isBlock || inner.kind !== "unknown");
    return checked.flatMap(([steps, inner]) => writeOnlyPaths(nested.block, inner, [...path, name, ...steps]));
  });
}

/** The values that cannot be saved in state: write-only ones and, unless the answer is deferred, unknown ones. */
export function unstorableValues(answer: AnswerContext, state: Value): Problem[] {
  const unknowns = answer.isDeferred ? [] : unknownValues(state);
  const refusedBy = RELEASES.refuseUnknownState;
  return [...unknowns.map((problem) => ({ ...problem, refusedBy })), ...writeOnlyValues(answer, state)];
}

/** Whether a place in a message holds a resource identity. */
export function isIdentity({ field }: Place): boolean {
  return field.name === "identity_data";
}

/** The problem with a value that could not be decoded with its schema. */
export function schemaMismatch(value: Value, { context, field, index }: Place, core: Core): Problem | undefined {
  if (value.kind !== "undecodable") return undefined;
  // If there is no schema to decode with, the recording is incomplete and the provider is not at fault.
  const slot = findSlot(context, field.name, index);
  if (!slot) return undefined;
  const path = tryParsePath(value.path) ?? [];
  const message = `${subjectOf(path)} in ${field.name} does not fit the schema: ${value.reason}.`;

  // Core's summary is the error of its decoder. If the value gets past that, it is the title of the rule.
  const isMsgpack = value.data.kind === "bytes" && value.data.bytes[0] !== JSON_OBJECT_START;
  const refusal = isMsgpack ? refusalOf(value.data.bytes, slot.type) : undefined;
  if (refusal !== "") return { message, path, title: refusal ?? null };
  return { message, path, title: conformanceTitle(context, core) };
}

/** OpenTofu's title for a value of the wrong type, where it is not the same as Terraform's. */
function conformanceTitle({ method }: CallContext, core: Core): string | undefined {
  if (core.name !== "opentofu") return undefined;
  if (method.kind === "OpenEphemeralResource") return "Provider produced invalid object";
  const isTransformation = method.kind === "UpgradeResourceState" || method.kind === "MoveResourceState";
  return isTransformation && isAmong(core, RELEASES.transformState)
    ? "Invalid resource state transformation"
    : undefined;
}
