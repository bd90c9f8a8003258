/** Compares a live request with a recorded one, allowing for masked secrets and ignore rules. */
import { unique } from "../collections.js";
import { type Change, subtractValues } from "../values/diff.js";
import { same } from "../values/equality.js";
import { ELEMENT, isWithin, type Path, type Step } from "../values/path.js";
import { hasPlaceholder, parsePlaceholders } from "../values/template.js";
import { isNull, NULL, type Part, type Value } from "../values/value.js";
import { resourcePath } from "./comparable.js";
import { DIFFERENCE_WEIGHT } from "./element-conditions.js";
import { Discoveries, type LiveSecrets } from "./live-secrets.js";
import { UnpairedElements, type Wanted } from "./unpaired-elements.js";

/** A place where the live request may differ from the recorded one, because the value there is masked or ignored. */
export interface AllowedDifference {
  /** A path in the resource, not in the message. */
  readonly path: Path;
  readonly recorded: Value;
  readonly live: Value;
}

export interface ComparisonRules {
  readonly secrets: LiveSecrets;
  /** Paths in the resource whose values are not compared. */
  readonly ignored: readonly Path[];
  /** Lets an unknown on either side match anything. Versions of core differ in what they know when they validate. */
  readonly unknownsMatch?: boolean;
}

type Entries = ReadonlyMap<string, Value>;

/** The result of comparing two values. It changes nothing in `rules.secrets`, so it can be tried on many candidates. */
export class Comparison {
  /** In each, `before` is the recorded value and `after` the live one. */
  readonly differences: Change[] = [];
  readonly allowedDifferences: AllowedDifference[] = [];
  /** The live text that was found where the recorded value is masked. */
  readonly discoveredSecrets = new Discoveries();

  constructor(
    private readonly rules: ComparisonRules,
    recorded: Value,
    live: Value,
    path: Path = [],
  ) {
    this.compare(recorded, live, path);
  }

  get isMatch(): boolean {
    return this.differences.length === 0;
  }

  /** A side is undefined if it lacks the key or element. */
  private compare(recorded: Value | undefined, live: Value | undefined, path: Path): void {
    const isAccepted = recorded && live && this.accept(recorded, live, path);
    if (!isAccepted) this.differences.push({ path, before: recorded, after: live });
  }

  /** Returns false if the values differ at `path` itself. Differences inside containers are added at their own paths. */
  private accept(recorded: Value, live: Value, path: Path): boolean {
    if (this.isIgnored(path)) {
      if (!same(recorded, live)) this.allow(recorded, live, path);
      return true;
    }
    if (this.rules.unknownsMatch && (recorded.kind === "unknown" || live.kind === "unknown")) return true;

    if (recorded.kind === "secret" || (recorded.kind === "string" && recorded.template)) {
      const isMatch =
        recorded.kind === "secret"
          ? this.matchSecret(recorded.id, live)
          : this.matchTemplate(recorded.template ?? [], live);
      if (isMatch) this.allow(recorded, live, path);
      return isMatch;
    }
    if (recorded.kind === "packed" && live.kind === "packed") return this.accept(recorded.content, live.content, path);

    if ("entries" in recorded && "entries" in live) {
      this.compareEntries(recorded.entries, live.entries, recorded.kind === "map", path);
      return true;
    }
    if ("items" in recorded && "items" in live) {
      if (recorded.kind === "set") this.compareSets(recorded.items, live.items, [...path, ELEMENT]);
      else this.compareLists(recorded.items, live.items, path);
      return true;
    }
    return same(recorded, live);
  }

  private isIgnored(path: Path): boolean {
    return path.length > 0 && this.rules.ignored.some((ignored) => isWithin(resourcePath(path), ignored));
  }

  private allow(recorded: Value, live: Value, path: Path): void {
    this.allowedDifferences.push({ path: resourcePath(path), recorded, live });
  }

  /** A masked value that is not a string matches a value that is known and not null. Bools are equal only by chance. */
  private matchSecret(id: number, live: Value): boolean {
    if (live.kind !== "number" && live.kind !== "bool") return !isNull(live) && live.kind !== "unknown";
    return this.matchText([{ secret: id }], String(live.value), live.kind === "number");
  }

