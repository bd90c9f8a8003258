/** Makes a trial as small as it can be while it still shows a fault. */

import { sum } from "../collections.js";
import type { Block } from "../protocol/block.js";
import { atApply, isLate } from "../repro/arguments.js";
import { same } from "../values/equality.js";
import { replaceAt } from "../values/replace-at.js";
import { leafTexts } from "../values/value.js";
import { omitted } from "./config-edits.js";
import { changesDeletion } from "./deletion-arguments.js";
import { isOfSettings } from "./edit.js";
import { isArgument, isRequired } from "./examples.js";
import { type Trial, usesRecordedObject } from "./seed.js";

/** Gives a smaller trial, or undefined if there is nothing to take away. */
type Reduction = (trial: Trial) => Trial | undefined;

function editReductions({ edits }: Trial): Reduction[] {
  const withoutEdit = edits.map(
    (edit): Reduction =>
      (trial) => ({ ...trial, edits: trial.edits.filter((each) => each !== edit) }),
  );
  const asKnown = edits.map(
    (edit): Reduction =>
      (trial) => {
        const { value } = edit;
        if (!isLate(value) || isOfSettings(edit) || !trial.edits.includes(edit)) return undefined;
        return {
          ...trial,
          edits: trial.edits.with(trial.edits.indexOf(edit), { ...edit, kind: "value", value: value.becomes }),
        };
      },
  );
  return [...withoutEdit, ...asKnown];
}

const asCreate: Reduction = (trial) => (trial.operation === "update" ? { ...trial, operation: "create" } : undefined);

/** Leaves out the seed's optional arguments. A recorded object fits only the whole seed, so a trial of that keeps them. */
function seedReductions(block: Block): Reduction[] {
  const optional = [...block.members.values()].filter((member) => isArgument(member) && !isRequired(member));
  return optional.map(
    (member): Reduction =>
      (trial) => {
        const { seed, edits } = trial;
        const config = replaceAt(seed.config, [member.name], omitted(member));
        const isEditedInside = edits.some(
          (edit) => !isOfSettings(edit) && edit.path[0] === member.name && edit.path.length > 1,
        );
        const isNeeded = usesRecordedObject(trial) || isEditedInside || changesDeletion(seed.config, config);
        return isNeeded || same(seed.config, config) ? undefined : { ...trial, seed: { ...seed, config } };
      },
  );
}

/** How much a reader has to take in: the edits, the values that they set, those that are odd, and a second step. */
export function complexityOf({ edits, operation }: Trial): number {
  const valueCount = sum(edits.map(({ value }) => leafTexts(atApply(value)).length));
  const oddCount = edits.filter(({ kind }) => kind !== "value").length;
  return edits.length + oddCount + valueCount + Number(operation !== "create");
}

/** `stillShows` runs a trial. It may answer false without running it, once the time is up. */
export async function shrink(
  trial: Trial,
  block: Block,
  stillShows: (trial: Trial) => Promise<boolean>,
): Promise<Trial> {
  let smallest = trial;
  for (const reduce of [asCreate, ...editReductions(trial), ...seedReductions(block)]) {
    const smaller = reduce(smallest);
    if (smaller && (await stillShows(smaller))) smallest = smaller;
  }
  return smallest;
}
