/** Masks the state that a session started from. */
import { parseAddress } from "../model/address.js";
import { isBuiltIn, type StartState, type StoredObject, type StoredOutput } from "../model/start-state.js";
import { AnyRequest } from "../protocol/messages.generated.js";
import { findMethod, type Method } from "../protocol/methods.js";
import type { ProviderSchema } from "../protocol/schema.js";
import { asRawState, withWrappersRead } from "../values/json-value.js";
import { type Path, stepName } from "../values/path.js";
import { PathSet } from "../values/path-set.js";
import { get, leavesWhere, object, type Value } from "../values/value.js";
import { looksLikeName } from "./common-values.js";
import { leafText, type Marks, marksFor } from "./marks.js";
import { maskAddress } from "./mask-records.js";
import { type Masked, type MaskedFields, notSecret } from "./masked.js";
import { type Masker, NO_MARKS } from "./masker.js";
import { MARKED_BY_CORE } from "./reasons.js";

/** The marks of a value that has no schema, and of which core marks the paths `sensitive`. */
function marksAt(value: Value, sensitive: readonly Path[]): Marks {
  const paths = PathSet.of(sensitive);
  // `terraform_data` copies its input to its output without the marks, so a marked text counts in every place.
  const marked = leavesWhere(value, () => true).filter(({ path }) => paths.covers(path));
  const markedTexts = new Set(marked.map(({ leaf }) => leafText(leaf)));
  const markedKeys = new Set(marked.flatMap(({ path }) => keysBelow(paths, path)));
  return {
    ...NO_MARKS,
    reason: (_path, leaf) => (markedTexts.has(leafText(leaf)) ? MARKED_BY_CORE : undefined),
    keyReason: (_path, key) => (markedKeys.has(key) && !looksLikeName(key) ? MARKED_BY_CORE : undefined),
  };
}

/** The names and keys of `path` that lie inside a marked value. */
function keysBelow(marked: PathSet, path: Path): string[] {
  return path.flatMap((step, length) => (marked.covers(path.slice(0, length)) ? (stepName(step) ?? []) : []));
}

/** `raw` has no schema, but each of its members may have its type beside it. */
function maskWithoutSchema(masker: Masker, raw: Value, sensitive: readonly Path[]): Masked<Value> {
  const value = withWrappersRead(raw);
  return notSecret(asRawState(masker.value(value, marksAt(value, sensitive))));
}

/** The marks that a call would have on a field of this object. Undefined if no schema says what is sensitive in it. */
function schemaMarks(
  masker: Masker,
  address: string,
  all: readonly ProviderSchema[],
  field: string,
): Marks | undefined {
  const { mode, typeName = "" } = parseAddress(address) ?? {};
  const schemas = all.find((each) => each.message(mode === "data" ? "data" : "resource", typeName));
  const method = findMethod(mode === "data" ? "ReadDataSource" : "UpgradeResourceState", 6) as Method;
  return schemas && marksFor({ method, schemas, typeName }, field, new AnyRequest(), masker.secrets);
}

function maskObject(
  masker: Masker,
  stored: StoredObject,
  schemas: readonly ProviderSchema[],
): MaskedFields<StoredObject> | undefined {
  const { address, attributes, identity, sensitive } = stored;
  const marks = isBuiltIn(stored.provider) ? NO_MARKS : schemaMarks(masker, address, schemas, "raw_state");
  if (!marks) return undefined;
  return {
    address: maskAddress(masker, address),
    provider: maskAddress(masker, stored.provider),
    isDeposed: stored.isDeposed,
    isTainted: stored.isTainted,
    createsBeforeDestroy: stored.createsBeforeDestroy,
    schemaVersion: stored.schemaVersion,
    attributes: marks === NO_MARKS ? maskWithoutSchema(masker, attributes, sensitive) : masker.value(attributes, marks),
    identity: identity && masker.value(identity, schemaMarks(masker, address, schemas, "raw_identity")),
    identityVersion: stored.identityVersion,
    sensitive: sensitive.map((path) => masker.path(path, marks)),
    dependencies: stored.dependencies.map((dependency) => maskAddress(masker, dependency)),
  };
}

function maskOutput(masker: Masker, { name, content, isSensitive }: StoredOutput): MaskedFields<StoredOutput> {
  const masked = maskWithoutSchema(masker, object({ output: content }), isSensitive ? [["output"]] : []);
  return { name: notSecret(name), content: notSecret(get(masked, "output")), isSensitive };
}

/** `schemas` are those of the session's providers. The objects of any other provider cannot be masked, and are left out. */
export function maskStartState(
  masker: Masker,
  state: StartState,
  schemas: readonly ProviderSchema[],
): MaskedFields<StartState> {
  return {
    objects: state.objects.flatMap((stored) => maskObject(masker, stored, schemas) ?? []),
    outputs: state.outputs.map((output) => maskOutput(masker, output)),
    leftBy: state.leftBy,
  };
}
