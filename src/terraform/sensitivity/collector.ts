/** Gathers the marked places and the sensitive values of one configuration. */
import { ensure } from "../../collections.js";
import type { MarkedBlock, MarkedPlace, MarkSource, MarkStep, SensitiveValue } from "../../model/marks.js";
import { MAX_DEPTH } from "../../values/path.js";
import { distinctSources, type Flow, type Source, withSources } from "./flow.js";

type BlockName = Omit<MarkedBlock, "places">;

/** The literals in a value, at any depth. */
function literalsIn({ text, members = new Map<string, () => Flow>() }: Flow): string[] {
  return text === undefined ? [...members.values()].flatMap((member) => literalsIn(member())) : [text];
}

export class MarkCollector {
  readonly values: SensitiveValue[] = [];
  private readonly placesByBlock = new Map<string, { name: BlockName; places: MarkedPlace[] }>();

  /** Without `seesEveryResource`, an attribute's text may never be known, and so cannot tell the values at a place apart. */
  constructor(private readonly options: { readonly seesEveryResource: boolean }) {}

  get blocks(): MarkedBlock[] {
    return [...this.placesByBlock.values()].map(({ name, places }) => ({ ...name, places }));
  }

  /** Notes the places in the value of a block. `path` is where that value lies, if it is only a part. */
  addBlock(name: BlockName, value: Flow, path: readonly MarkStep[] = []): void {
    const places = this.placesIn(value, path);
    if (places.length === 0) return;
    ensure(this.placesByBlock, JSON.stringify(name), () => ({ name, places: [] })).places.push(...places);
  }

  /** Returns the value with a mark on all of it, and keeps its literals as sensitive values. */
  markSensitive(value: Flow, origin: string): Flow {
    for (const text of literalsIn(value)) this.values.push({ origin, text });
    const isMarkedAlready = value.sources.some(({ path, relation }) => !path && relation === "copy");
    return isMarkedAlready && !value.pieces ? value : withSources(value, [{ origin, relation: "derived" }]);
  }

  private storedSources(sources: readonly Source[]): readonly MarkSource[] {
    const stored = sources.map(({ origin, path, relation, isVolatile }): MarkSource => {
      const isPossible = relation === "possible" && (!path || this.options.seesEveryResource);
      return { origin, path, isPossible: isPossible || undefined, isVolatile };
    });
    return distinctSources(stored);
  }

  private placesIn(flow: Flow, path: readonly MarkStep[]): MarkedPlace[] {
    const { sources, members = [], others, isList, pieces, openTexts } = flow;
    // Only a cycle, which core refuses, is nested so deeply.
    if (path.length > MAX_DEPTH) throw new RangeError("a value of the configuration holds itself");
    const place: MarkedPlace = {
      path,
      sources: this.storedSources(sources),
      pieces: pieces?.map((piece) => (typeof piece === "string" ? piece : this.storedSources(piece))),
      openTexts: openTexts?.length ? openTexts : undefined,
    };
    return [
      ...(sources.length > 0 ? [place] : []),
      ...[...members].flatMap(([key, member]) => this.placesIn(member(), [...path, isList ? Number(key) : key])),
      ...(others ? this.placesIn(others(), [...path, null]) : []),
    ];
  }
}
