import type { DecodedCall } from "../../src/model/records.js";
import type { FieldName } from "../../src/protocol/message-view.js";
import type { AnyRequest } from "../../src/protocol/messages.generated.js";
import { findSlot, type Side } from "../../src/protocol/slots.js";
import { dim, type Line, line } from "../../src/render/styled.js";
import { memberRows, type ValueRow } from "../../src/render/value-tree.js";
import { formatPath, isWithin, type Path } from "../../src/values/path.js";
import { list, NULL, object, sizeOf, type Value, valueAt, withSetsAsLists } from "../../src/values/value.js";
import type { Action } from "../keys.js";
import { StringView } from "../views/text.js";
import { type Content, type Host, type Row, toggleMember } from "../views/view.js";
import { type CurrentCall, clipboardText, describeAttribute, Tab } from "./tab.js";

/** A container with more members than this starts folded. */
const MAX_UNFOLDED_MEMBERS = 200;

/** These fields of a request are seldom of interest, and start folded too. */
const FOLDED_FIELDS: ReadonlySet<unknown> = new Set<FieldName<AnyRequest>>([
  "proposed_new_state",
  "client_capabilities",
  "provider_meta",
]);

const FOLD_MARKERS: Readonly<Record<ValueRow["shape"], string>> = { open: "▾ ", closed: "▸ ", leaf: "  ", end: "  " };

/** The root of the tree. A path in it is the side, a stream's index if any, a field, and then the path in the field. */
function treeOf(decoded: DecodedCall): Value {
  const messages = (side: Side): Value => {
    const isStream = decoded.call.method[`${side}Stream`];
    return isStream ? list(decoded[side]) : (decoded[side][0] ?? NULL);
  };
  return object({ request: messages("request"), response: messages("response") });
}

function isSamePath(a: Path, b: Path): boolean {
  return a.length === b.length && isWithin(a, b);
}

function startsFolded({ call }: DecodedCall, path: Path, value: Value): boolean {
  if (sizeOf(value) > MAX_UNFOLDED_MEMBERS) return true;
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

/** The call's messages as a tree that folds. A stream grows as its messages arrive. */
export class ValuesTab extends Tab {
  readonly title = "Values";
  readonly contexts = ["tree"] as const;
  /** The paths that the user has folded or unfolded, against the way that they started. */
  private readonly toggled = new Set<string>();
  private rows: ValueRow[] = [];

  /** `focus` is a path in the resource, to put the cursor on. */
  constructor(
    host: Host,
    currentCall: () => CurrentCall,
    private focus: Path | undefined,
  ) {
    super(host, currentCall);
  }

  override act(action: Action): boolean {
    const row = this.content.count > 0 ? this.rows[this.cursor] : undefined;
    if (!row || (action !== "fold" && action !== "unfold")) return super.act(action);
    const isUnfolded = row.shape === "open" || row.shape === "end";
    if (action === "unfold" && row.shape === "closed") this.toggle(row);
    else if (action === "fold" && isUnfolded) this.toggle(row);
    else if (action === "fold") this.goTo(row.path.slice(0, -1));
    return true;
  }

  protected build(width: number): Content {
    const { decoded } = this.currentCall();
    const isFolded = (path: Path, value: Value): boolean =>
      startsFolded(decoded, path, value) !== this.toggled.has(formatPath(path));
    this.rows = [...memberRows(treeOf(decoded), { isFolded, maxLength: width })];
    this.moveToFocus();
    return { count: this.rows.length, row: (index) => this.rowOf(this.rows[index] as ValueRow, width), detailLines: 4 };
  }

  /** Puts the cursor on the focused attribute, in the last field that has it. This happens only the first time. */
  private moveToFocus(): void {
    const { focus } = this;
    this.focus = undefined;
    if (!focus?.length) return;
    const index = this.rows.findLastIndex(({ path, shape }) => shape !== "end" && isSamePath(path.slice(2), focus));
    this.cursor = Math.max(0, index);
  }

  private rowOf(row: ValueRow, width: number): Row {
    const { path, value, shape } = row;
    const { context } = this.currentCall().decoded;
    const { field, attribute } = splitTreePath(path);
    const name = formatPath(path).slice(1);
    const detail = (): Line[] => {
      const block = context.method.subject ? findSlot(context, field)?.block : undefined;
      return describeAttribute(block, attribute, value, width, name);
    };
    const open = (): void => {
      if (shape !== "leaf") this.toggle(row);
      else if (value.kind === "string") this.host.push(new StringView(this.host, name, () => this.textAt(path)));
    };
    return {
      line: line(dim(FOLD_MARKERS[shape]), row.line),
      path: formatPath(attribute) || name,
      value: () => clipboardText(value),
      detail,
      open,
    };
  }

  /** Reads the value from the call again, so that the text follows when secrets are revealed or masked. */
  private textAt(path: Path): string {
    const tree = withSetsAsLists(treeOf(this.currentCall().decoded));
    return clipboardText(valueAt(tree, path));
  }

  private toggle({ path }: ValueRow): void {
    toggleMember(this.toggled, formatPath(path));
    this.goTo(path);
    this.invalidate();
  }

  private goTo(path: Path): void {
    const index = this.rows.findIndex((row) => isSamePath(row.path, path));
    if (index >= 0) this.moveTo(index);
  }
}
