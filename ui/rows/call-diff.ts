/** The rows of a diff of two of a call's values. */
import { forcingPaths } from "../../src/analysis/rules/action.js";
import type { DecodedCall } from "../../src/model/records.js";
import { subjectBlock } from "../../src/protocol/slots.js";
import { changeLines, FORCES_REPLACEMENT } from "../../src/render/changes.js";
import { fields } from "../../src/render/layout.js";
import { bold, dim, type Line, line, span } from "../../src/render/styled.js";
import { count } from "../../src/render/units.js";
import { inlineValue } from "../../src/render/value.js";
import { type Change, deepDiff } from "../../src/values/diff.js";
import { formatPath, isWithin, type Path } from "../../src/values/path.js";
import { entriesOf, isNull, type Value } from "../../src/values/value.js";
import { clipboardText, describeAttribute } from "./attribute.js";
import type { Content, Row } from "./content.js";
import type { Operand } from "./operands.js";

/** Turns a null into an object of nulls if `other` is an object, so that the two are compared attribute by attribute. */
function expandNull(value: Value, other: Value): Value {
  if (!isNull(value) || other.kind !== "object") return value;
  const names = [...entriesOf(other).keys()];
  return { kind: "object", entries: new Map(names.map((name) => [name, value])) };
}

/** The cursor starts on the first change at or below `focus`. */
export function diffContent(
  decoded: DecodedCall,
  [left, right]: readonly [Operand, Operand],
  focus: Path | undefined,
  width: number,
): Content {
  const changes = deepDiff(expandNull(left.value, right.value), expandNull(right.value, left.value));
  const forcing = decoded.call.method.kind === "PlanResourceChange" ? forcingPaths(decoded) : [];
  const forces = ({ path }: Change): boolean => forcing.some((each) => isWithin(path, each) || isWithin(each, path));
  const [heading = [], ...lines] = changeLines(
    changes,
    [left.name.toUpperCase(), right.name.toUpperCase()],
    width,
    forces,
  );

  const detail = (change: Change): Line[] => {
    const { path, before, after } = change;
    const [summary = [], ...description] = describeAttribute(
      subjectBlock(decoded.context),
      path,
      after ?? before,
      width,
    );
    const values = fields(
      [
        [left.name, inlineValue(before, width * 2)],
        [right.name, inlineValue(after, width * 2)],
      ],
      width,
    );
    return [line(summary, forces(change) && span("  forces replacement", "error")), ...values, ...description];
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
  const title = line(
    bold(left.name),
    dim(" against "),
    bold(right.name),
    dim(`: ${count(changes.length, "difference")}`),
    changes.some(forces) && line("   ", FORCES_REPLACEMENT, dim(" forces replacement")),
  );
  return {
    heading: changes.length > 0 ? [title, heading] : [title],
    count: changes.length,
    row,
    detailLines: 6,
    empty: "They are the same. < and > choose other values.",
    start: focus && changes.findIndex(({ path }) => isWithin(path, focus)),
  };
}
