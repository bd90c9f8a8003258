/** Applies the marks of a session's configuration to its calls. */
import { ensure, groupBy, only, unique } from "../collections.js";
import { mayMakeCall } from "../model/block-matching.js";
import type { Configuration, ResourceBlock } from "../model/configuration.js";
import type { SensitiveValue } from "../model/marks.js";
import type { DecodedCall, OpenText, SecretRecord } from "../model/records.js";
import { requestOf } from "../protocol/messages.js";
import type { ProviderSchema } from "../protocol/schema.js";
import { type Place, SIDES, valuesIn } from "../protocol/slots.js";
import { formatPath, isElement, type Path, stepName, truncateAtSet } from "../values/path.js";
import { childrenOf, forEachLeaf, isContainer, isNull, leafTexts, type Value } from "../values/value.js";
import { type DeclaredPlace, DeclaredPlaces, type Marking } from "./declared-places.js";
import { KnownValues } from "./known-values.js";
import { keyPlaceName, type MarkedText, type Marks, markedTextOf, marksFor } from "./marks.js";
import { mayHoldOpenTexts, openTextsIn } from "./open-texts.js";
import type { PlaceTree } from "./place-tree.js";
import {
  IN_MARKED_SET,
  MARKED_IN_CONFIGURATION,
  MARKED_KEY,
  MARKING_BLOCK,
  MAY_HOLD_ATTRIBUTE,
  OF_OTHER_BLOCK,
} from "./reasons.js";
import { agreedPieces, mayStartSecret } from "./text-pieces.js";

/** What the configuration says about the values of one call. */
export interface DeclaredInCall {
  readonly secrets: readonly SecretRecord[];
  readonly openTexts: readonly OpenText[];
}

type Nodes = readonly PlaceTree<DeclaredPlace>[];

/** A leaf, or a key of the container at `path`, with the places of the configuration that it lies in. */
interface Visit extends MarkedText {
  readonly path: Path;
  /** Set for a key. It is the member that has the key. */
  readonly keyOf?: Value;
  /** Set for an unknown string whose start is known. */
  readonly prefix?: string;
  readonly places: readonly DeclaredPlace[];
}

/** The markings on a place that can be those of the call's own block. */
type MarkingFilter = (place: DeclaredPlace) => readonly Marking[];

/** If more blocks than this mark one place, a call is not compared with each. Only its address can then rule them out. */
const MAX_BLOCKS_COMPARED = 50;

function visitsIn(root: Value, rootNodes: Nodes, typeName: string, marks: Marks): Visit[] {
  const visits: Visit[] = [];
  const walk = (value: Value, path: Path, nodes: Nodes, above: readonly DeclaredPlace[]): void => {
    const places = unique([...above, ...nodes.flatMap(({ data }) => data)]);
    if (places.length === 0 && nodes.length === 0) return;
    const marked = isContainer(value) ? undefined : markedTextOf(typeName, path, value);
    const prefix = value.kind === "unknown" ? value.refinements.prefix : undefined;
    if (marked && places.length > 0) visits.push({ ...marked, path, prefix, places });
    for (const [step, child] of childrenOf(value)) {
      const key = stepName(step);
      if (key && places.length > 0 && (value.kind === "map" || !marks.isSchemaName(key))) {
        visits.push({ text: key, place: keyPlaceName(typeName, path), path, keyOf: child, places });
      }
      const childNodes = nodes.flatMap((node) => node.follow(step));
      walk(child, [...path, step], childNodes, places);
    }
  };
  walk(root, [], rootNodes, []);
  return visits;
}

/** The nodes for the whole value in one field. The places of a function start with the name of the field. */
function nodesFor(tree: PlaceTree<DeclaredPlace> | undefined, { field, index, context }: Place): Nodes {
  if (!tree || field.name === "provider_meta") return [];
  if (context.method.subject !== "function") return [tree];
  const nodes = tree.follow(field.name);
  return field.name === "result" ? nodes : nodes.flatMap((node) => node.follow(index));
}

/** A record for each leaf of the sets that `marked` has a record in. */
function restOfSets(value: Value, typeName: string, marked: readonly [Visit, SecretRecord][]): SecretRecord[] {
  const inSets = marked.filter(
    ([{ path }, { reason }]) => (reason === MARKED_IN_CONFIGURATION || reason === MARKED_KEY) && path.some(isElement),
  );
  const recordsBySet = new Map(inSets.map(([{ path }, record]) => [formatPath(truncateAtSet(path)), record]));
  const records: SecretRecord[] = [];
  if (recordsBySet.size === 0) return records;
  forEachLeaf(value, (leaf, path) => {
    const cause = recordsBySet.get(formatPath(truncateAtSet(path)));
    const text = cause && markedTextOf(typeName, path, leaf);
    if (text) records.push({ ...text, reason: IN_MARKED_SET, origin: cause.origin, blocks: cause.blocks });
  });
  return records;
}

/** `ofCall` are the markings of `declared` that can be of the call's own block. */
function markingRecords(
  visit: Visit,
  declared: DeclaredPlace,
  ofCall: readonly Marking[],
  isConfig: boolean,
): SecretRecord[] {
  const { text, place, keyOf, prefix } = visit;
  const markings = keyOf ? ofCall : ofCall.filter(({ openTexts }) => !openTexts.has(text));
  if (markings.length === 0) return [{ text, place, reason: OF_OTHER_BLOCK }];

  const record = { text, place, origin: only(markings)?.origin, blocks: declared.blocksKey };
  if (keyOf) return [{ ...record, reason: MARKED_KEY }];
  const templates = markings.map(({ template }) => template);
  if (prefix && !templates.some((template) => mayStartSecret(prefix, template))) return [];
  return [{ ...record, reason: MARKED_IN_CONFIGURATION, pieces: isConfig ? agreedPieces(text, templates) : undefined }];
}

