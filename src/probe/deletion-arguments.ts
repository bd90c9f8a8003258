/** Arguments that decide how a destroy goes. With another value it may fail, leave the object, or take others with it. */
import { exactKey } from "../values/equality.js";
import { formatAttributeNames } from "../values/path.js";
import { flagOf, isNull, leavesWhere, type Value } from "../values/value.js";

/** Such as `deletion_protection`, `skip_destroy` or `drop_cascade`. */
const ABOUT_DELETION = /delet|destroy|drop|remov|retain|protect|abandon|purge|cascade|force|keep_/;
/** The switches that keep an object if they are on. */
const KEEPS_OBJECT = /retain|abandon|skip_(?:destroy|delet|drop)|keep_|(?:deletion|delete|termination)_protect/;

/** The values that are set at a path with a matching name, at any depth. */
function argumentsNamed(config: Value, pattern: RegExp): { name: string; value: Value }[] {
  return leavesWhere(config, (leaf) => !isNull(leaf))
    .map(({ path, leaf }) => ({ name: formatAttributeNames(path), value: leaf }))
    .filter(({ name }) => pattern.test(name));
}

/** Whether two configurations differ in such an argument. */
export function changesDeletion(before: Value, after: Value): boolean {
  const keyOf = (config: Value): string =>
    argumentsNamed(config, ABOUT_DELETION)
      .map(({ name, value }) => `${name} ${exactKey(value)}`)
      .join("\n");
  return keyOf(before) !== keyOf(after);
}

/** The switch with which a configuration would keep its object from being destroyed, if it has one. */
export function switchThatKeepsObject(config: Value): string | undefined {
  return argumentsNamed(config, KEEPS_OBJECT).find(({ value }) => flagOf(value))?.name;
}
