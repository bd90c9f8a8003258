/** Decides from a recording's records which texts are secret, and how widely each is masked. */

import { append, groupBy } from "../collections.js";
import type { OpenText, SecretRecord } from "../model/records.js";
import { isCommonValue, isNameOrArn } from "./common-values.js";
import { KnownValues } from "./known-values.js";
import { markKey, typeNameAt } from "./marks.js";
import { Needles } from "./needles.js";
import { withoutOtherBlocks } from "./own-blocks.js";
import {
  COMPRESSED_TEXT,
  CREDENTIAL_KEY,
  DECLARED_PUBLIC,
  DECLARED_SENSITIVE,
  DIGEST_SOURCE,
  EPHEMERAL_RESULT,
  IN_MARKED_SET,
  MARKED_BY_CORE,
  MARKED_IN_CONFIGURATION,
  MARKED_KEY,
  MARKING_BLOCK,
  MAY_HOLD_ATTRIBUTE,
  NAMED_BY_USER,
  PLAIN_SETTING,
  REPLACES_MARKED_VALUE,
  SENSITIVE_ATTRIBUTE,
} from "./reasons.js";
import { commonSplit } from "./text-pieces.js";

/**
 * Where a secret is masked: only at the `place` that made it one, also in `prose` such as logs and diagnostics, or
 * `everywhere`, which includes other attributes.
 */
export type Reach = "place" | "prose" | "everywhere";

export interface Secret {
  readonly text: string;
  readonly reason: string;
  readonly origin: string | undefined;
  readonly reach: Reach;
}

export interface Selection {
  /** In order of discovery. */
  readonly secrets: readonly Secret[];
  /** Marked strings of which only some pieces are secret. They are as in `SecretRecord.pieces`. */
  readonly piecesByText: ReadonlyMap<string, readonly string[]>;
  /** For the `markKey` of each value that is marked at its place, the reason. */
  readonly marks: ReadonlyMap<string, string>;
  /** The types in which core marks any value. */
  readonly markedTypes: ReadonlySet<string>;
  readonly publicTexts: ReadonlySet<string>;
  /** The settings that were seen in clear before they were seen as a secret. */
  readonly plainSettings: ReadonlySet<string>;
  /** Texts whose digests are masked if they hold a secret. */
  readonly digestSources: readonly string[];
}

const NOT_SECRET_REASONS: ReadonlySet<string> = new Set([
  PLAIN_SETTING,
  DIGEST_SOURCE,
  COMPRESSED_TEXT,
  MARKING_BLOCK,
  DECLARED_PUBLIC,
]);
/** These mark a value at its place. */
const MARKING_REASONS: ReadonlySet<string> = new Set([
  MARKED_BY_CORE,
  MARKED_IN_CONFIGURATION,
  IN_MARKED_SET,
  MARKED_KEY,
]);
/** These say no more than that core marks a string, which it does if any piece of it is sensitive. */
const WHOLE_STRING_REASONS: ReadonlySet<string> = new Set([
  MARKED_BY_CORE,
  MARKED_IN_CONFIGURATION,
  IN_MARKED_SET,
  REPLACES_MARKED_VALUE,
]);
/** These only hint at a secret, and say nothing about other attributes. */
const HINT_REASONS: ReadonlySet<string> = new Set([CREDENTIAL_KEY, MARKED_KEY]);

/** The records that make their text a secret. For some reasons, that depends on the records before them. */
class Selector {
  readonly marks = new Map<string, string>();
  readonly plainSettings = new Set<string>();
  readonly recordsByText = new Map<string, SecretRecord[]>();
  private readonly placesMarkedByCore = new Map<string, string>();

  constructor(records: readonly SecretRecord[]) {
    // Marks come first, because a state file can be read after the calls that its marks apply to.
    for (const { text, reason, place = "" } of records) {
      if (MARKING_REASONS.has(reason)) this.marks.set(markKey(place, text), reason);
      if (reason === MARKED_BY_CORE) this.placesMarkedByCore.set(markKey(place, text), place);
    }
    for (const record of records) {
      if (this.isSecret(record)) append(this.recordsByText, record.text, record);
    }
  }

  private isSecret({ text, reason, place = "" }: SecretRecord): boolean {
    if (reason === PLAIN_SETTING && !this.recordsByText.has(text)) this.plainSettings.add(text);
    if (text === "" || NOT_SECRET_REASONS.has(reason)) return false;
    if (reason === EPHEMERAL_RESULT) return !this.plainSettings.has(text);
    if (reason !== REPLACES_MARKED_VALUE) return true;

    const markedPlace = this.placesMarkedByCore.get(place);
    if (markedPlace === undefined) return false;
    this.placesMarkedByCore.set(markKey(markedPlace, text), markedPlace);
    this.marks.set(markKey(markedPlace, text), reason);
    return true;
  }
}

/** Settles the records of places that may hold a sensitive attribute, now that those attributes are known. */
function withHeldAttributes(records: readonly SecretRecord[]): readonly SecretRecord[] {
  if (!records.some(({ reason }) => reason === MAY_HOLD_ATTRIBUTE)) return records;
  const attributes = new KnownValues(
    records.filter(({ reason }) => reason === SENSITIVE_ATTRIBUTE).map(({ text }) => text),
  );
  return records.flatMap((record) => {
    if (record.reason !== MAY_HOLD_ATTRIBUTE) return [record];
    return attributes.areIn(record.text) ? [{ ...record, reason: MARKED_IN_CONFIGURATION }] : [];
  });
}

