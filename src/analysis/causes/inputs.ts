/** What a value in a request is made from, as far as the configuration shows it. */
import { groupBy } from "../../collections.js";
import type { Configuration } from "../../model/configuration.js";
import type { MarkedBlock, MarkSource, MarkStep } from "../../model/marks.js";
import { isElement, type Path, stepName } from "../../values/path.js";

/** An attribute of another resource, or a function whose result differs in every run. */
export interface Input {
  /** The address of a block, or a name such as `timestamp()`. */
  readonly origin: string;
  /** The names that lead to the attribute, without indexes. */
  readonly names: readonly string[];
  readonly isVolatile: boolean;
}

const blocksByConfiguration = new WeakMap<Configuration, ReadonlyMap<string, MarkedBlock[]>>();

/** `name` is the address of a resource's block, or the type of a provider. */
function blocksNamed(configuration: Configuration, name: string): readonly MarkedBlock[] {
  const blocks =
    blocksByConfiguration.get(configuration) ??
    groupBy(
      configuration.marks?.blocks ?? [],
      (block) => block.address ?? (block.subject === "provider" ? block.name : ""),
    );
  blocksByConfiguration.set(configuration, blocks);
  return blocks.get(name) ?? [];
}

/** Whether one of the two is at or below the other. The configuration has every nested block as a list. */
function overlaps(place: readonly MarkStep[], path: Path): boolean {
  const [step, ...restOfPlace] = place;
  const [wanted, ...restOfPath] = path;
  if (step === undefined || wanted === undefined) return true;
  const name = stepName(wanted);
  if (name !== undefined && typeof step !== "string" && overlaps(restOfPlace, path)) return true;
  const isSameStep = step === null || isElement(wanted) || step === (name ?? wanted);
  return isSameStep && overlaps(restOfPlace, restOfPath);
}

function inputOf({ origin, path, isVolatile }: MarkSource): Input[] {
  // A source without a path is a sensitive variable or output.
  return path ? [{ origin, names: path, isVolatile: isVolatile === true }] : [];
}

/** The inputs of the value at `path` in a block, through any locals, variables and outputs in between. */
export function inputsAt(configuration: Configuration | undefined, blockName: string, path: Path): Input[] {
  if (!configuration) return [];
  const places = blocksNamed(configuration, blockName).flatMap((block) => block.places);
  const inputs = places
    .filter((place) => overlaps(place.path, path))
    .flatMap(({ sources }) => sources.flatMap(inputOf));
  return [...new Map(inputs.map((input) => [nameOfInput(input), input])).values()];
}

export function nameOfInput({ origin, names }: Input): string {
  return [origin, ...names].join(".");
}
