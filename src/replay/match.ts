import { minBy, unique } from "../collections.js";
import { type Change, without } from "../values/diff.js";
import { same } from "../values/equality.js";
import { ELEMENT, isWithin, type Path, type Step } from "../values/path.js";
import { parsePlaceholders } from "../values/template.js";
import { isNull, NULL, type Value } from "../values/value.js";
import { type Bindings, keyOfSecret, type Learnt } from "./bindings.js";
import { resourcePath } from "./comparable.js";

/** A place where the live request has another value than the recorded one, and rightly so. */
export interface Echo {
  readonly path: Path;
  readonly recorded: Value;
  readonly live: Value;
}

export interface MatchRules {
  readonly bindings: Bindings;
  readonly ignored: readonly Path[];
  /** Lets an unknown on either side match anything. Versions of core differ in what they know when they validate. */
  readonly unknownsMatch?: boolean;
}

/** A live request held against a recorded one. */
export class Match {
  /** `before` is the recorded side. None means that the two match. */
  readonly differences: Change[] = [];
  readonly echoes: Echo[] = [];
  readonly learnt: Learnt = new Map();

  constructor(
    private readonly rules: MatchRules,
    recorded: Value,
    live: Value,
    path: Path = [],
  ) {
    this.compare(recorded, live, path);
  }

  get isMatch(): boolean {
    return this.differences.length === 0;
  }

  private compare(recorded: Value | undefined, live: Value | undefined, path: Path): void {
    if (!recorded || !live || !this.fits(recorded, live, path))
      this.differences.push({ path, before: recorded, after: live });
  }

  /** Containers report their own differences, and so always fit. */
  private fits(recorded: Value, live: Value, path: Path): boolean {
    const { bindings, ignored, unknownsMatch } = this.rules;
    const echo = (): true => {
      this.echoes.push({ path: resourcePath(path), recorded, live });
      return true;
    };
    if (path.length > 0 && ignored.some((each) => isWithin(resourcePath(path), each)))
      return same(recorded, live) || echo();
    if (unknownsMatch && (recorded.kind === "unknown" || live.kind === "unknown")) return true;

    if (recorded.kind === "string" && recorded.template)
      return live.kind === "string" && bindings.match(recorded.template, live.value, this.learnt) && echo();
    if (recorded.kind === "secret") {
      if (live.kind === "number" || live.kind === "bool") this.learnt.set(keyOfSecret(recorded.id), String(live.value));
      return !isNull(live) && live.kind !== "unknown" && echo();
    }
    if (recorded.kind === "packed" && live.kind === "packed") return this.fits(recorded.content, live.content, path);
    if ("entries" in recorded && "entries" in live)
      this.compareEntries(recorded.entries, live.entries, recorded.kind === "map", path);
    else if (recorded.kind === "set" && "items" in live)
      this.compareSets(recorded.items, live.items, [...path, ELEMENT]);
    else if ("items" in recorded && "items" in live) {
      for (let index = 0; index < Math.max(recorded.items.length, live.items.length); index++)
        this.compare(recorded.items[index], live.items[index], [...path, index]);
    } else return same(recorded, live);
    return true;
  }

  private compareEntries(
    recorded: ReadonlyMap<string, Value>,
    live: ReadonlyMap<string, Value>,
    isMap: boolean,
    path: Path,
  ): void {
    const renamed = new Map<string, Value>();
    for (const [key, member] of recorded) {
      const isFree = (other: string): boolean => !recorded.has(other) && !renamed.has(other);
      const template = key.includes("‹secret:") ? parsePlaceholders(key) : undefined;
      const options = template
        ? [this.rules.bindings.fill(template), ...live.keys()].filter((other) => live.has(other) && isFree(other))
        : [];
      renamed.set(
        options.find((other) => template && this.rules.bindings.match(template, other, this.learnt)) ?? key,
        member,
      );
    }
    // An object's absent attribute is null, while a map's absent key is not.
    const absent = isMap ? undefined : NULL;
    for (const key of unique([...renamed.keys(), ...live.keys()])) {
      const step: Step = isMap ? { key } : key;
      this.compare(renamed.get(key) ?? absent, live.get(key) ?? absent, [...path, step]);
    }
  }

  private compareSets(recorded: readonly Value[], live: readonly Value[], path: Path): void {
    const free = new Set(without(live, recorded));
    const attempt = (element: Value, other: Value): Match => new Match(this.rules, element, other, path);
    for (const element of without(recorded, live)) {
      // The fewest differences, then the fewest contradictions of known secrets.
      const partner = minBy(free, (other) => {
        const { differences, learnt } = attempt(element, other);
        return differences.length * 1000 + this.rules.bindings.conflicts(learnt);
      });
      if (partner) free.delete(partner);
      this.compare(element, partner, path);
    }
    for (const extra of free) this.compare(undefined, extra, path);
  }
}