export class DeclaredMarks {
  readonly places: DeclaredPlaces;
  readonly isComplete: boolean;
  private readonly blocksByAddress: ReadonlyMap<string, ResourceBlock[]>;
  private readonly valuesByOrigin = new Map<string, KnownValues>();
  /** The `blocksKey` of each set of blocks that has had its records. */
  private readonly listedBlockSets = new Set<string>();

  /** `schemas` are those of all the session's providers. */
  constructor(configuration: Configuration, values: readonly SensitiveValue[], schemas: readonly ProviderSchema[]) {
    const { blocks, marks = { blocks: [], isComplete: false } } = configuration;
    this.places = new DeclaredPlaces(marks, schemas);
    this.isComplete = marks.isComplete;
    this.blocksByAddress = groupBy(blocks, ({ address }) => address);
    for (const [origin, ofOrigin] of groupBy(values, (value) => value.origin)) {
      this.valuesByOrigin.set(origin, new KnownValues(ofOrigin.map(({ text }) => text)));
    }
  }

  inspect(decoded: DecodedCall): DeclaredInCall {
    const { context, call } = decoded;
    const { subject } = context.method;
    const name = subject === "provider" ? (call.provider.split("/").at(-1) ?? "") : context.typeName;
    const tree = subject && this.places.treeFor(subject, name);
    const markingsOf = this.markingFilter(decoded);
    const fields = subject
      ? SIDES.flatMap((side) => decoded[side].flatMap((each) => valuesIn(context, side, each)))
      : [];

    const found = fields
      .filter(({ place }) => tree || mayHoldOpenTexts(place))
      .map(({ value, place }) => this.inspectField(decoded, value, place, nodesFor(tree, place), markingsOf));
    return { secrets: found.flatMap(({ secrets }) => secrets), openTexts: found.flatMap(({ openTexts }) => openTexts) };
  }

  private inspectField(
    decoded: DecodedCall,
    value: Value,
    place: Place,
    nodes: Nodes,
    markingsOf: MarkingFilter,
  ): DeclaredInCall {
    const { typeName } = decoded.context;
    const marks = marksFor(place.context, place.field.name, requestOf(decoded));
    const visits = visitsIn(value, nodes, typeName, marks);
    const isConfig = place.field.name === "config";
    const marked = visits.flatMap((visit) =>
      this.recordsOf(visit, markingsOf, isConfig).map((record): [Visit, SecretRecord] => [visit, record]),
    );
    const secrets = [
      ...visits.flatMap(({ places }) => places.flatMap((each) => this.newBlockRecords(each))),
      ...marked.map(([, record]) => record),
      ...restOfSets(value, typeName, marked),
    ];

    const visitedPaths = new Set(visits.map(({ path }) => formatPath(path)));
    const isMarked = (path: Path, leaf: Value): boolean =>
      visitedPaths.has(formatPath(path)) || marks.reason(path, leaf) !== undefined;
    return { secrets, openTexts: this.isComplete ? openTextsIn(value, place, decoded.call.id, isMarked) : [] };
  }

  /** A call has no address, but its configuration can show that it is not that of a block. */
  private markingFilter(decoded: DecodedCall): MarkingFilter {
    const { config, prior_state: priorState } = requestOf(decoded);
    const mayBeOf = ({ address = "" }: Marking): boolean =>
      this.blocksByAddress.get(address)?.some((block) => mayMakeCall(block, [], config, !isNull(priorState))) ?? true;
    const markingsByPlace = new Map<DeclaredPlace, readonly Marking[]>();
    return (place) =>
      ensure(markingsByPlace, place, () => {
        const canCompare = config.kind === "object" && place.markings.length <= MAX_BLOCKS_COMPARED;
        return canCompare ? place.markings.filter(mayBeOf) : place.markings;
      });
  }

  private recordsOf(visit: Visit, markingsOf: MarkingFilter, isConfig: boolean): SecretRecord[] {
    return visit.places.flatMap((declared) => {
      const held = this.possibleRecords(visit, declared);
      return [
        ...held,
        ...(declared.markings.length > 0 ? markingRecords(visit, declared, markingsOf(declared), isConfig) : []),
      ];
    });
  }

  /** Where only some values are sensitive, their text tells which. A key is sensitive if a value below it is. */
  private possibleRecords({ text, place, keyOf }: Visit, declared: DeclaredPlace): SecretRecord[] {
    if (declared.possibleOrigins.length === 0 && !declared.mayHoldAttribute) return [];
    const texts = keyOf ? leafTexts(keyOf) : [text];
    const origin = declared.possibleOrigins.find((each) =>
      texts.some((one) => this.valuesByOrigin.get(each)?.areIn(one)),
    );
    if (origin) return [{ text, place, origin, reason: keyOf ? MARKED_KEY : MARKED_IN_CONFIGURATION }];
    return declared.mayHoldAttribute && !keyOf ? [{ text, place, reason: MAY_HOLD_ATTRIBUTE }] : [];
  }

  private newBlockRecords({ blocksKey, markings }: DeclaredPlace): SecretRecord[] {
    if (blocksKey === undefined || this.listedBlockSets.has(blocksKey)) return [];
    this.listedBlockSets.add(blocksKey);
    return markings.map(({ address = "", origin }) => ({
      text: address,
      reason: MARKING_BLOCK,
      place: blocksKey,
      origin,
    }));
  }
}
