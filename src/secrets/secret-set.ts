import { Cache } from "../cache.js";
import type { OpenText, SecretRecord } from "../model/records.js";
import type { SecretShape } from "../model/secret-shape.js";
import { joinLiterals, secretsIn } from "../values/template.js";
import { hasInvalidBytes, replaceInvalidBytes, textOfBytes } from "../values/text.js";
import type { Part } from "../values/value.js";
import { countLeading } from "./binary-search.js";
import { looksLikeName } from "./common-values.js";
import { derivedForms, digestsOf } from "./derived-forms.js";
import { describeSecret } from "./describe-secret.js";
import { fromBase64, toBinary } from "./encodings.js";
import { fragmentsOf } from "./fragments.js";
import { markKey, type RecordingFacts } from "./marks.js";
import { MIN_SEARCH_LENGTH } from "./needles.js";
import { DECLARED_PUBLIC, DECLARED_SENSITIVE, NAMED_BY_USER } from "./reasons.js";
import { SecretSearch } from "./secret-search.js";
import { type Reach, type Secret, type Selection, selectSecrets } from "./select.js";
import { type Shape, WELL_KNOWN_SHAPES } from "./shapes.js";

/** What the user says about values. */
export interface NamedSecrets {
  readonly values?: readonly string[];
  readonly patterns?: readonly RegExp[];
  /** Values that are not secret, wherever they are. */
  readonly publicValues?: readonly string[];
}

/** Why a text is secret, and where it is masked. */
export type SecretFacts = Omit<Secret, "text">;

/** Whether a text is the value of an attribute, or free text such as a log line. */
export type TextKind = "attribute" | "prose";

const CACHED_PREFIXES = 20_000;
/** Put before the text of a fragment, to keep it apart from an equal secret. */
const FRAGMENT_MARK = "\0";

/** The user's patterns as shapes. Named values that are too short for `Needles` are searched for in this way too. */
function userShapes({ values = [], patterns = [] }: NamedSecrets): Shape[] {
  const withShapeFlags = patterns.map(({ source, flags }) => new RegExp(source, `${flags.replace(/[dgy]/g, "")}dg`));
  const shortValues = values.map(toBinary).filter((binary) => binary !== "" && binary.length < MIN_SEARCH_LENGTH);
  const literals = shortValues.map((binary) => new RegExp(binary.replace(/\W/g, "\\$&"), "dg"));
  return [...withShapeFlags, ...literals].map((pattern) => ({ reason: NAMED_BY_USER, pattern }));
}

function userRecords({ values = [], publicValues = [] }: NamedSecrets): SecretRecord[] {
  return [
    ...values.map((text) => ({ text, reason: NAMED_BY_USER })),
    ...publicValues.map((text) => ({ text, reason: DECLARED_PUBLIC })),
  ];
}

/** Every secret of a recording. Ids count up in order of discovery, so they reveal nothing about the text. */
export class SecretSet implements RecordingFacts {
  private readonly selection: Selection;
  private readonly shapes: readonly Shape[];
  private readonly idsByText = new Map<string, number>();
  private readonly factsById = new Map<number, SecretFacts>();
  /** In order of id. */
  private readonly texts: string[] = [];
  /** The secrets' texts in sorted order, once a search by prefix has needed them. */
  private sortedTexts: string[] | undefined;
  /** The secrets that are ordinary values too. That a text starts like one of them says nothing. */
  private readonly harmlessTexts: ReadonlySet<string>;
  private readonly prefixAnswers = new Cache<string, boolean>(CACHED_PREFIXES);
  private readonly searches: Readonly<Record<TextKind, SecretSearch>>;

