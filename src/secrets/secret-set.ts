import { Cache } from "../cache.js";
import type { SecretRecord } from "../model/records.js";
import { bytesOfText, hasInvalidBytes, replaceInvalidBytes, textOfBytes } from "../values/text.js";
import type { Part } from "../values/value.js";
import { countLeading } from "./binary-search.js";
import { DIGESTS, encode, fromBase64, fromBinary, toBinary } from "./encodings.js";
import { markKey, type RecordingFacts } from "./marks.js";
import { type Hit, MIN_SEARCH_LENGTH, Needles } from "./needles.js";
import { DIGEST_SOURCE, EPHEMERAL_RESULT, MARKED_BY_CORE, PLAIN_SETTING, REPLACES_MARKED_VALUE } from "./reasons.js";
import { findSecrets, type PlainSearch } from "./scanner.js";
import { findShapes, type Shape, WELL_KNOWN_SHAPES } from "./shapes.js";

/** Secrets that the user names. */
export interface NamedSecrets {
  readonly values?: readonly string[];
  readonly patterns?: readonly RegExp[];
}

const NAMED_BY_USER = "named by you";

const CACHED_SHORT_TEXTS = 20_000;
/** Only a few long texts are cached, to save memory. That is enough for one call, which repeats its values. */
const CACHED_LONG_TEXTS = 4;
const MAX_SHORT_TEXT_LENGTH = 4096;

/** A shorter secret may be valid base64 by chance, so it is not searched for in its decoded form. */
const MIN_BASE64_SECRET_LENGTH = 16;
const PRIVATE_KEY_BODY_LINE = /^[A-Za-z0-9+/]{20,4096}={0,2}$/gm;

/** The user's patterns as shapes. Named values that are too short for `Needles` are searched for in this way too. */
function userShapes({ values = [], patterns = [] }: NamedSecrets): Shape[] {
  const withShapeFlags = patterns.map(({ source, flags }) => new RegExp(source, `${flags.replace(/[dgy]/g, "")}dg`));
  const shortValues = values.map(toBinary).filter((binary) => binary !== "" && binary.length < MIN_SEARCH_LENGTH);
  const literals = shortValues.map((binary) => new RegExp(binary.replace(/\W/g, "\\$&"), "dg"));
  return [...withShapeFlags, ...literals].map((pattern) => ({ reason: NAMED_BY_USER, pattern }));
}

/** Whether a range lies inside one of `hits`, whose starts and ends must both be in ascending order. */
function isInsideAny(range: Hit<unknown>, hits: readonly Hit<unknown>[]): boolean {
  const startedBefore = countLeading(hits, ({ start }) => start <= range.start);
  const nearest = hits[startedBefore - 1];
  return nearest !== undefined && nearest.end >= range.end;
}

/** Every secret of a recording. Ids count up in order of discovery, so they reveal nothing about the text. */
export class SecretSet implements RecordingFacts {
  private readonly idsByText = new Map<string, number>();
  private readonly reasonsById = new Map<number, string>();
  /** The secrets' texts in sorted order, once a search by prefix has needed them. */
  private sortedTexts: string[] | undefined;
  /** For the `markKey` of each value that core marks, the name of its place. */
  private readonly markedPlaces = new Map<string, string>();
  private readonly publicTexts = new Set<string>();
  private readonly needles = new Needles<Part>();
  private readonly shapes: readonly Shape[];
  private readonly shortTemplates = new Cache<string, Part[] | undefined>(CACHED_SHORT_TEXTS);
  private readonly longTemplates = new Cache<string, Part[] | undefined>(CACHED_LONG_TEXTS);
  private readonly prefixAnswers = new Cache<string, boolean>(CACHED_SHORT_TEXTS);

  /** `records` are in order of discovery. `firstId` leaves room for the secrets that a fixture has already masked. */
  constructor(
    records: readonly SecretRecord[],
    named: NamedSecrets = {},
    private readonly firstId = 1,
  ) {
    this.shapes = [...WELL_KNOWN_SHAPES, ...userShapes(named)];
    // Marks come first, because a state file can be read after the calls that its marks apply to.
    for (const { text, reason, place } of records) {
      if (reason === MARKED_BY_CORE && place) this.markedPlaces.set(markKey(place, text), place);
    }
    for (const record of records) this.addRecord(record);
    for (const text of named.values ?? []) this.addRecord({ text, reason: NAMED_BY_USER });

    // The first needle for a text is the one that counts, so the secrets go in before the forms derived from them.
    const secrets = [...this.idsByText.keys()].map((text) => ({ text, part: this.partOf(text, "") }));
    for (const { text, part } of secrets) this.needles.add(toBinary(text), part);
    for (const { text, part } of secrets) this.addDerivedForms(text, [part]);
    for (const { text, reason } of records) {
      if (reason !== DIGEST_SOURCE) continue;
      const template = findSecrets(toBinary(text), this.searchPlain);
      if (template) this.addDigests(text, template);
    }
  }

  isMarkedByCore(place: string, text: string): boolean {
    return this.markedPlaces.has(markKey(place, text));
  }

  isPublic(text: string): boolean {
    return this.publicTexts.has(text);
  }

  /** Whether any secret starts with `prefix`. The known prefix of an unknown string can be the part that is secret. */
  startsSecret(prefix: string): boolean {
    return this.prefixAnswers.get(prefix, () => {
      this.sortedTexts ??= [...this.idsByText.keys()].sort();
      const position = countLeading(this.sortedTexts, (text) => text < prefix);
      return this.sortedTexts[position]?.startsWith(prefix) ?? false;
    });
  }

