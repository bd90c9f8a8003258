/** Changes one place in a value. */
import { formatPath, isElement, type Path, type Step, stepName, ValueError } from "./path.js";
import { entriesOf, NULL, type Value } from "./value.js";

/**
 * A copy of `whole` with `replacement` at `path`. An index also names an element of a set, in the order of the wire, and
 * `[*]` names every element. A missing key is added. The result is not checked against any type.
 */
export function replaceAt(whole: Value, path: Path, replacement: Value): Value {
  const replaceFrom = (value: Value, depth: number): Value => {
    const step = path[depth];
    if (step === undefined) return replacement;
    const fail = (reason: string): ValueError => new ValueError(path.slice(0, depth), reason);
    const name = stepName(step);

    if (name !== undefined) {
      // A null map gains its first key. A null object is not filled in, since that would change its other attributes too.
      const isNullMap = value.kind === "null" && typeof step !== "string";
      if (!("entries" in value) && !isNullMap) throw fail(hasNo(value, step));
      const entries = new Map(entriesOf(value));
      entries.set(name, replaceFrom(entries.get(name) ?? NULL, depth + 1));
      return "entries" in value ? { ...value, entries } : { kind: "map", entries };
    }

    if (!("items" in value)) throw fail(hasNo(value, step));
    if (typeof step === "number" && !value.items[step]) throw fail(`it has no element ${formatPath([step])}`);
    const isChosen = (index: number): boolean => isElement(step) || index === step;
    return {
      ...value,
      items: value.items.map((item, index) => (isChosen(index) ? replaceFrom(item, depth + 1) : item)),
    };
  };
  return replaceFrom(whole, 0);
}

function hasNo({ kind }: Value, step: Step): string {
  const what = kind === "null" || kind === "unknown" ? kind : `of the kind ${kind}`;
  return `it is ${what}, and so has no ${formatPath([step])}`;
}
