/** The rows of the tree of a call's messages. */
import { asProviderSaw, type DecodedCall } from "../../src/model/records.js";
import type { FieldName } from "../../src/protocol/message-view.js";
import type { AnyRequest } from "../../src/protocol/messages.generated.js";
import { findSlot, type Side } from "../../src/protocol/slots.js";
import { dim, line } from "../../src/render/styled.js";
import { memberRows, type ValueRow } from "../../src/render/value-tree.js";
import { formatPath, isWithin, type Path } from "../../src/values/path.js";
import { list, NULL, object, sizeOf, type Value, valueAt, withSetsAsLists } from "../../src/values/value.js";
import { clipboardText, describeAttribute } from "./attribute.js";
import type { Content, Row } from "./content.js";

/** A container with more members than this starts folded. */
const MAX_UNFOLDED_MEMBERS = 200;

/** These fields of a request are seldom of interest, and start folded too. */
const FOLDED_FIELDS: ReadonlySet<unknown> = new Set<FieldName<AnyRequest>>([
  "proposed_new_state",
  "client_capabilities",
  "provider_meta",
]);

const FOLD_MARKERS: Readonly<Record<ValueRow["shape"], string>> = { open: "▾ ", closed: "▸ ", leaf: "  ", end: "  " };

export interface TreeRow extends Row {
  /** The side, a stream's index if any, a field, and then the path in the field. */
  readonly treePath: Path;
  /** That path as text, such as `response.planned_state.id`. */
  readonly name: string;
  readonly node: Value;
  readonly shape: ValueRow["shape"];
}

export interface TreeContent extends Content<TreeRow> {
  indexOf(treePath: Path): number | undefined;
}

export interface TreeOptions {
  readonly width: number;
  /** The paths, as text, that are folded or unfolded against the way that they start. */
  readonly toggled: ReadonlySet<string>;
  readonly focus?: Path;
  readonly unfolded?: readonly string[];
}

function sideValue(decoded: DecodedCall, side: Side): Value {
  const isStream = decoded.call.method[`${side}Stream`];
  return isStream ? list(decoded[side]) : (decoded[side][0] ?? NULL);
}

/** The root of the tree. Where tfwire changed a message, it has the provider's version too, as `--json` does. */
function treeOf(decoded: DecodedCall): Value {
  const ofProvider = (side: Side): Value | undefined =>
    decoded.providerSide?.[side] && sideValue(asProviderSaw(decoded), side);
  return object({
    request: sideValue(decoded, "request"),
    provider_request: ofProvider("request"),
    provider_response: ofProvider("response"),
    response: sideValue(decoded, "response"),
  });
}

/** The text of the value at a path of the tree. */
export function textInTree(decoded: DecodedCall, treePath: Path): string {
  return clipboardText(valueAt(withSetsAsLists(treeOf(decoded)), treePath));
}

function isSamePath(a: Path, b: Path): boolean {
  return a.length === b.length && isWithin(a, b);
}

function startsFolded({ call }: DecodedCall, path: Path, value: Value, unfolded?: readonly string[]): boolean {
  if (sizeOf(value) > MAX_UNFOLDED_MEMBERS) return true;
  if (path.length === 1) return unfolded !== undefined && !unfolded.includes(String(path[0]));
  const isField = path.length === 2;
  if (isField && FOLDED_FIELDS.has(path[1])) return true;
  // In a schema, the fields are folded, and so is each type's schema within them.
  return call.method.role === "schema" && (isField || path.length === 3);
}

/** Splits a path in the tree into the message field that holds a value, and the attribute's path in that value. */
function splitTreePath(path: Path): { field: string; attribute: Path } {
  const isInStream = typeof path[1] === "number";
  const [field, ...rest] = path.slice(isInStream ? 2 : 1);
  // An identity and a raw state are messages themselves, and hold their value one level down.
  if (rest[0] === "identity_data") return { field: "identity_data", attribute: rest.slice(1) };
  return { field: String(field), attribute: rest[0] === "json" ? rest.slice(1) : rest };
}

function treeRow({ context }: DecodedCall, { line: text, path, value, shape }: ValueRow, width: number): TreeRow {
  const { field, attribute } = splitTreePath(path);
  const name = formatPath(path).slice(1);
  return {
    line: line(dim(FOLD_MARKERS[shape]), text),
    treePath: path,
    name,
    node: value,
    shape,
    path: formatPath(attribute) || name,
    value: () => clipboardText(value),
    detail: () => {
      const block = context.method.subject ? findSlot(context, field)?.block : undefined;
      return describeAttribute(block, attribute, value, width, name);
    },
  };
}

export function treeContent(decoded: DecodedCall, { width, toggled, focus = [], unfolded }: TreeOptions): TreeContent {
  const isFolded = (path: Path, value: Value): boolean =>
    startsFolded(decoded, path, value, unfolded) !== toggled.has(formatPath(path));
  const rows = [...memberRows(treeOf(decoded), { isFolded, maxLength: width })];
  // The cursor starts on the focused attribute, in the last field that has it.
  const isFocused = ({ path, shape }: ValueRow): boolean => shape !== "end" && isSamePath(path.slice(2), focus);
  return {
    count: rows.length,
    row: (index) => treeRow(decoded, rows[index] as ValueRow, width),
    detailLines: 4,
    start: focus.length > 0 ? rows.findLastIndex(isFocused) : 0,
    indexOf: (treePath) => {
      const index = rows.findIndex(({ path }) => isSamePath(path, treePath));
      return index < 0 ? undefined : index;
    },
  };
}
