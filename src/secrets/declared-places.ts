/** The places that one session's configuration marks, now that the providers' schemas are known. */

import { hash } from "node:crypto";
import { ensure, groupBy, unique } from "../collections.js";
import { parseAddress } from "../model/address.js";
import type { ConfigurationMarks, MarkedBlock, MarkedPlace, MarkPiece, MarkSource } from "../model/marks.js";
import { type Block, someMember } from "../protocol/block.js";
import type { Subject } from "../protocol/methods.js";
import type { ProviderSchema } from "../protocol/schema.js";
import { PlaceTree } from "./place-tree.js";
import type { TextTemplate } from "./text-pieces.js";

/** One block's mark on a place. */
export interface Marking {
  readonly address: string | undefined;
  /** What it is made from, such as `var.password`. */
  readonly origin: string;
  readonly template: TextTemplate | undefined;
  readonly openTexts: ReadonlySet<string>;
}

/** What all the blocks of one type say about one path. */
export interface DeclaredPlace {
  /** The blocks that mark it. Where there are none, only some of the values there are sensitive, or none is. */
  readonly markings: readonly Marking[];
  /** Names the set of those blocks. It is absent if they are not resources, and so no call has their address. */
  readonly blocksKey: string | undefined;
  /** The variables that some values there hold unchanged. */
  readonly possibleOrigins: readonly string[];
  /** Whether some values there hold a resource's sensitive attribute unchanged. */
  readonly mayHoldAttribute: boolean;
}

/** Whether the schema flags the attribute at `names`, or anything above or below it. */
function isFlagged(root: Block, names: readonly string[]): boolean {
  let block = root;
  for (const name of names) {
    const member = block.members.get(name);
    if (member?.sensitive) return true;
    if (member?.nested) block = member.nested.block;
    // Below the top, a name that is no member is a key of a map of nested objects.
    else if (member || block === root) return false;
  }
  return someMember(block, ({ sensitive }) => sensitive);
}

function nameOf({ origin, path = [] }: MarkSource): string {
  return [origin, ...path].join(".");
}

export class DeclaredPlaces {
  private readonly blocksByKind: ReadonlyMap<string, MarkedBlock[]>;
  private readonly treesByKind = new Map<string, PlaceTree<DeclaredPlace> | undefined>();

  /** `schemas` are those of all the session's providers. */
  constructor(
    private readonly marks: ConfigurationMarks,
    private readonly schemas: readonly ProviderSchema[],
  ) {
    this.blocksByKind = groupBy(marks.blocks, ({ subject, name }) => `${subject} ${name}`);
  }

  /** Undefined if no block of this type has a place that may be marked. */
  treeFor(subject: Subject, name: string): PlaceTree<DeclaredPlace> | undefined {
    const kind = `${subject} ${name}`;
    return ensure(this.treesByKind, kind, () => this.buildTree(this.blocksByKind.get(kind) ?? []));
  }

  /** The addresses of the blocks that use an attribute whose schema was not recorded, and which may be sensitive. */
  uncertainBlocks(): string[] {
    const isUncertain = ({ places }: MarkedBlock): boolean =>
      places.some(({ sources }) => sources.some((source) => this.isSensitive(source) === undefined));
    return this.marks.blocks.filter(isUncertain).flatMap(({ address }) => address ?? []);
  }

  /** Undefined if the schema that would tell was not recorded. */
  private isSensitive({ origin, path, isVolatile }: MarkSource): boolean | undefined {
    if (isVolatile) return false;
    const resource = path && parseAddress(origin);
    if (!path || !resource) return true;
    const kind = resource.mode === "managed" ? "resource" : resource.mode;
    const blocks = this.schemas.flatMap((schemas) => schemas.schema(kind, resource.typeName)?.block ?? []);
    return blocks.length === 0 ? undefined : blocks.some((block) => isFlagged(block, path));
  }

  private maybeSensitive(sources: readonly MarkSource[]): MarkSource[] {
    return sources.filter((source) => this.isSensitive(source) !== false);
  }

  private buildTree(blocks: readonly MarkedBlock[]): PlaceTree<DeclaredPlace> | undefined {
    const all = blocks.flatMap(({ address, places }) => places.map((place) => ({ address, place })));
    const relevant = all.filter(({ place }) => this.maybeSensitive(place.sources).length > 0);
    if (relevant.length === 0) return undefined;

    const tree = new PlaceTree<DeclaredPlace>();
    for (const atPath of groupBy(relevant, ({ place }) => JSON.stringify(place.path)).values()) {
      const markings = atPath.flatMap(({ address, place }) => this.markingOf(address, place) ?? []);
      const possible = atPath.flatMap(({ place }) => place.sources.filter(({ isPossible }) => isPossible));
      const addressesAndOrigins = markings.flatMap(({ address, origin }) => (address ? [address, origin] : []));
      tree.add(atPath[0]?.place.path ?? [], {
        markings,
        blocksKey: addressesAndOrigins.length > 0 ? hash("sha1", addressesAndOrigins.join()) : undefined,
        possibleOrigins: unique(possible.filter(({ path }) => !path).map(({ origin }) => origin)),
        mayHoldAttribute: this.maybeSensitive(possible).some(({ path }) => path),
      });
    }
    return tree;
  }

  private markingOf(address: string | undefined, { sources, pieces, openTexts }: MarkedPlace): Marking | undefined {
    const certain = sources.filter((source) => !source.isPossible && this.isSensitive(source));
    if (certain.length === 0) return undefined;
    // If some of the configuration was not read, an interpolation may be sensitive for a reason that is not known.
    const template = pieces && this.marks.isComplete ? this.templateOf(pieces) : undefined;
    return { address, origin: unique(certain.map(nameOf)).join(", "), template, openTexts: new Set(openTexts) };
  }

  private templateOf(pieces: readonly MarkPiece[]): TextTemplate {
    const literals = [""];
    const isSensitive: boolean[] = [];
    for (const piece of pieces) {
      if (typeof piece === "string") {
        literals[literals.length - 1] += piece;
        continue;
      }
      const mayBeSensitive = this.maybeSensitive(piece).length > 0;
      // Nothing shows where one of two neighbouring interpolations ends, so they count as one.
      const hasNeighbour = isSensitive.length > 0 && literals.at(-1) === "";
      isSensitive.push((hasNeighbour && isSensitive.pop()) || mayBeSensitive);
      if (!hasNeighbour) literals.push("");
    }
    return { literals, isSensitive };
  }
}