/** The pieces of a text, if nothing makes all of it secret. */
function openPiecesOf(records: readonly SecretRecord[]): readonly string[] | undefined {
  if (!records.every(({ reason }) => WHOLE_STRING_REASONS.has(reason))) return undefined;
  const pieces = commonSplit(records.map((record) => record.pieces));
  const isAllSecret = pieces?.[1] === records[0]?.text;
  return isAllSecret ? undefined : pieces;
}

/** Of some secrets, those that the configuration uses openly as a name or in one, or that a provider gave as an id. */
function openlyUsed(
  recordsByText: ReadonlyMap<string, SecretRecord[]>,
  readOpenTexts: () => readonly OpenText[],
): Set<string> {
  const names = [...recordsByText.keys()].filter(isNameOrArn);
  const used = new Set<string>();
  if (names.length === 0) return used;
  const needles = new Needles<string>();
  for (const name of names) needles.add(name, name);

  for (const { text, returnedBy } of readOpenTexts()) {
    if (returnedBy === undefined) {
      if (recordsByText.has(text)) used.add(text);
      for (const { found } of needles.find(text)) used.add(found);
      continue;
    }
    // An id that repeats a secret says nothing. Core's marks have no place in the order of calls.
    const isLater = ({ reason, call = 0 }: SecretRecord): boolean => reason === MARKED_BY_CORE || call > returnedBy;
    if (recordsByText.get(text)?.every(isLater)) used.add(text);
  }
  return used;
}

function reachOf(text: string, records: readonly SecretRecord[], isOpenlyUsed: boolean): Reach {
  if (records.some(({ reason }) => reason === NAMED_BY_USER)) return "everywhere";
  if (isOpenlyUsed || isCommonValue(text)) return "place";
  const placesInSets = new Set(records.filter(({ reason }) => reason === IN_MARKED_SET).map(({ place }) => place));
  const isOnlyInSet = ({ reason, place }: SecretRecord): boolean =>
    reason === IN_MARKED_SET || (reason === MARKED_BY_CORE && placesInSets.has(place));
  const others = records.filter((record) => !isOnlyInSet(record));
  if (others.some(({ reason }) => !HINT_REASONS.has(reason))) return "everywhere";
  return others.length > 0 && !isNameOrArn(text) ? "prose" : "place";
}

/** The record that says most about why a text is secret. */
function mostTelling(records: readonly SecretRecord[]): SecretRecord | undefined {
  const isTelling = ({ reason }: SecretRecord): boolean =>
    !WHOLE_STRING_REASONS.has(reason) && !HINT_REASONS.has(reason);
  return (
    records.find(({ reason }) => reason === DECLARED_SENSITIVE) ??
    records.find(isTelling) ??
    records.find(({ reason, origin }) => reason === MARKED_IN_CONFIGURATION && origin) ??
    records[0]
  );
}

/** `records` are in order of discovery. `readOpenTexts` is called only if it can matter. */
export function selectSecrets(all: readonly SecretRecord[], readOpenTexts: () => readonly OpenText[]): Selection {
  const textsWith = (wanted: string): string[] => all.filter(({ reason }) => reason === wanted).map(({ text }) => text);
  const named = new Set(textsWith(NAMED_BY_USER));
  const publicTexts = new Set(textsWith(DECLARED_PUBLIC).filter((text) => !named.has(text)));
  const records = withHeldAttributes(withoutOtherBlocks(all));
  const { marks, plainSettings, recordsByText: candidates } = new Selector(records);

  const piecesByText = new Map<string, readonly string[]>();
  const secretRecords = [...candidates].flatMap(([text, ofText]) => {
    const pieces = openPiecesOf(ofText);
    if (!pieces) return ofText;
    piecesByText.set(text, pieces);
    const { origin, call } = mostTelling(ofText) ?? {};
    const secretPieces = pieces.filter((piece, index) => index % 2 === 1 && piece !== "");
    return secretPieces.map((piece): SecretRecord => ({ text: piece, reason: MARKED_IN_CONFIGURATION, origin, call }));
  });
  const recordsByText = groupBy(
    secretRecords.filter(({ text }) => !publicTexts.has(text)),
    ({ text }) => text,
  );
  const used = openlyUsed(recordsByText, readOpenTexts);
  const secrets = [...recordsByText].map(([text, ofText]): Secret => {
    const { reason = "", origin } = mostTelling(ofText) ?? {};
    return { text, reason, origin, reach: reachOf(text, ofText, used.has(text)) };
  });

  const marking = records.filter(({ reason }) => MARKING_REASONS.has(reason));
  const markedTypes = new Set(marking.map(({ place = "" }) => typeNameAt(place)));
  return {
    secrets,
    piecesByText,
    marks,
    markedTypes,
    publicTexts,
    plainSettings,
    digestSources: [...textsWith(COMPRESSED_TEXT), ...textsWith(DIGEST_SOURCE)],
  };
}
