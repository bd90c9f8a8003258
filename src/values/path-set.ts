import { ensure } from "../collections.js";
import { isElement, type Path, type Step, stepName } from "./path.js";

/** A node of a tree in which each path is a route from the root. */
interface PathNode {
  endsPath: boolean;
  readonly children: Map<StepKey, PathNode>;
}

const ANY_STEP = Symbol("any step");
type StepKey = string | number | typeof ANY_STEP;

function keyOf(step: Step): StepKey {
  if (typeof step === "number") return step;
  return stepName(step) ?? ANY_STEP;
}

function createNode(): PathNode {
  return { endsPath: false, children: new Map() };
}

/** Answers `isWithin` for many prefixes at once, without looking at each of them. `[*]` stands for any step. */
export class PathSet {
  private constructor(private readonly nodes: readonly PathNode[]) {}

  static of(paths: readonly Path[]): PathSet {
    if (paths.length === 0) return new PathSet([]);
    const root = createNode();
    for (const path of paths) {
      let node = root;
      for (const step of path) node = ensure(node.children, keyOf(step), createNode);
      node.endsPath = true;
    }
    return new PathSet([root]);
  }

  get isEmpty(): boolean {
    return this.nodes.length === 0;
  }

  /** Whether the set has the empty path, which covers everything. */
  get hasRoot(): boolean {
    return this.nodes.some((node) => node.endsPath);
  }

  /** The paths that start with `step`, each without that step. */
  below(step: Step): PathSet {
    const keys: StepKey[] = isElement(step) ? [ANY_STEP] : [keyOf(step), ANY_STEP];
    return new PathSet(this.nodes.flatMap((node) => keys.flatMap((key) => node.children.get(key) ?? [])));
  }

  /** Whether `path` is at or below one of the set's paths. */
  covers(path: Path): boolean {
    let remaining: PathSet = this;
    for (const step of path) {
      if (remaining.hasRoot || remaining.isEmpty) break;
      remaining = remaining.below(step);
    }
    return remaining.hasRoot;
  }
}
