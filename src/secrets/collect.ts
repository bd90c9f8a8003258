/** Finding the secrets in a call, and in a resource instance from a state or plan file. */

import type { DecodedCall, Instance, SecretRecord } from "../model/records.js";
import { messagesOf, requestOf } from "../protocol/messages.js";
import { forEachField, type Place, SIDES } from "../protocol/slots.js";
import { diff } from "../values/diff.js";
import type { Path } from "../values/path.js";
import { PathSet } from "../values/path-set.js";
import { bytesOfText } from "../values/text.js";
import { isTypeWrapper, withoutTypeWrappers } from "../values/type-wrapper.js";
import { forEachLeaf, NULL, textOf, type Value, valueAt } from "../values/value.js";
import { DIGESTS, encode, fromBase64 } from "./encodings.js";
import { holdsResourceData, leafText, markedTextOf, markKey, marksFor, pathInValue, placeName } from "./marks.js";
import { COMPRESSED_TEXT, DIGEST_SOURCE, MARKED_BY_CORE, PLAIN_SETTING, REPLACES_MARKED_VALUE } from "./reasons.js";
import { findShapes, WELL_KNOWN_SHAPES } from "./shapes.js";

/** The sizes of the digests in `DIGESTS`. */
const DIGEST_SIZES_BYTES = new Set([16, 20, 28, 32, 48, 64]);
/** The length of an MD5 digest in base64. */
const MIN_DIGEST_LENGTH = 24;
/** The length of a SHA-512 digest in hex. */
const MAX_DIGEST_LENGTH = 128;

/** How gzip data starts in base64. */
const GZIP_IN_BASE64 = "H4sI";
/** Every command searches these texts when it starts. A longer one is searched only when it is shown. */
const MAX_COMPRESSED_LENGTH = 64 * 1024;

/** If `text` could be a digest in hex or base64, that digest in lower-case hex. */
function parseDigest(text: string): string | undefined {
  if (text.length < MIN_DIGEST_LENGTH || text.length > MAX_DIGEST_LENGTH) return undefined;
  const data = /^[\da-f]+$/i.test(text) ? Buffer.from(text, "hex") : fromBase64(text);
  return data && DIGEST_SIZES_BYTES.has(data.length) ? data.toString("hex") : undefined;
}

/** The texts whose digest is also among the texts. A text in base64 may have been decoded before it was hashed. */
function findDigestSources(texts: readonly string[]): string[] {
  const digests = new Set(texts.flatMap((text) => parseDigest(text) ?? []));
  if (digests.size === 0) return [];
  const hasKnownDigest = (data: Buffer | undefined): boolean =>
    data !== undefined && DIGESTS.some((algorithm) => digests.has(encode(algorithm, data).toString("hex")));
  return texts.filter((text) => hasKnownDigest(bytesOfText(text)) || hasKnownDigest(fromBase64(text)));
}

/** The configured values of a plan that replace a prior value. Each is secret if core marked that prior value. */
function findReplacements(decoded: DecodedCall): SecretRecord[] {
  const { method, typeName } = decoded.context;
  if (method.kind !== "PlanResourceChange") return [];
  const { request } = messagesOf(decoded, "PlanResourceChange");
  return diff(request.prior_state, request.config).flatMap(({ path, before, after }) => {
    const priorText = textOf(before);
    const text = textOf(after);
    if (priorText === "" || text === "") return [];
    return [{ text, reason: REPLACES_MARKED_VALUE, place: markKey(placeName(typeName, path), priorText) }];
  });
}

/**
 * The secrets that can be found from a call's own values and schema. Some records are not secrets themselves, but
 * help `SecretSet` to decide about others: see reasons.ts.
 */
export function secretsInCall(decoded: DecodedCall): SecretRecord[] {
  const { context } = decoded;
  const { role, subject } = context.method;
  if (role === "schema") return [];
  const records = findReplacements(decoded);
  const strings = new Set<string>();

  const collectField = (value: Value, place: Place): void => {
    const fieldName = place.field.name;
    const marks = holdsResourceData(place) ? marksFor(place.context, fieldName, requestOf(decoded)) : undefined;
    const holdsSettings = fieldName === "config" && (subject === "provider" || subject === "ephemeral");
    forEachLeaf(value, (leaf, path) => {
      const text = leafText(leaf);
      // The known prefix of an unknown is masked where it is. It is not searched for: it is often just `https://`.
      if (text === "" || leaf.kind === "unknown") return;
      const reason = marks?.reason(pathInValue(place, path), leaf);
      if (reason) records.push({ text, reason });
      else if (holdsSettings && leaf.kind === "string") records.push({ text, reason: PLAIN_SETTING });
      if (leaf.kind === "string") strings.add(text);
    });
  };
  for (const side of SIDES) {
    for (const message of decoded[side]) forEachField(context, side, message, collectField);
  }

  for (const text of strings) {
    if (text.length <= MAX_COMPRESSED_LENGTH && text.includes(GZIP_IN_BASE64))
      records.push({ text, reason: COMPRESSED_TEXT });
    for (const { start, end, found: reason } of findShapes(text, WELL_KNOWN_SHAPES)) {
      records.push({ text: text.slice(start, end), reason });
    }
  }
  for (const text of findDigestSources([...strings])) records.push({ text, reason: DIGEST_SOURCE });
  return records;
}

/**
 * The paths that a marked path can have once type wrappers are removed. A nested block with only the attributes `type`
 * and `value` looks like a wrapper and is removed too, so a mark on its `value` also applies to the block's own path.
 */
function pathsWithoutWrapper(attributes: Value, path: Path): Path[] {
  if (path.length < 2 || path.at(-1) !== "value") return [path];
  const parentPath = path.slice(0, -1);
  return isTypeWrapper(valueAt(attributes, parentPath) ?? NULL) ? [path, parentPath] : [path];
}

/** The values that core marks sensitive in an instance. */
export function secretsInInstance({ typeName, attributes, sensitive }: Instance): SecretRecord[] {
  if (sensitive.length === 0) return [];
  const markedPaths = PathSet.of(sensitive.flatMap((path) => pathsWithoutWrapper(attributes, path)));
  const records: SecretRecord[] = [];
  forEachLeaf(withoutTypeWrappers(attributes), (leaf, path) => {
    const marked = markedPaths.covers(path) ? markedTextOf(typeName, path, leaf) : undefined;
    if (marked) records.push({ ...marked, reason: MARKED_BY_CORE });
  });
  return records;
}
