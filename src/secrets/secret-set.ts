import { Cache } from "../cache.js";
import { ensure } from "../collections.js";
import type { SecretRecord } from "../model/records.js";
import type { Part } from "../values/value.js";
import { DIGEST_SOURCE, PLAIN_SETTING, SUCCESSOR } from "./collect.js";
import { DIGESTS, encode, fromBase64, fromBinary, toBinary } from "./encodings.js";
import { EPHEMERAL_RESULT, type Knowledge, MARKED_BY_CORE, markOf } from "./marks.js";
import { MIN_SEARCH_LENGTH, Needles } from "./needles.js";
import { findSecrets, type PlainSearch } from "./scanner.js";
import { findShapes, type Shape, WELL_KNOWN_SHAPES } from "./shapes.js";

/** Secrets that the user names. */
export interface NamedSecrets {
  readonly values?: readonly string[];
  readonly patterns?: readonly RegExp[];
}

const NAMED_BY_USER = "named by you";

/** Longer text is too big to keep much of, but one call holds it several times over. */
const SHORT_LENGTH = 4096;

/** Every secret of a recording. Ids count up in order of discovery, so they say nothing about the text. */
export class SecretSet implements Knowledge {
  private readonly known = new Map<string, number>();
  private readonly reasons = new Map<number, string>();
  private readonly marks = new Set<string>();
  private readonly publicTexts = new Set<string>();
  private readonly needles = new Needles<Part>();
  private readonly shapes: readonly Shape[];
  private readonly shortTexts = new Cache<string, Part[] | undefined>(20_000);
  private readonly prefixes = new Cache<string, boolean>(20_000);
  private readonly longTexts = new Cache<string, Part[] | undefined>(4);

  /** `firstId` leaves room for the secrets that a fixture has already masked. */
  constructor(
    records: readonly SecretRecord[],
    { values = [], patterns = [] }: NamedSecrets = {},
    private readonly firstId = 1,
  ) {
    const named = patterns.map(({ source, flags }) => ({
      reason: NAMED_BY_USER,
      pattern: new RegExp(source, `${flags.replace(/[dgy]/g, "")}dg`),
    }));
    // A value too short for the needles is searched for all the same when the user asks.
    const short = values.filter((text) => text !== "" && toBinary(text).length < MIN_SEARCH_LENGTH);
    const literal = short.map((text) => ({
      reason: NAMED_BY_USER,
      pattern: new RegExp(toBinary(text).replace(/\W/g, "\\$&"), "dg"),
    }));
    this.shapes = [...WELL_KNOWN_SHAPES, ...named, ...literal];

    this.takeIn([...records, ...values.map((text): SecretRecord => ({ text, reason: NAMED_BY_USER }))]);
    const secrets = [...this.known.keys()];
    for (const text of secrets) this.needles.add(toBinary(text), this.partOf(text, ""));
    for (const text of secrets) this.addDerived(text, [this.partOf(text, "")]);
    for (const { text, reason } of records) {
      const parts = reason === DIGEST_SOURCE ? findSecrets(toBinary(text), this.search) : undefined;
      if (parts) this.addDigests(text, parts);
    }
  }

  isMarkedByCore(place: string, text: string): boolean {
    return this.marks.has(markOf(place, text));
  }

  isPublic(text: string): boolean {
    return this.publicTexts.has(text);
  }

  /** Core knows the start of a string before all of it, and that start may be the very part that is secret. */
  startsSecret(prefix: string): boolean {
    return this.prefixes.get(prefix, () => [...this.known.keys()].some((text) => text.startsWith(prefix)));
  }

  idOf(text: string, reason: string): number {
    return ensure(this.known, text, () => {
      const id = this.firstId + this.known.size;
      this.reasons.set(id, reason);
      return id;
    });
  }

  reasonFor(id: number): string {
    return this.reasons.get(id) ?? "already masked";
  }

  /** The template part for a whole secret. One that is just another in base64 says so, to keep the two in step. */
  partOf(text: string, reason: string): Part {
    const decoded = fromBase64(text)?.toString() ?? "";
    const inner = decoded.length >= MIN_SEARCH_LENGTH ? this.known.get(decoded) : undefined;
    return inner === undefined ? { secret: this.idOf(text, reason) } : { encoding: "base64", of: [{ secret: inner }] };
  }

  /** The template of text that holds secrets, or undefined. */
  find(text: string): Part[] | undefined {
    const cache = text.length > SHORT_LENGTH ? this.longTexts : this.shortTexts;
    return cache.get(text, () => findSecrets(toBinary(text), this.search));
  }

  findInBytes(data: Buffer): Part[] | undefined {
    return findSecrets(data.toString("latin1"), this.search);
  }

  private readonly search: PlainSearch = (binary, isText) => {
    const known = this.needles.find(binary);
    const shaped = (isText ? findShapes(binary, this.shapes) : [])
      .filter((shape) => !known.some(({ start, end }) => start <= shape.start && end >= shape.end))
      .map(({ start, end, found }) => ({
        start,
        end,
        found: { secret: this.idOf(fromBinary(binary.slice(start, end)).toString(), found) },
      }));
    return [...known, ...shaped];
  };

  /** `records` are in order of discovery. Some are secrets only in the light of others. */
  private takeIn(records: readonly SecretRecord[]): void {
    for (const { text, reason, place } of records)
      if (place && reason === MARKED_BY_CORE) this.marks.add(markOf(place, text));
    for (const { text, reason, place = "" } of records) {
      if (reason === PLAIN_SETTING && !this.known.has(text)) this.publicTexts.add(text);
      if (reason === PLAIN_SETTING || reason === DIGEST_SOURCE || text === "") continue;
      if (reason === SUCCESSOR ? !this.marks.has(place) : reason === EPHEMERAL_RESULT && this.isPublic(text)) continue;
      if (reason === SUCCESSOR) this.marks.add(markOf(JSON.parse(place)[0], text));
      this.idOf(text, reason);
    }
  }

  private addDerived(text: string, parts: readonly Part[]): void {
    this.addDigests(text, parts);
    if (text.trim() !== text) this.needles.add(toBinary(text.trim()), { encoding: "trim", of: parts });
    const decoded = text.length >= 16 ? fromBase64(text) : undefined;
    if (decoded) this.needles.add(decoded.toString("latin1"), { encoding: "from-base64", of: parts });
    // A key's body is often logged or stored without its armour.
    const body = text.includes("PRIVATE KEY") ? text.match(/^[A-Za-z0-9+/]{20,4096}={0,2}$/gm) : undefined;
    for (const line of body ?? []) this.needles.add(line, { secret: this.idOf(line, "private key") });
  }

  private addDigests(text: string, parts: readonly Part[]): void {
    const decoded = fromBase64(text);
    const forms: [Buffer, readonly Part[]][] = [[Buffer.from(text), parts]];
    if (decoded) forms.push([decoded, [{ encoding: "from-base64", of: parts }]]);
    for (const [data, of] of forms) {
      for (const encoding of DIGESTS) this.needles.add(encode(encoding, data).toString("latin1"), { encoding, of });
    }
  }
}
