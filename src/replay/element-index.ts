/** Finds the elements of a live set, or the entries of a live map, by the texts that they hold. */
import { append, ensure, groupBy } from "../collections.js";
import { type Path, stepName } from "../values/path.js";
import { forEachLeaf, type Value } from "../values/value.js";

/** An element of a set, or an entry of a map. */
export interface LiveElement {
  /** Of two elements that fit equally well, the one with the lower position is taken. */
  readonly position: number;
  readonly value: Value;
  /** Set for an entry of a map. */
  readonly key?: string;
}

/** Elements in order of position. The search removes those that it finds to be paired already. */
export type Pool = Set<LiveElement>;

/** A text in an element. */
interface Occurrence {
  readonly element: LiveElement;
  readonly text: string;
}

/** The section that holds the key of a map's entry. */
export const KEY_SECTION = "key";

/** The section of an element that a leaf is in: an attribute, or all of the element if it has no attributes. */
export function sectionOf(element: Value, [first = ""]: Path): string {
  return "entries" in element ? `.${stepName(first)}` : "value";
}

function poolOf(occurrences: readonly Occurrence[]): Pool {
  return new Set(occurrences.map(({ element }) => element));
}

/** Each kind of look-up indexes a section when it is first used there. */
export class ElementIndex {
  private readonly occurrences = new Map<string, Occurrence[]>();
  private readonly unknowns = new Map<string, Pool>();
  private readonly groupings = new Map<string, Map<string, Occurrence[]>>();
  private readonly pools = new Map<string, Pool>();

  /** `isNew` tells whether a text is one that no secret has had. */
  constructor(
    elements: readonly LiveElement[],
    private readonly isNew: (text: string) => boolean,
  ) {
    for (const element of elements) {
      if (element.key !== undefined) append(this.occurrences, KEY_SECTION, { element, text: element.key });
      forEachLeaf(element.value, (leaf, path) => {
        const section = sectionOf(element.value, path);
        if ("value" in leaf) append(this.occurrences, section, { element, text: String(leaf.value) });
        else if (leaf.kind === "unknown") ensure(this.unknowns, section, () => new Set()).add(element);
      });
    }
  }

  withUnknown(section: string): Pool {
    return this.unknowns.get(section) ?? new Set();
  }

  /** The elements that have this string, number or bool in a section. */
  withText(section: string, text: string): Pool {
    return ensure(this.pools, JSON.stringify(["text", section, text]), () => {
      const byText = this.grouped(section, "text", (each) => each.normalize());
      return poolOf(byText.get(text.normalize()) ?? []);
    });
  }

  /** The elements that have a text with this start and this end in a section. */
  withEnds(section: string, start: string, end: string): Pool {
    return ensure(this.pools, JSON.stringify(["ends", section, start, end]), () =>
      poolOf(this.occurrencesWithEnds(section, start, end)),
    );
  }

  /** Like `withEnds`, but what stands between the ends must be new. */
  withNewMiddle(section: string, start: string, end: string): Pool {
    const hasNewMiddle = ({ text }: Occurrence): boolean =>
      this.isNew(text.slice(start.length, text.length - end.length));
    return ensure(this.pools, JSON.stringify(["new", section, start, end]), () =>
      poolOf(this.occurrencesWithEnds(section, start, end).filter(hasNewMiddle)),
    );
  }

  private occurrencesWithEnds(section: string, start: string, end: string): readonly Occurrence[] {
    const endsOf = (text: string): string => text.slice(0, start.length) + text.slice(text.length - end.length);
    return this.grouped(section, `${start.length} ${end.length}`, endsOf).get(start + end) ?? [];
  }

  /** The texts of a section, grouped by `keyOf`. `name` must be different for each such function. */
  private grouped(section: string, name: string, keyOf: (text: string) => string): Map<string, Occurrence[]> {
    return ensure(this.groupings, `${name} ${section}`, () =>
      groupBy(this.occurrences.get(section) ?? [], ({ text }) => keyOf(text)),
    );
  }
}
