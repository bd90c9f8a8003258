/** Makes the smallest configuration of a type that the provider's validation accepts, guided by its errors. */
import { tryParsePath } from "../analysis/rules/problems.js";
import { type Block, type Member, memberAt } from "../protocol/block.js";
import type { Diagnostic } from "../protocol/diagnostics.js";
import { exactKey, same } from "../values/equality.js";
import { isWithin, type Path } from "../values/path.js";
import { replaceAt } from "../values/replace-at.js";
import { get, leavesWhere, number, string, type Value, withSetsAsLists } from "../values/value.js";
import { omitted } from "./config-edits.js";
import { choicesIn, EXAMPLE_NAME, exampleOf, isArgument, smallestConfig, textsSuggestedBy } from "./examples.js";

/** Gives the provider's errors about a configuration. */
export type Validate = (config: Value) => Promise<readonly Diagnostic[]>;

const MAX_VALIDATIONS = 60;

function textOfError({ summary, detail }: Diagnostic): string {
  return `${summary} ${detail}`;
}

function mentions(text: string, name: string): boolean {
  return (text.match(/\w+/g) ?? []).some((word) => word === name);
}

/** Other values for the strings and numbers that an error is about. */
function withOtherValues(block: Block, config: Value, error: Diagnostic): Value[] {
  const text = textOfError(error);
  const errorPath = tryParsePath(error.path) ?? [];
  const isAtFault = (path: Path): boolean =>
    errorPath.length > 0 ? isWithin(path, errorPath) : mentions(text, memberAt(block, path)?.name ?? "");
  const texts = [...choicesIn(text), ...textsSuggestedBy(text), EXAMPLE_NAME.replace("-", "")];
  const numbers = text.match(/\b\d{1,6}\b/g) ?? [];
  return leavesWhere(withSetsAsLists(config), ({ kind }) => kind === "string" || kind === "number")
    .filter(({ path }) => isAtFault(path))
    .flatMap(({ path, leaf }) => {
      const values = leaf.kind === "string" ? texts.map(string) : numbers.map(number);
      return values.map((value) => replaceAt(config, path, { ...value, type: leaf.type }));
    });
}

/** An error such as "exactly one of a, b must be set" names the arguments that may be missing. */
function withMoreArguments(block: Block, config: Value, error: Diagnostic): Value[] {
  const text = `${error.path} ${textOfError(error)}`;
  const isMissing = (member: Member): boolean =>
    isArgument(member) && mentions(text, member.name) && same(get(config, member.name), omitted(member));
  const missing = [...block.members.values()].filter(isMissing);
  const inOrder = missing.toSorted((a, b) => Number(a.deprecated) - Number(b.deprecated));
  return inOrder.map((member) => replaceAt(config, [member.name], exampleOf(member)));
}

/** A valid configuration, or else the error that the closest one had. */
export async function findValidConfig(block: Block, validate: Validate): Promise<Value | Diagnostic> {
  const untried = [smallestConfig(block)];
  const seen = new Set<string>();
  const seenErrors = new Set<string>();
  let closest: readonly Diagnostic[] = [];
  for (let config = untried.shift(); config && seen.size < MAX_VALIDATIONS; config = untried.shift()) {
    if (seen.has(exactKey(config))) continue;
    seen.add(exactKey(config));
    const errors = await validate(config);
    const [error] = errors;
    if (!error) return config;

    // A change that only gives the same errors about another value leads nowhere.
    const errorsKey = errors.map(({ summary, path }) => `${summary} ${path}`).join("\n");
    if (seenErrors.has(errorsKey)) continue;
    seenErrors.add(errorsKey);
    const next = [...withOtherValues(block, config, error), ...withMoreArguments(block, config, error)];
    const isCloser = closest.length === 0 || errors.length <= closest.length;
    if (isCloser) closest = errors;
    untried.splice(isCloser ? 0 : untried.length, 0, ...next);
  }
  return closest[0] as Diagnostic;
}
