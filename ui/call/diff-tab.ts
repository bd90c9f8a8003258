import type { Call, DecodedCall } from "../../src/model/records.js";
import { forEachField, holdsRawState, holdsValue, SIDES, subjectBlock } from "../../src/protocol/slots.js";
import { changeLines } from "../../src/render/changes.js";
import { fields } from "../../src/render/layout.js";
import { bold, dim, type Line, line } from "../../src/render/styled.js";
import { count } from "../../src/render/units.js";
import { inlineValue } from "../../src/render/value.js";
import { type Change, deepDiff } from "../../src/values/diff.js";
import { same } from "../../src/values/equality.js";
import { fitRawState } from "../../src/values/json-value.js";
import { formatPath, isWithin, type Path } from "../../src/values/path.js";
import { entriesOf, get, isNull, type Value } from "../../src/values/value.js";
import type { Action } from "../keys.js";
import { type Content, type Host, type Row, rowsOf } from "../views/view.js";
import { clipboardText, describeAttribute, type Subject, Tab } from "./tab.js";

interface Operand {
  readonly name: string;
  readonly value: Value;
}

/** What each field is called in a story. */
const NAMES: Readonly<Record<string, string>> = {
  prior_state: "prior",
  proposed_new_state: "proposed",
  planned_state: "planned",
  current_state: "sent",
  raw_state: "stored",
  source_state: "stored",
  upgraded_state: "upgraded",
  target_state: "moved",
  state: "read",
};

/** The two values that matter most in each method. */
const USUAL: Readonly<Record<string, readonly [string, string]>> = {
  PlanResourceChange: ["prior", "planned"],
  ApplyResourceChange: ["planned", "applied"],
  ReadResource: ["sent", "read"],
  UpgradeResourceState: ["stored", "upgraded"],
  MoveResourceState: ["stored", "moved"],
  ReadDataSource: ["config", "read"],
  OpenEphemeralResource: ["config", "result"],
};

function operandsOf(decoded: DecodedCall, suffix = ""): Operand[] {
  const { context, call } = decoded;
  const operands: Operand[] = [];
  const block = subjectBlock(context);
  for (const side of SIDES) {
    for (const message of decoded[side].slice(0, 1)) {
      forEachField(context, side, message, (value, { field, path }) => {
        if (
          (!holdsValue(field) && !holdsRawState(field)) ||
          field.name === "provider_meta" ||
          field.name.includes("identity")
        )
          return;
        const name =
          field.name === "new_state"
            ? call.method.kind === "ReadResource"
              ? "read"
              : "applied"
            : (NAMES[field.name] ?? formatPath(path).slice(1));
        const raw = get(value, "json");
        operands.push({
          name: name + suffix,
          value: holdsRawState(field) ? ((block && fitRawState(raw, block.type)) ?? raw) : value,
        });
      });
    }
  }
  return operands;
}

/** Against nothing, an object is compared attribute by attribute too. */
function comparable(value: Value, other: Value): Value {
  return isNull(value) && other.kind === "object"
    ? { kind: "object", entries: new Map([...entriesOf(other).keys()].map((name) => [name, value])) }
    : value;
}

/** Two of the call's values side by side, or one of them beside another call's. */
export class DiffTab extends Tab {
  readonly title = "Diff";
  readonly contexts = ["diff"] as const;
  private chosen: [string, string] | undefined;
  private operands: Operand[] = [];
  private pair: [string, string] = ["", ""];

  /** `focus` is the path to put the cursor on. `against` names the left side, if the usual one is not it. */
  constructor(
    host: Host,
    subject: () => Subject,
    private focus: Path | undefined,
    private readonly against: string | undefined,
  ) {
    super(host, subject);
  }

  static suits({ method }: Call): boolean {
    return USUAL[method.name] !== undefined;
  }

