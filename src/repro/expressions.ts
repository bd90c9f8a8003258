/** Writes the values of one step as HCL expressions. Text stays literal, whatever it holds. */

import { splitAtDirectories } from "../fixture/directories.js";
import { hclKey, hclString } from "../terraform/hcl.js";
import { unicodeEscape } from "../values/json.js";
import { isInfinite } from "../values/number.js";
import { isIdentifier } from "../values/path.js";
import { hasPlaceholder, masked, parsePlaceholders } from "../values/template.js";
import { replaceInvalidBytes } from "../values/text.js";
import { isNull, type Part, type Value } from "../values/value.js";
import { isLate, isReference } from "./arguments.js";
import { type Assignment, braces } from "./hcl-layout.js";
import { checkedName, takeName } from "./reproduction.js";
import type { Variables } from "./variables.js";

/** Where a value is written. */
export interface Position {
  /** The innermost attribute or block. Variables and late values are named after it. */
  readonly attribute: string;
  readonly isSetting: boolean;
  /** Whether no schema gives the value its type, so that the expression has to. */
  readonly isDynamic?: boolean;
}

/** The resource whose output is unknown in each plan that changes its input. */
const LATE_RESOURCE = { type: "terraform_data", name: "later" } as const;

/** The member of that input which differs in every step. */
const STEP_MEMBER = "step";

/** A `$` or a `%` at the end is escaped too, since it could join the start of the next piece. */
function literalPiece(text: string): string {
  return hclString(replaceInvalidBytes(text)).slice(1, -1).replace(/[$%]$/, unicodeEscape);
}

function interpolation(expression: string): string {
  return `\${${expression}}`;
}

export class Expressions {
  /** What the late values become, by their names in the input of `LATE_RESOURCE`. */
  private readonly lateValues: Assignment[] = [];
  private readonly lateNames = new Set([STEP_MEMBER]);

  /** `hideDirectory` puts a fixture's markers in place of the directory in which the provider ran. */
  constructor(
    private readonly variables: Variables,
    private readonly hideDirectory: (text: string) => string,
  ) {}

  /** The block of `LATE_RESOURCE`, if any expression so far uses it. */
  lateResource(stepNumber: number): string | undefined {
    if (this.lateValues.length === 0) return undefined;
    const input = braces([[STEP_MEMBER, String(stepNumber)], ...this.lateValues]);
    const comment = "# The output is unknown in each plan that changes the input, and is known during the apply.";
    return `${comment}\nresource "${LATE_RESOURCE.type}" "${LATE_RESOURCE.name}" ${braces([["input", input]])}`;
  }

  /** An expression that is unknown in the plan, and is `expression` during the apply. */
  later(expression: string, { attribute }: Position): string {
    const name = takeName(attribute, this.lateNames);
    this.lateValues.push([hclKey(name), expression]);
    return `${LATE_RESOURCE.type}.${LATE_RESOURCE.name}.output.${name}`;
  }

  of(value: Value, given: Position): string {
    const position = value.type ? { ...given, isDynamic: true } : given;
    if (isLate(value)) return this.later(this.of(value.becomes, position), position);
    if (isReference(value)) return `${value.source.address}.${checkedName(value.source.attribute)}`;
    switch (value.kind) {
      case "string":
        return this.ofTemplate(value.template ?? [value.value], position);
      case "secret":
        return this.variables.expressionFor(value, position.attribute, position.isSetting);
      case "bool":
        return String(value.value);
      case "number":
        // HCL has no literal for an infinity.
        return isInfinite(value.value) ? value.value.replace("Infinity", "1 / 0") : value.value;
      case "list":
      case "set":
      case "tuple":
        return this.withType(`[${value.items.map((item) => this.of(item, position)).join(", ")}]`, value, position);
      case "map":
      case "object": {
        const members = [...value.entries].map(([key, member]): Assignment => {
          const isAttribute = value.kind === "object" && isIdentifier(key);
          return [this.ofKey(key, position), this.of(member, isAttribute ? { ...position, attribute: key } : position)];
        });
        return this.withType(braces(members), value, position);
      }
      default:
        return this.withType("null", value, position);
    }
  }

  ofKey(key: string, position: Position): string {
    return hasPlaceholder(key) ? `(${this.ofTemplate(parsePlaceholders(key), position)})` : hclKey(key);
  }

  /** Brackets alone give a tuple or an object, and `null` alone has no type. */
  private withType(expression: string, value: Value, { isDynamic }: Position): string {
    const kind = isNull(value) ? value.type?.kind : value.kind;
    const convertible = isNull(value) ? ["string", "number", "bool"] : ["list", "set", "map"];
    return isDynamic && kind && convertible.includes(kind) ? `to${kind}(${expression})` : expression;
  }

  private ofTemplate(template: readonly Part[], { attribute, isSetting }: Position): string {
    const variableFor = (part: Part): string => this.variables.expressionFor(masked([part]), attribute, isSetting);
    const [first] = template;
    if (template.length === 1 && first !== undefined && typeof first !== "string") return variableFor(first);
    const pieces = template.map((part) =>
      typeof part === "string" ? this.ofText(part) : interpolation(variableFor(part)),
    );
    return `"${pieces.join("")}"`;
  }

  private ofText(text: string): string {
    const pieces = splitAtDirectories(this.hideDirectory(text)).map((piece) =>
      typeof piece === "string" ? literalPiece(piece) : interpolation("path.cwd") + piece.up,
    );
    return pieces.join("");
  }
}
