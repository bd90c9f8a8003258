import type { Call } from "../../src/model/records.js";
import { subjectBlock } from "../../src/protocol/slots.js";
import { changeLines } from "../../src/render/changes.js";
import { fields } from "../../src/render/layout.js";
import { bold, dim, type Line, line } from "../../src/render/styled.js";
import { count } from "../../src/render/units.js";
import { inlineValue } from "../../src/render/value.js";
import { type Change, deepDiff } from "../../src/values/diff.js";
import { formatPath, isWithin, type Path } from "../../src/values/path.js";
import { entriesOf, isNull, type Value } from "../../src/values/value.js";
import type { Action } from "../keys.js";
import { type Content, type Host, type Row, rowsOf } from "../views/view.js";
import { comparisonFor, DEFAULT_PAIRS, findOperand, type Operand, type Pair } from "./operands.js";
import { type CurrentCall, clipboardText, describeAttribute, Tab } from "./tab.js";

/** Turns a null into an object of nulls if `other` is an object, so that the two are compared attribute by attribute. */
function expandNull(value: Value, other: Value): Value {
  if (!isNull(value) || other.kind !== "object") return value;
  const names = [...entriesOf(other).keys()];
  return { kind: "object", entries: new Map(names.map((name) => [name, value])) };
}

/** Two of the call's values side by side, or one of them beside another call's. */
export class DiffTab extends Tab {
  readonly title = "Diff";
  readonly contexts = ["diff"] as const;
  private operands: readonly Operand[] = [];
  private shownPair: Pair = ["", ""];
  /** Set once the user has changed either side. */
  private chosenPair: Pair | undefined;

  /** `focus` is the path to put the cursor on. `requestedLeft` names the left side, in place of the default. */
  constructor(
    host: Host,
    currentCall: () => CurrentCall,
    private focus: Path | undefined,
    private readonly requestedLeft: string | undefined,
  ) {
    super(host, currentCall);
  }

  /** Whether the call's method has two values that are usually worth comparing. */
  static hasDefaultPair({ method }: Call): boolean {
    return DEFAULT_PAIRS[method.kind] !== undefined;
  }

  override act(action: Action): boolean {
    const [left, right] = this.shownPair;
    if (action === "otherLeft") this.chosenPair = [this.operandAfter(left), right];
    else if (action === "otherRight") this.chosenPair = [left, this.operandAfter(right)];
    else return super.act(action);
    this.invalidate();
    return true;
  }

  protected override cacheKey(): unknown {
    return [super.cacheKey(), this.host.markedCall];
  }

  protected build(width: number): Content {
    const { decoded } = this.currentCall();
    const { source, markedCall } = this.host;
    const { operands, initialPair } = comparisonFor(source.recording, decoded, markedCall, this.requestedLeft);
    this.operands = operands;
    // A chosen operand disappears when its call is unmarked.
    this.shownPair = this.chosenPair?.every((name) => findOperand(operands, name)) ? this.chosenPair : initialPair;

    const [left, right] = this.shownPair.map((name) => findOperand(operands, name));
    if (left && right) return this.differences(left, right, width);
    const empty =
      decoded.call.endedAt === null
        ? "Waiting for the answer…"
        : "This call does not have two values to compare. m marks it, for comparing with another.";
    return { ...rowsOf([]), empty };
  }

  private differences(left: Operand, right: Operand, width: number): Content {
    const { context } = this.currentCall().decoded;
    const changes = deepDiff(expandNull(left.value, right.value), expandNull(right.value, left.value));
    const [heading = [], ...lines] = changeLines(changes, [left.name.toUpperCase(), right.name.toUpperCase()], width);
    this.moveToFocus(changes);

    const detail = ({ path, before, after }: Change): Line[] => {
      const [summary = [], ...description] = describeAttribute(subjectBlock(context), path, after ?? before, width);
      const values = fields(
        [
          [left.name, inlineValue(before, width * 2)],
          [right.name, inlineValue(after, width * 2)],
        ],
        width,
      );
      return [summary, ...values, ...description];
    };
    const row = (index: number): Row => {
      const change = changes[index] as Change;
      return {
        line: lines[index] ?? [],
        path: formatPath(change.path),
        value: () => clipboardText(change.after ?? change.before),
        detail: () => detail(change),
      };
    };
    const total = count(changes.length, "difference");
    const title = line(bold(left.name), dim(" against "), bold(right.name), dim(`: ${total}`));
    return {
      heading: changes.length > 0 ? [title, heading] : [title],
      count: changes.length,
      row,
      detailLines: 6,
      empty: "They are the same. < and > choose other values.",
    };
  }

  /** Puts the cursor on the first change at or below the focused path. This happens only the first time. */
  private moveToFocus(changes: readonly Change[]): void {
    const { focus } = this;
    if (!focus) return;
    const index = changes.findIndex(({ path }) => isWithin(path, focus));
    this.cursor = Math.max(0, index);
    this.focus = undefined;
  }

  private operandAfter(current: string): string {
    const index = this.operands.findIndex(({ name }) => name === current);
    return this.operands[(index + 1) % this.operands.length]?.name ?? "";
  }
}