  /** The id of a secret. Text that has none yet gets the next one, with this reason. */
  idOf(text: string, reason: string): number {
    const knownId = this.idsByText.get(text);
    if (knownId !== undefined) return knownId;
    const id = this.firstId + this.idsByText.size;
    this.idsByText.set(text, id);
    this.reasonsById.set(id, reason);
    if (this.sortedTexts) {
      const position = countLeading(this.sortedTexts, (other) => other < text);
      this.sortedTexts.splice(position, 0, text);
    }
    return id;
  }

  reasonFor(id: number): string {
    return this.reasonsById.get(id) ?? "already masked";
  }

  /**
   * The template part for text that is secret as a whole. If the text is the base64 of another secret, the part refers
   * to that secret, so that the two still agree when a replay gives it another value.
   */
  partOf(text: string, reason: string): Part {
    const decoded = textOfBytes(fromBase64(text) ?? Buffer.alloc(0));
    const decodedId = decoded.length >= MIN_SEARCH_LENGTH ? this.idsByText.get(decoded) : undefined;
    if (decodedId !== undefined) return { encoding: "base64", of: [{ secret: decodedId }] };
    return { secret: this.idOf(text, reason) };
  }

  /** The template of text that holds secrets, or undefined if it holds none. */
  find(text: string): Part[] | undefined {
    const cache = text.length > MAX_SHORT_TEXT_LENGTH ? this.longTemplates : this.shortTemplates;
    return cache.get(text, () => findSecrets(toBinary(text), this.searchPlain) ?? this.findAsInState(text));
  }

  /** A secret that is known only from state has lost its invalid bytes. Text that holds it with them is masked whole. */
  private findAsInState(text: string): Part[] | undefined {
    const holdsSecret = hasInvalidBytes(text) && this.find(replaceInvalidBytes(text)) !== undefined;
    return holdsSecret ? [{ secret: this.idOf(text, "holds a secret") }] : undefined;
  }

  /** Like `find`, for bytes that need not be text. */
  findInBytes(data: Buffer): Part[] | undefined {
    return findSecrets(data.toString("latin1"), this.searchPlain);
  }

  /** Finds known secrets, and text with the shape of a secret, which then gets an id. */
  private readonly searchPlain: PlainSearch = (binary, isText) => {
    const knownHits = this.needles.find(binary);
    if (!isText) return knownHits;
    const newHits: Hit<Part>[] = [];
    for (const shapeHit of findShapes(binary, this.shapes)) {
      if (isInsideAny(shapeHit, knownHits)) continue;
      const { start, end, found: reason } = shapeHit;
      const text = textOfBytes(fromBinary(binary.slice(start, end)));
      newHits.push({ start, end, found: { secret: this.idOf(text, reason) } });
    }
    return [...knownHits, ...newHits];
  };

  /** Gives a record's text an id if it is secret. For some reasons, that depends on earlier records: see reasons.ts. */
  private addRecord({ text, reason, place = "" }: SecretRecord): void {
    if (reason === PLAIN_SETTING) {
      if (!this.idsByText.has(text)) this.publicTexts.add(text);
      return;
    }
    if (text === "" || reason === DIGEST_SOURCE) return;
    if (reason === EPHEMERAL_RESULT && this.isPublic(text)) return;
    if (reason === REPLACES_MARKED_VALUE) {
      const markedPlace = this.markedPlaces.get(place);
      if (markedPlace === undefined) return;
      this.markedPlaces.set(markKey(markedPlace, text), markedPlace);
    }
    this.idOf(text, reason);
  }

  /** Adds needles for the forms of a secret that `findSecrets` cannot reach by undoing an encoding. */
  private addDerivedForms(text: string, template: readonly Part[]): void {
    this.addDigests(text, template);
    const trimmed = text.trim();
    if (trimmed !== text) this.needles.add(toBinary(trimmed), { encoding: "trim", of: template });
    const decoded = text.length >= MIN_BASE64_SECRET_LENGTH ? fromBase64(text) : undefined;
    if (decoded) this.needles.add(decoded.toString("latin1"), { encoding: "from-base64", of: template });
    if (hasInvalidBytes(text)) {
      const asInState = replaceInvalidBytes(text);
      this.needles.add(toBinary(asInState), { secret: this.idOf(asInState, "a secret, as core writes it to state") });
    }
    // The body of a private key is often logged or stored without its BEGIN and END lines.
    if (text.includes("PRIVATE KEY")) {
      for (const line of text.match(PRIVATE_KEY_BODY_LINE) ?? []) {
        this.needles.add(line, { secret: this.idOf(line, "private key") });
      }
    }
  }

  /** Adds needles for the digests of a text and, if it is base64, for those of the bytes that it encodes. */
  private addDigests(text: string, template: readonly Part[]): void {
    const addDigestsOf = (data: Buffer, of: readonly Part[]): void => {
      for (const encoding of DIGESTS) this.needles.add(encode(encoding, data).toString("latin1"), { encoding, of });
    };
    addDigestsOf(bytesOfText(text), template);
    const decoded = fromBase64(text);
    if (decoded) addDigestsOf(decoded, [{ encoding: "from-base64", of: template }]);
  }
}
