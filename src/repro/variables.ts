/** The variables that take the place of secrets. Each has a stand-in as its default. */
import { ensure } from "../collections.js";
import type { StandIns } from "../secrets/stand-in-text.js";
import { unmaskValue } from "../secrets/stand-ins.js";
import { hclString } from "../terraform/hcl.js";
import { exactKey } from "../values/equality.js";
import { textOf, type Value } from "../values/value.js";
import { braces } from "./hcl-layout.js";
import { takeName } from "./reproduction.js";

export interface Variable {
  readonly name: string;
  readonly standIn: string;
  /** Whether the provider's configuration uses it. An API then needs the real value. */
  readonly isSetting: boolean;
}

/** Core keeps these names for the arguments of a module call. */
const RESERVED_NAMES = ["source", "version", "providers", "count", "for_each", "lifecycle", "depends_on", "locals"];

export class Variables {
  private readonly bySecret = new Map<string, Variable>();
  private readonly names = new Set(RESERVED_NAMES);

  constructor(private readonly standIns: StandIns) {}

  get all(): Variable[] {
    return [...this.bySecret.values()];
  }

  /** The expression for a masked value. A new variable is named after `attribute`. */
  expressionFor(masked: Value, attribute: string, isSetting: boolean): string {
    const create = (): Variable => ({
      name: takeName(attribute.replaceAll("-", "_"), this.names),
      // A masked number or bool becomes "1", which core converts to either.
      standIn: textOf(unmaskValue({ ...masked, type: undefined }, undefined, this.standIns.textOf)) || "1",
      isSetting,
    });
    return `var.${ensure(this.bySecret, exactKey(masked), create).name}`;
  }

  /** The `variable` blocks. */
  declarations(): string[] {
    return this.all.map(({ name, standIn }) => {
      const body = braces([
        ["description", '"A secret. The default is a made-up value."'],
        ["sensitive", "true"],
        ["default", hclString(standIn)],
      ]);
      return `variable "${name}" ${body}`;
    });
  }
}
