import { type ReactElement, useState } from "react";
import { RowList } from "../../components/row-list.js";
import { useArea, useMarkedCall } from "../../context.js";
import { useKeys } from "../../hooks/use-keys.js";
import { useQuery } from "../../hooks/use-query.js";
import { useRowList } from "../../hooks/use-row-list.js";
import { cycle } from "../../navigation.js";
import { diffContent } from "../../rows/call-diff.js";
import { textRows } from "../../rows/content.js";
import { comparisonFor, findOperand, type Pair } from "../../rows/operands.js";
import type { TabProps } from "./tab-props.js";

/** Two of the call's values side by side, or one of them beside another call's. */
export function DiffTab({ decoded, focus }: TabProps): ReactElement {
  const { width } = useArea();
  const marked = useMarkedCall();
  const [chosenPair, setChosenPair] = useState<Pair>();
  const content = useQuery(
    ({ recording }) => {
      const { operands, initialPair } = comparisonFor(recording, decoded, marked, focus.expected);
      // A chosen operand disappears when its call is unmarked.
      const pair = chosenPair?.every((name) => findOperand(operands, name)) ? chosenPair : initialPair;
      const [left, right] = pair.map((name) => findOperand(operands, name));
      const empty =
        decoded.call.endedAt === null
          ? "Waiting for the answer…"
          : "This call does not have two values to compare. m marks it, for comparing with another.";
      const rows = left && right ? diffContent(decoded, [left, right], focus.path, width) : textRows([], empty);
      return { ...rows, pair, names: operands.map(({ name }) => name) };
    },
    [decoded, marked, chosenPair, width],
  );
  const { pair: [left, right] = ["", ""], names = [] } = content ?? {};
  useKeys("diff", {
    otherLeft: () => setChosenPair([cycle(names, left, 1), right]),
    otherRight: () => setChosenPair([left, cycle(names, right, 1)]),
  });
  return <RowList list={useRowList(content)} />;
}