  private matchTemplate(template: readonly Part[], live: Value): boolean {
    return live.kind === "string" && this.matchText(template, live.value);
  }

  /** A match that lets unknowns pass may be with the call of another resource, and so proves nothing about a secret. */
  private matchText(template: readonly Part[], text: string, isCertain = true): boolean {
    return this.rules.secrets.match(template, text, this.discoveredSecrets, isCertain && !this.rules.unknownsMatch);
  }

  private compareEntries(recorded: Entries, live: Entries, isMap: boolean, path: Path): void {
    const renamed = this.withLiveKeys(recorded, live, path);
    // An object's absent attribute is null, while a map's absent key is not.
    const absent = isMap ? undefined : NULL;
    for (const key of unique([...renamed.keys(), ...live.keys()])) {
      const step: Step = isMap ? { key } : key;
      this.compare(renamed.get(key) ?? absent, live.get(key) ?? absent, [...path, step]);
    }
  }

  /** The recorded entries, with each masked key replaced by a live key that it matches, if there is one. */
  private withLiveKeys(recorded: Entries, live: Entries, path: Path): Entries {
    if (![...recorded.keys()].some(hasPlaceholder)) return recorded;
    const others = [...live].filter(([key]) => !recorded.has(key)).map(([key, value]) => ({ key, value }));
    const unpaired = new UnpairedElements(others, this.rules);
    const renamed = new Map<string, Value>();
    for (const [key, member] of recorded) {
      const liveKey = hasPlaceholder(key) ? this.takeLiveKey(key, member, unpaired, path) : undefined;
      renamed.set(liveKey ?? key, member);
    }
    return renamed;
  }

  /** The key that the known secrets give is tried first. Of the others, the one whose value is most alike is taken. */
  private takeLiveKey(maskedKey: string, member: Value, unpaired: UnpairedElements, path: Path): string | undefined {
    const { secrets } = this.rules;
    const template = parsePlaceholders(maskedKey);
    const fits = (key: string): boolean => secrets.match(template, key, new Discoveries());
    const wanted: Wanted = {
      value: member,
      key: template,
      isIgnored: (inner) => this.isIgnored([...path, { key: maskedKey }, ...inner]),
      distanceTo: ({ key = "", value }) =>
        fits(key) ? this.distance(member, value, [...path, { key }]) : Number.POSITIVE_INFINITY,
    };
    const knownKey = secrets.fill(template);
    const known = fits(knownKey) ? unpaired.withKey(knownKey) : undefined;
    const partner = known ?? unpaired.closestTo(wanted);
    if (partner?.key === undefined || !this.matchText(template, partner.key)) return undefined;
    unpaired.remaining.delete(partner);
    return partner.key;
  }

  private compareLists(recorded: readonly Value[], live: readonly Value[], path: Path): void {
    const length = Math.max(recorded.length, live.length);
    for (let index = 0; index < length; index++) this.compare(recorded[index], live[index], [...path, index]);
  }

  /** Equal elements are set aside. Each remaining recorded element is compared with the live one that is most like it. */
  private compareSets(recorded: readonly Value[], live: readonly Value[], path: Path): void {
    const others = unique(subtractValues(live, recorded)).map((value) => ({ value }));
    const unpaired = new UnpairedElements(others, this.rules);
    for (const element of subtractValues(recorded, live)) {
      const partner = unpaired.closestTo({
        value: element,
        isIgnored: (inner) => this.isIgnored([...path, ...inner]),
        distanceTo: ({ value }) => this.distance(element, value, path),
      });
      if (partner) unpaired.remaining.delete(partner);
      this.compare(element, partner?.value, path);
    }
    for (const { value } of unpaired.remaining) this.compare(undefined, value, path);
  }

  /** element-conditions.ts gives lower bounds for this distance, so a change to it must be made there too. */
  private distance(recorded: Value, live: Value, path: Path): number {
    const { differences, discoveredSecrets } = new Comparison(this.rules, recorded, live, path);
    return differences.length * DIFFERENCE_WEIGHT + this.rules.secrets.countConflicts(discoveredSecrets);
  }
}
