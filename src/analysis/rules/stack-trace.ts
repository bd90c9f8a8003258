/** What the names in a crash report say about the call that crashed. All of it rests on naming conventions. */
import { only } from "../../collections.js";
import { crashedFunctions } from "../../protocol/log-lines.js";
import { type Method, namesOf } from "../../protocol/methods.js";
import { type Path, truncateAtSet } from "../../values/path.js";
import { childrenOf, isContainer, sizeOf, type Value } from "../../values/value.js";

/** By convention, a function such as `expandPodSpec` turns a block of the configuration into the API's type. */
const EXPANDER = /\.expand([A-Z]\w*)$/;

export class StackTrace {
  /** The message and the stack of the goroutine that crashed, as letters and digits. */
  private readonly text: string;
  /** What each `expand` function on that stack is named after, in snake case, innermost first. */
  private readonly expanded: readonly string[];

  constructor(report: string) {
    this.text = lettersAndDigits(report.split("\n\ngoroutine ", 2).join(" "));
    this.expanded = crashedFunctions(report).flatMap((name) => {
      const subject = EXPANDER.exec(name)?.[1];
      return subject ? [snakeCase(subject)] : [];
    });
  }

  namesMethod(method: Method): boolean {
    return namesOf(method).some((name) => this.text.includes(lettersAndDigits(name)));
  }

  namesType(typeName: string): boolean {
    return goNamesOf(typeName).some((name) => this.text.includes(name));
  }

  /** The higher, the closer to the crash is a function that reads one of the configuration's blocks. 0 if none does. */
  closenessTo(config: Value): number {
    const depth = this.expanded.findIndex((subject) => blocksNamedBy(subject, config).length > 0);
    return depth < 0 ? 0 : this.expanded.length - depth;
  }

  /** The block that the innermost `expand` function is named after, if the configuration has only one such block. */
  blockBeingRead(config: Value): Path | undefined {
    const [subject] = this.expanded;
    const path = subject === undefined ? undefined : only(blocksNamedBy(subject, config));
    return path && truncateAtSet(path);
  }
}

/**
 * The paths of the blocks, lists and maps with content whose name ends `subject`, in the singular or the plural. For
 * a list of one block it is the path of that block.
 */
function blocksNamedBy(subject: string, value: Value, path: Path = []): Path[] {
  return childrenOf(value).flatMap(([step, child]) => {
    if (!isContainer(child) || sizeOf(child) === 0) return [];
    const isNamed = typeof step === "string" && `_${singular(subject)}`.endsWith(`_${singular(step)}`);
    const own = child.kind === "list" && sizeOf(child) === 1 ? [...path, step, 0] : [...path, step];
    return [...(isNamed ? [own] : []), ...blocksNamedBy(subject, child, [...path, step])];
  });
}

function singular(name: string): string {
  return name.replace(/ies$/, "y").replace(/s$/, "");
}

function snakeCase(name: string): string {
  return name.replace(/(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, "_").toLowerCase();
}

/** How Go code usually names a resource type: `random_pet` as `resourcePet`, `petResource` and so on. */
function goNamesOf(typeName: string): string[] {
  const withoutProvider = typeName.slice(typeName.indexOf("_") + 1);
  const short = lettersAndDigits(withoutProvider);
  if (short === "") return [];
  return [
    lettersAndDigits(typeName),
    `resource${short}`,
    `${short}resource`,
    `datasource${short}`,
    `${short}datasource`,
  ];
}

/** Makes snake case and camel case compare equal. */
function lettersAndDigits(text: string): string {
  return text.toLowerCase().replace(/[^a-z0-9]/g, "");
}
