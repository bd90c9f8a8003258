/** Gathers the marked places and the sensitive values of one configuration. */
import { ensure } from "../../collections.js";
import type { MarkedBlock, MarkedPlace, MarkSource, MarkStep, SensitiveValue } from "../../model/marks.js";
import { MAX_DEPTH } from "../../values/path.js";
import { distinctSources, type Flow, type Source, withSources } from "./flow.js";

type BlockName = Omit<MarkedBlock, "places">;

function storedSources(sources: readonly Source[]): readonly MarkSource[] {
  const stored = sources.map(
    ({ origin, path, relation }): MarkSource => ({ origin, path, isPossible: relation === "possible" || undefined }),
  );
  return distinctSources(stored);
}

function placesIn(flow: Flow, path: readonly MarkStep[]): MarkedPlace[] {
  const { sources, members = [], others, isList, pieces } = flow;
  const places: MarkedPlace[] = [];
  if (sources.length > 0) {
    const storedPieces = pieces?.map((piece) => (typeof piece === "string" ? piece : storedSources(piece)));
    places.push({ path, sources: storedSources(sources), pieces: storedPieces });
  }
  // Only a cycle, which core refuses, is nested so deeply.
  if (path.length > MAX_DEPTH) throw new RangeError("a value of the configuration holds itself");
  for (const [key, member] of members) places.push(...placesIn(member(), [...path, isList ? Number(key) : key]));
  if (others) places.push(...placesIn(others(), [...path, null]));
  return places;
}

/** The literals in a value, at any depth. */
function literalsIn({ text, members = new Map<string, () => Flow>() }: Flow): string[] {
  return text === undefined ? [...members.values()].flatMap((member) => literalsIn(member())) : [text];
}

export class MarkCollector {
  readonly values: SensitiveValue[] = [];
  private readonly placesByBlock = new Map<string, { name: BlockName; places: MarkedPlace[] }>();

  get blocks(): MarkedBlock[] {
    return [...this.placesByBlock.values()].map(({ name, places }) => ({ ...name, places }));
  }

  /** Notes the places in the value of a block. `path` is where that value lies, if it is only a part. */
  addBlock(name: BlockName, value: Flow, path: readonly MarkStep[] = []): void {
    const places = placesIn(value, path);
    if (places.length === 0) return;
    ensure(this.placesByBlock, JSON.stringify(name), () => ({ name, places: [] })).places.push(...places);
  }

  /** Returns the value with a mark on all of it, and keeps its literals as sensitive values. */
  markSensitive(value: Flow, origin: string): Flow {
    for (const text of literalsIn(value)) this.values.push({ origin, text });
    const isMarkedAlready = value.sources.some(({ path, relation }) => !path && relation === "copy");
    return isMarkedAlready && !value.pieces ? value : withSources(value, [{ origin, relation: "derived" }]);
  }
}