  override act(action: Action): boolean {
    if (action !== "otherLeft" && action !== "otherRight") return super.act(action);
    const side = action === "otherLeft" ? 0 : 1;
    const names = this.operands.map(({ name }) => name);
    this.chosen = this.pair.with(side, names[(names.indexOf(this.pair[side]) + 1) % names.length] ?? "") as [
      string,
      string,
    ];
    this.invalidate();
    return true;
  }

  protected override stamp(): unknown {
    return [super.stamp(), this.host.marked];
  }

  protected build(width: number): Content {
    const { decoded } = this.subject();
    this.choose(decoded);
    const [left, right] = this.pair.map((name) => this.operands.find((operand) => operand.name === name));
    if (!left || !right)
      return {
        ...rowsOf([]),
        empty:
          decoded.call.endedAt === null
            ? "Waiting for the answer…"
            : "This call does not have two values to compare. m marks it, for comparing with another.",
      };

    const changes = deepDiff(comparable(left.value, right.value), comparable(right.value, left.value));
    const [heading = [], ...lines] = changeLines(changes, [left.name.toUpperCase(), right.name.toUpperCase()], width);
    const { focus } = this;
    if (focus)
      this.cursor = Math.max(
        0,
        changes.findIndex(({ path }) => isWithin(path, focus)),
      );
    this.focus = undefined;
    const row = (index: number): Row => {
      const { path, before, after } = changes[index] as Change;
      const values = (): Line[] =>
        fields(
          [
            [left.name, inlineValue(before, width * 2)],
            [right.name, inlineValue(after, width * 2)],
          ],
          width,
        );
      const detail = (): Line[] =>
        describeAttribute(subjectBlock(decoded.context), path, after ?? before, width).toSpliced(1, 0, ...values());
      return { line: lines[index] ?? [], path: formatPath(path), value: () => clipboardText(after ?? before), detail };
    };
    const title = line(
      bold(left.name),
      dim(" against "),
      bold(right.name),
      dim(`: ${count(changes.length, "difference")}`),
    );
    return {
      heading: changes.length > 0 ? [title, heading] : [title],
      count: changes.length,
      row,
      detailLines: 6,
      empty: "They are the same. < and > choose other values.",
    };
  }

  private choose(decoded: DecodedCall): void {
    const { source, marked } = this.host;
    const { call } = decoded;
    const story =
      call.step === "re-plan" && call.story !== null ? [...source.recording.calls({ story: call.story })] : [];
    const first = story.findLast(({ id, step }) => id < call.id && (step === "plan" || step === "replacement plan"));
    const other = marked === undefined || marked === call.id ? undefined : source.recording.call(marked);
    const theirs = (each: Call | undefined): Operand[] =>
      each ? operandsOf(source.recording.decode(each), ` in call ${each.id}`) : [];
    const own = operandsOf(decoded).map((operand) =>
      call.step === "re-plan" && operand.name === "planned" ? { ...operand, name: "re-planned" } : operand,
    );
    this.operands = [...own, ...theirs(first), ...(other?.id === first?.id ? [] : theirs(other))];

    const [usualLeft, usualRight] = USUAL[call.method.name] ?? [own[0]?.name ?? "", own[1]?.name ?? ""];
    const right = call.step === "re-plan" ? "re-planned" : usualRight || usualLeft;
    const counterpart = other && `${USUAL[other.method.name]?.[1] ?? right} in call ${other.id}`;
    const isDelete = call.step === "delete" && "prior";
    // A re-plan that only repeats its plan is better seen against the prior state.
    const [plan, replan] = [`planned in call ${first?.id}`, right].map((wish) =>
      this.operands.find(({ name }) => name === wish),
    );
    const hasMoved = plan && replan && !same(plan.value, replan.value);
    const wishes = [
      this.against === "planned" && first ? undefined : this.against,
      counterpart,
      hasMoved && plan.name,
      isDelete,
      usualLeft,
    ];
    const left = wishes.find((wish) => wish !== right && this.operands.some(({ name }) => name === wish)) || "";
    this.pair = this.chosen?.every((wish) => this.operands.some(({ name }) => name === wish))
      ? this.chosen
      : [left, right];
  }
}
