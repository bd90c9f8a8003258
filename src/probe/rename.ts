/** Gives the object of a trial a name that no earlier trial has used. */
import { isLate, late } from "../repro/arguments.js";
import { get, type Value, withMembers } from "../values/value.js";
import type { Trial } from "./seed.js";

/** Digits leave the case of a name as it is. With this many, the result is hardly the name of one of the user's objects. */
const NAME_DIGITS = "83910";

/** The digits go after the first word, so that white space stays at the ends. */
function withNumber(name: Value, number: number): Value {
  if (isLate(name)) return late(withNumber(name.becomes, number));
  if (name.kind !== "string" || name.template) return name;
  return { ...name, value: name.value.replace(/[A-Za-z\d]+/, (word) => `${word}${NAME_DIGITS}${number}`) };
}

/** Undefined if the seed has no `name` that can be changed. */
export function renamed(trial: Trial, number: number): Trial | undefined {
  const { seed, edits } = trial;
  const name = get(seed.config, "name");
  if (name.kind !== "string" || name.template) return undefined;
  return {
    ...trial,
    seed: { ...seed, config: withMembers(seed.config, { name: withNumber(name, number) }) },
    edits: edits.map((edit) => (edit.path[0] === "name" ? { ...edit, value: withNumber(edit.value, number) } : edit)),
    isRenamed: true,
  };
}
