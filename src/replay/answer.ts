import { groupBy } from "../collections.js";
import type { DecodedCall } from "../model/records.js";
import { holdsValue, mapFields } from "../protocol/slots.js";
import { MIN_SEARCH_LENGTH } from "../secrets/needles.js";
import { fillTemplates, unmaskMessage } from "../secrets/stand-ins.js";
import { same } from "../values/equality.js";
import { formatPath, type Path } from "../values/path.js";
import { mapChildren, string, type Value } from "../values/value.js";
import { type Bindings, keyOfSecret } from "./bindings.js";
import type { Echo } from "./match.js";
import { substitution } from "./substitution.js";

/**
 * A recorded answer as it would have been for the live request. Where the provider echoed a secret or an
 * ignored value, it echoes the live one, which is what core checks. `swaps` are a sibling's chosen values.
 */
export function liveAnswer(
  { context, response }: DecodedCall,
  echoes: readonly Echo[],
  swaps: readonly (readonly [string, string])[],
  bindings: Bindings,
): Value[] {
  const byPath = groupBy(echoes, ({ path }) => formatPath(path));
  const elsewhere = echoes.flatMap(({ recorded, live }): [string, string][] =>
    recorded.kind === "string" &&
    !recorded.template &&
    live.kind === "string" &&
    recorded.value.length >= MIN_SEARCH_LENGTH
      ? [[recorded.value, live.value]]
      : [],
  );
  const substitute = substitution([...swaps, ...elsewhere]);
  const fill = (value: Value): Value => fillTemplates(substitute(value), (template) => string(bindings.fill(template)));
  const isOnTheWay = new Set(echoes.flatMap(({ path }) => path.map((_, length) => formatPath(path.slice(0, length)))));

  const echo = (value: Value, path: Path): Value => {
    const name = formatPath(path);
    // The last is the configuration's, which is what a plan must agree with.
    const found = byPath.get(name)?.findLast(({ recorded }) => same(recorded, value));
    if (found) return found.live;
    if (!isOnTheWay.has(name)) return fill(value);
    const inner = mapChildren(value, (child, step) => echo(child, [...path, step]));
    return "items" in value || "entries" in value ? inner : fill(value);
  };
  return response.map((message) => {
    const echoed = mapFields(context, "response", message, (value, { field }) => {
      if (holdsValue(field)) return echo(value, []);
      return field.name === "type_name" || value.kind === "number" ? value : fill(value);
    });
    return unmaskMessage(context, "response", echoed, (id) => bindings.known.get(keyOfSecret(id)));
  });
}