  /**
   * `records` are in order of discovery. `firstId` leaves room for the secrets that a fixture has already masked.
   * `readOpenTexts` gives the names that the recording uses openly.
   */
  constructor(
    records: readonly SecretRecord[],
    named: NamedSecrets = {},
    private readonly firstId = 1,
    readOpenTexts: () => readonly OpenText[] = () => [],
  ) {
    this.shapes = [...WELL_KNOWN_SHAPES, ...userShapes(named)];
    this.selection = selectSecrets([...records, ...userRecords(named)], readOpenTexts);
    const { secrets } = this.selection;
    for (const { text, ...facts } of secrets) this.add(text, facts);

    this.harmlessTexts = new Set(secrets.filter(({ reach }) => reach === "place").map(({ text }) => text));
    const searched = secrets.filter(({ reach }) => reach !== "place");
    const fragments = searched.flatMap(fragmentsOf).filter(({ text }) => !this.isDeclaredPublic(text));
    const isEverywhere = ({ reach }: Secret): boolean => reach === "everywhere";
    const attribute = this.searchFor(searched.filter(isEverywhere), fragments.filter(isEverywhere));
    const prose = [...searched, ...fragments].every(isEverywhere) ? attribute : this.searchFor(searched, fragments);
    this.searches = { attribute, prose };
  }

  markReason(place: string, text: string): string | undefined {
    return this.selection.marks.get(markKey(place, text));
  }

  hasMarksIn(typeName: string): boolean {
    return this.selection.markedTypes.has(typeName);
  }

  isPlainSetting(text: string): boolean {
    return this.selection.plainSettings.has(text);
  }

  isDeclaredPublic(text: string): boolean {
    return this.selection.publicTexts.has(text);
  }

  /** How many values the user has declared public. */
  get publicCount(): number {
    return this.selection.publicTexts.size;
  }

  /** Whether any secret starts with `prefix`. The known prefix of an unknown string can be the part that is secret. */
  startsSecret(prefix: string): boolean {
    return this.prefixAnswers.get(prefix, () => {
      this.sortedTexts ??= [...this.idsByText.keys()].filter((text) => !this.harmlessTexts.has(text)).sort();
      const position = countLeading(this.sortedTexts, (text) => text < prefix);
      return this.sortedTexts[position]?.startsWith(prefix) ?? false;
    });
  }

  /** The id of a secret. Text that has none yet gets the next one, with this reason. */
  idOf(text: string, reason: string): number {
    return this.idsByText.get(text) ?? this.add(text, { reason, origin: undefined, reach: "place" });
  }

  /** Undefined for a secret that a fixture has already masked. */
  textOf(id: number): string | undefined {
    return this.texts[id - this.firstId]?.replace(FRAGMENT_MARK, "");
  }

  factsOf(id: number): SecretFacts {
    return this.factsById.get(id) ?? { reason: "already masked", origin: undefined, reach: "place" };
  }

  /**
   * What a stand-in for a secret should look like. A bool has no shape, since its length would give it away. Nor has a
   * declared value, which a person may have chosen, and which the configuration supplies again in a replay.
   */
  shapeOf(id: number): SecretShape | undefined {
    const text = this.textOf(id);
    const isBool = text === "true" || text === "false";
    if (text === undefined || isBool || this.factsOf(id).reason === DECLARED_SENSITIVE) return undefined;
    return describeSecret(text, (key) => looksLikeName(key) && !this.idsByText.has(key) && !this.find(key));
  }

  /** The template for text at a secret place. Only the literal text of a string template stays in clear. */
  templateOf(text: string, reason: string): readonly Part[] {
    return this.templateOfPieces(text, this.searches.attribute) ?? [this.partOf(text, reason)];
  }

  /** The template of text that holds secrets, or undefined if it holds none. */
  find(text: string, kind: TextKind = "prose"): Part[] | undefined {
    return this.searches[kind].find(text);
  }

  /** Like `find`, for bytes that need not be text. */
  findInBytes(data: Buffer): Part[] | undefined {
    return this.searches.prose.findInBinary(data.toString("latin1"));
  }

