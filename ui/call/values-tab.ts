import type { DecodedCall } from "../../src/model/records.js";
import { findSlot, type SIDES } from "../../src/protocol/slots.js";
import { dim, line } from "../../src/render/styled.js";
import { memberRows, type ValueRow } from "../../src/render/value-tree.js";
import { formatPath, isWithin, type Path } from "../../src/values/path.js";
import { list, NULL, numbered, object, sizeOf, type Value, valueAt } from "../../src/values/value.js";
import type { Action } from "../keys.js";
import { StringView } from "../views/text.js";
import type { Content, Host, Row } from "../views/view.js";
import { clipboardText, describeAttribute, type Subject, Tab } from "./tab.js";

/** Larger containers start folded. */
const MAX_UNFOLDED = 200;
const FOLDED_FIELDS = new Set<unknown>(["proposed_new_state", "client_capabilities", "provider_meta"]);

function treeOf(decoded: DecodedCall): Value {
  const side = (name: (typeof SIDES)[number]): Value =>
    decoded.call.method[`${name}Stream`] ? list(decoded[name]) : (decoded[name][0] ?? NULL);
  return object({ request: side("request"), response: side("response") });
}

/** The call's messages as a tree that folds. A stream grows as its messages arrive. */
export class ValuesTab extends Tab {
  readonly title = "Values";
  readonly contexts = ["tree"] as const;
  private readonly toggled = new Set<string>();
  private rows: ValueRow[] = [];

  /** `focus` is a path in the resource, to put the cursor on. */
  constructor(
    host: Host,
    subject: () => Subject,
    private focus: Path | undefined,
  ) {
    super(host, subject);
  }

  override act(action: Action): boolean {
    const row = this.content.count > 0 ? this.rows[this.cursor] : undefined;
    if (!row || (action !== "fold" && action !== "unfold")) return super.act(action);
    if (action === "unfold" ? row.shape === "closed" : row.shape === "open" || row.shape === "end") this.toggle(row);
    else if (action === "fold") this.goTo(row.path.slice(0, -1));
    return true;
  }

  protected build(width: number): Content {
    const { decoded } = this.subject();
    const isSchema = decoded.call.method.role === "schema";
    const isFolded = (path: Path, value: Value): boolean =>
      (sizeOf(value) > MAX_UNFOLDED ||
        (path.length === 2 && FOLDED_FIELDS.has(path[1])) ||
        (isSchema && path.length > 1 && path.length < 4)) !== this.toggled.has(formatPath(path));
    this.rows = [...memberRows(treeOf(decoded), { isFolded, maxLength: width })];

    const { focus } = this;
    if (focus?.length)
      this.cursor = Math.max(
        0,
        this.rows.findLastIndex(
          ({ path, shape }) => shape !== "end" && path.length === focus.length + 2 && isWithin(path.slice(2), focus),
        ),
      );
    this.focus = undefined;
    return { count: this.rows.length, row: (index) => this.rowOf(this.rows[index] as ValueRow, width), detailLines: 4 };
  }

  private rowOf(row: ValueRow, width: number): Row {
    const { path, value, shape } = row;
    const { context } = this.subject().decoded;
    // Past the side, a stream's index, and the message's own field.
    const start = typeof path[1] === "number" ? 3 : 2;
    const [field, inner] =
      path[start] === "identity_data"
        ? ["identity_data", path.slice(start + 1)]
        : [String(path[start - 1]), path.slice(path[start] === "json" ? start + 1 : start)];
    const name = formatPath(path).slice(1);
    const read = (): string => clipboardText(valueAt(numbered(treeOf(this.subject().decoded)), path));
    return {
      line: line(dim(shape === "open" ? "▾ " : shape === "closed" ? "▸ " : "  "), row.line),
      path: formatPath(inner) || name,
      value: () => clipboardText(value),
      detail: () =>
        describeAttribute(context.method.subject && findSlot(context, field)?.block, inner, value, width, name),
      open: () =>
        shape !== "leaf"
          ? this.toggle(row)
          : value.kind === "string" && this.host.push(new StringView(this.host, name, read)),
    };
  }

  private toggle({ path }: ValueRow): void {
    if (!this.toggled.delete(formatPath(path))) this.toggled.add(formatPath(path));
    this.goTo(path);
    this.invalidate();
  }

  private goTo(path: Path): void {
    const index = this.rows.findIndex((row) => row.path.length === path.length && isWithin(row.path, path));
    if (index >= 0) this.moveTo(index);
  }
}
