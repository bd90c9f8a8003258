/** What a live element must hold to be close to a recorded one. These bounds let the search skip most elements. */
import { groupBy, only, unique } from "../collections.js";
import { type Path, stepName } from "../values/path.js";
import { hasPlaceholder, secretsIn, secretsOfValue } from "../values/template.js";
import { leavesWhere, type Part, type Value } from "../values/value.js";
import { type ElementIndex, KEY_SECTION, type Pool, sectionOf } from "./element-index.js";
import { Discoveries, keyOfPart, type LiveSecrets, literalsOf } from "./live-secrets.js";

/** In the distance between two elements, one difference counts as much as this many conflicts with known secrets. */
export const DIFFERENCE_WEIGHT = 1000;
const CONFLICT_WEIGHT = 1;

/** An element that is in none of the `pools` has a distance of at least `cost`. */
export interface Condition {
  readonly pools: readonly Pool[];
  readonly cost: number;
  /**
   * The costs of different sections add up. There is no section if the secret occurs several times in the element,
   * because it then counts as one conflict for all of them.
   */
  readonly section: string | undefined;
}

export interface ConditionRules {
  readonly secrets: LiveSecrets;
  readonly unknownsMatch?: boolean;
}

/** A masked number or bool is matched like a string that is all secret. */
function templateOf(leaf: Value): readonly Part[] | undefined {
  if (leaf.kind === "secret") return [{ secret: leaf.id }];
  return leaf.kind === "string" ? leaf.template : undefined;
}

function maskedParts(template: readonly Part[]): Part[] {
  return template.filter((part) => typeof part !== "string");
}

/** The literal text before the first masked part, and that after the last. */
function endsOf(template: readonly Part[]): [string, string] {
  const [start = "", ...others] = literalsOf(template);
  return [start, others.at(-1) ?? ""];
}

/** Whether only one text matches a template with no conflict: the one that the known secrets give. */
function isKnown(template: readonly Part[], secrets: LiveSecrets): boolean {
  // Of a secret that occurs twice in one text, only the second place is checked for a conflict.
  const ids = secretsIn(template);
  if (unique(ids).length < ids.length) return false;
  if (!maskedParts(template).every((part) => secrets.known.has(keyOfPart(part)))) return false;
  return secrets.match(template, secrets.fill(template), new Discoveries());
}

/** The pools of the elements that can match a template with no conflict. Undefined if any element might. */
function poolsWithoutConflict(
  template: readonly Part[],
  section: string,
  index: ElementIndex,
  secrets: LiveSecrets,
): Pool[] | undefined {
  const texts = unique([secrets.fill(template), secrets.textInState(template) ?? []].flat());
  const filled = texts.map((text) => index.withText(section, text));
  if (isKnown(template, secrets)) return filled;
  const part = only(maskedParts(template));
  if (part === undefined || secrets.known.has(keyOfPart(part))) return undefined;
  return [...filled, index.withNewMiddle(section, ...endsOf(template))];
}

/** A live key that lacks the literal ends of a masked key cannot be paired with it at all. */
export function keyCondition(template: readonly Part[], index: ElementIndex): Condition {
  const pools = [index.withEnds(KEY_SECTION, ...endsOf(template))];
  return { pools, cost: Number.POSITIVE_INFINITY, section: KEY_SECTION };
}

/** The conditions that follow from the leaves of a recorded element. `isIgnored` takes a path in that element. */
export function valueConditions(
  recorded: Value,
  index: ElementIndex,
  { secrets, unknownsMatch }: ConditionRules,
  isIgnored: (path: Path) => boolean,
): Condition[] {
  // Below a masked key, the live path is not known until that key has been paired.
  const isCompared = (path: Path): boolean =>
    !isIgnored(path) && !path.some((step) => hasPlaceholder(stepName(step) ?? ""));
  const leaves = leavesWhere(recorded, (leaf) => "value" in leaf || leaf.kind === "secret");
  const uses = groupBy(secretsOfValue(recorded), (id) => id);
  const areAllKnown = leaves.every(({ leaf }) => isKnown(templateOf(leaf) ?? [], secrets));

  const conditions: Condition[] = [];
  for (const { leaf, path } of leaves.filter((each) => isCompared(each.path))) {
    const section = sectionOf(recorded, path);
    const unknowns = unknownsMatch ? [index.withUnknown(section)] : [];
    const template = templateOf(leaf);
    if ("value" in leaf) {
      const pool = template
        ? index.withEnds(section, ...endsOf(template))
        : index.withText(section, String(leaf.value));
      conditions.push({ pools: [pool, ...unknowns], cost: DIFFERENCE_WEIGHT, section });
    }
    if (!template) continue;

    // A later place of the same secret replaces what an earlier one found, and can so undo its conflict.
    const isRepeated = secretsIn(template).some((id) => uses.get(id)?.length !== 1);
    const pools = isRepeated && !areAllKnown ? undefined : poolsWithoutConflict(template, section, index, secrets);
    if (!pools) continue;
    conditions.push({
      pools: [...pools, ...unknowns],
      cost: CONFLICT_WEIGHT,
      section: isRepeated ? undefined : section,
    });
  }
  return conditions;
}