  private add(text: string, facts: SecretFacts): number {
    const id = this.firstId + this.idsByText.size;
    const isTooShort = facts.reason !== NAMED_BY_USER && toBinary(text).length < MIN_SEARCH_LENGTH;
    const reach: Reach = isTooShort ? "place" : facts.reach;
    this.idsByText.set(text, id);
    this.texts.push(text);
    this.factsById.set(id, { ...facts, reach });
    if (this.sortedTexts) {
      const position = countLeading(this.sortedTexts, (other) => other < text);
      this.sortedTexts.splice(position, 0, text);
    }
    return id;
  }

  /**
   * The template part for text that is secret as a whole. If the text is the base64 of another secret, the part refers
   * to that secret, so that the two still agree when a replay gives it another value.
   */
  private partOf(text: string, reason: string): Part {
    const decoded = textOfBytes(fromBase64(text) ?? Buffer.alloc(0));
    const decodedId = decoded.length >= MIN_SEARCH_LENGTH ? this.idsByText.get(decoded) : undefined;
    if (decodedId !== undefined) return { encoding: "base64", of: [{ secret: decodedId }] };
    return { secret: this.idOf(text, reason) };
  }

  /** The open pieces are searched like any other text. */
  private templateOfPieces(text: string, search: SecretSearch): Part[] | undefined {
    const pieces = this.idsByText.has(text) ? undefined : this.selection.piecesByText.get(text);
    const parts = pieces?.flatMap((piece, index): Part[] => {
      const isSecret = index % 2 === 1 && this.idsByText.has(piece);
      return isSecret ? [this.partOf(piece, "")] : (search.findInBinary(toBinary(piece)) ?? [piece]);
    });
    return parts && joinLiterals(parts);
  }

  /** Text that a search finds is masked wherever a search finds it again. */
  private foundSecret(text: string, reason: string): Part[] | undefined {
    if (this.isDeclaredPublic(text)) return undefined;
    return [{ secret: this.idsByText.get(text) ?? this.add(text, { reason, origin: undefined, reach: "everywhere" }) }];
  }

  /**
   * A fragment does not share the id of an equal secret. Replay gives a stand-in for a fragment that a provider returns,
   * and must not expect that stand-in where the configuration supplies the same text.
   */
  private fragmentId({ text, ...facts }: Secret): number {
    const key = FRAGMENT_MARK + text;
    return this.idsByText.get(key) ?? this.add(key, facts);
  }

  private searchFor(secrets: readonly Secret[], fragments: readonly Secret[]): SecretSearch {
    const search = new SecretSearch(this.shapes, (text, reason) => this.foundSecret(text, reason));
    // The first template for a text is the one that counts.
    const declared = secrets.filter(({ reason }) => reason === DECLARED_SENSITIVE);
    for (const { text } of declared) search.add(toBinary(text), [this.partOf(text, "")]);
    for (const fragment of fragments) search.add(toBinary(fragment.text), [{ secret: this.fragmentId(fragment) }]);
    for (const { text } of secrets) search.add(toBinary(text), [this.partOf(text, "")]);
    for (const { text } of secrets) {
      for (const form of derivedForms(text, [this.partOf(text, "")])) search.add(...form);
      if (!hasInvalidBytes(text)) continue;
      const asInState = replaceInvalidBytes(text);
      search.add(toBinary(asInState), [{ secret: this.idOf(asInState, "a secret, as core writes it to state") }]);
    }

    // A piece can be too short to be searched for, while the string around it is not.
    const { piecesByText, digestSources } = this.selection;
    const strings = [...piecesByText.keys()].map((text) => ({ text, template: this.templateOfPieces(text, search) }));
    for (const { text, template } of strings) {
      if (!template || secretsIn(template).length === 0) continue;
      search.add(toBinary(text), template);
      for (const form of digestsOf(text, template)) search.add(...form);
    }
    for (const text of digestSources) {
      const template = search.findInBinary(toBinary(text));
      if (template) for (const form of digestsOf(text, template)) search.add(...form);
    }
    return search;
  }
}
