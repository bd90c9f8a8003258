import type { DecodedCall, Instance, SecretRecord } from "../model/records.js";
import { forEachField, SIDES } from "../protocol/slots.js";
import { diff } from "../values/diff.js";
import { isWithin } from "../values/path.js";
import { isTypeWrapper, withoutTypeWrappers } from "../values/type-wrapper.js";
import { forEachLeaf, get, NULL, textOf, valueAt } from "../values/value.js";
import { DIGESTS, encode, fromBase64 } from "./encodings.js";
import { holdsResourceData, leafText, MARKED_BY_CORE, markOf, marksFor, pathInValue, placeName } from "./marks.js";
import { findShapes, WELL_KNOWN_SHAPES } from "./shapes.js";

/**
 * Not a secret by itself: text whose digest is on the wire. If it turns out to hold a secret, the digest
 * is masked, since it would let someone test guesses.
 */
export const DIGEST_SOURCE = "digest source";

/** Not a secret either: a setting, such as a region or an algorithm, that an ephemeral result may repeat. */
export const PLAIN_SETTING = "plain setting";

/**
 * A new value for an existing object, which is secret if core marked the old one: a plan that is not saved
 * leaves no marks of its own. Its `place` is the old value's `markOf`.
 */
export const SUCCESSOR = "in place of a marked value";

const DIGEST_BYTES = new Set([16, 20, 28, 32, 48, 64]);

function digestIn(text: string): string | undefined {
  if (text.length < 24 || text.length > 128) return undefined;
  const data = /^[\da-f]+$/i.test(text) ? Buffer.from(text, "hex") : fromBase64(text);
  return data && DIGEST_BYTES.has(data.length) ? data.toString("hex") : undefined;
}

function digestSources(texts: ReadonlySet<string>): string[] {
  const digests = new Set([...texts].flatMap((text) => digestIn(text) ?? []));
  const isSource = (data: Buffer | undefined): boolean =>
    data !== undefined && DIGESTS.some((name) => digests.has(encode(name, data).toString("hex")));
  return digests.size === 0
    ? []
    : [...texts].filter((text) => isSource(Buffer.from(text)) || isSource(fromBase64(text)));
}

function successorsIn({ context, request: [request] }: DecodedCall): SecretRecord[] {
  if (context.method.kind !== "PlanResourceChange") return [];
  return diff(get(request, "prior_state"), get(request, "config")).flatMap(({ path, before, after }) => {
    const [old, text] = [textOf(before), textOf(after)];
    return old && text ? [{ text, reason: SUCCESSOR, place: markOf(placeName(context.typeName, path), old) }] : [];
  });
}

/** The secrets that a call's own values and schema give away. */
export function secretsInCall(decoded: DecodedCall): SecretRecord[] {
  const { context, request } = decoded;
  const { subject } = context.method;
  const found = successorsIn(decoded);
  const texts = new Set<string>();
  for (const side of context.method.role === "schema" ? [] : SIDES) {
    for (const message of decoded[side]) {
      forEachField(context, side, message, (value, place) => {
        const marks = holdsResourceData(place) ? marksFor(place.context, place.field.name, request[0]) : undefined;
        const isSettings = place.field.name === "config" && (subject === "provider" || subject === "ephemeral");
        forEachLeaf(value, (leaf, path) => {
          const text = leafText(leaf);
          // The known start of an unknown is masked in place, but is often just `https://`.
          const reason = text && leaf.kind !== "unknown" && marks?.reason(pathInValue(place, path), leaf);
          if (reason) found.push({ text, reason });
          else if (isSettings && leaf.kind === "string" && text) found.push({ text, reason: PLAIN_SETTING });
          if (leaf.kind === "string" && text) texts.add(text);
        });
      });
    }
  }
  for (const text of texts) {
    for (const { start, end, found: reason } of findShapes(text, WELL_KNOWN_SHAPES))
      found.push({ text: text.slice(start, end), reason });
  }
  return found.concat(digestSources(texts).map((text) => ({ text, reason: DIGEST_SOURCE })));
}

/** The values that core marks sensitive in an instance. */
export function secretsInInstance({ typeName, attributes, sensitive }: Instance): SecretRecord[] {
  const found: SecretRecord[] = [];
  if (sensitive.length === 0) return found;
  // A block of `type` and `value` looks just like a wrapper, and loses its last step too.
  const marks = sensitive.flatMap((path) =>
    path.length > 1 && path.at(-1) === "value" && isTypeWrapper(valueAt(attributes, path.slice(0, -1)) ?? NULL)
      ? [path, path.slice(0, -1)]
      : [path],
  );
  forEachLeaf(withoutTypeWrappers(attributes), (leaf, path) => {
    const text = leaf.kind === "unknown" ? "" : leafText(leaf);
    if (text && marks.some((marked) => isWithin(path, marked))) {
      found.push({ text, reason: MARKED_BY_CORE, place: placeName(typeName, path) });
    }
  });
  return found;
}
