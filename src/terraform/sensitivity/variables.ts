/** Finds the values that a command gives the root module's variables, in all the places where core looks for them. */
import { join, resolve } from "node:path";
import { append } from "../../collections.js";
import { isFile, listDirectory } from "../../system/files.js";
import { leafTexts, type Value } from "../../values/value.js";
import { parseJsonVariables } from "../blocks/json-syntax.js";
import type { ParsedModules } from "../blocks/modules.js";
import type { NativeSyntax } from "../blocks/native-syntax.js";
import { type Block, declaredType, type Expression } from "../blocks/syntax.js";
import { readOptionalText } from "../optional-file.js";
import type { VariableArguments } from "../variable-arguments.js";
import type { Workspace } from "../workspace.js";

/** The strings and numbers in the values of one variable. */
export interface VariableTexts {
  readonly texts: readonly string[];
  /** Whether they are certainly all that the variable can hold. */
  readonly areAll: boolean;
}

const AUTOMATIC_FILE = /^terraform\.tfvars(\.json)?$|\.auto\.tfvars(\.json)?$/;
const NOT_LITERAL: VariableTexts = { texts: [], areAll: false };

function joined(all: readonly VariableTexts[]): VariableTexts {
  return { texts: all.flatMap(({ texts }) => texts), areAll: all.every(({ areAll }) => areAll) };
}

export function textsInExpression(expression: Expression): VariableTexts {
  if (expression.kind === "text") return { texts: [expression.text], areAll: true };
  if (expression.kind === "null") return { texts: [], areAll: true };
  if (expression.kind === "tuple") return joined(expression.items.map(textsInExpression));
  if (expression.kind !== "object" || expression.computed.length > 0) return NOT_LITERAL;
  return joined([...expression.members.values()].map(textsInExpression));
}

function textsInValue(value: Value): VariableTexts {
  return { texts: leafTexts(value), areAll: value.kind !== "undecodable" };
}

/** Core takes text from the command line or the environment as it is, unless the variable's type calls for HCL. */
function textsInArgument(text: string, declarations: readonly Block[], native: NativeSyntax): VariableTexts {
  const type = declaredType(declarations);
  const isPrimitive = !type || /^"?(string|number|bool)"?$/.test(type.written());
  if (isPrimitive) return { texts: [text.normalize("NFC")], areAll: true };
  const expression = native.parseExpression(text)?.value;
  return expression ? textsInExpression(expression) : NOT_LITERAL;
}

export function testDirectoryOf({ directory, command }: Workspace): string {
  return resolve(directory, command.options.get("test-directory") ?? "tests");
}

/** Every value that is given for a variable, even one that another overrides: an earlier run may have used it. */
export class RootVariables {
  private readonly expressions = new Map<string, Expression[]>();
  private hasUnreadFile = false;

  constructor(
    workspace: Workspace,
    private readonly given: VariableArguments,
    private readonly modules: ParsedModules,
  ) {
    const { directory, command } = workspace;
    const directories = command.subcommand === "test" ? [directory, testDirectoryOf(workspace)] : [directory];
    for (const each of directories) {
      for (const name of listDirectory(each)) if (AUTOMATIC_FILE.test(name)) this.readFile(join(each, name));
    }
    for (const path of given.files) this.readFile(resolve(directory, path));
  }

  /** `others` are further values, from test files. */
  textsOf(name: string, declarations: readonly Block[], others: readonly Expression[]): VariableTexts {
    const { native, plan } = this.modules;
    const defaults = declarations.flatMap((block) => block.arguments.get("default")?.value ?? []);
    const saved = plan?.variables.get(name);
    const all = [
      ...[...defaults, ...(this.expressions.get(name) ?? []), ...others].map(textsInExpression),
      ...this.given.values.flatMap(([each, text]) =>
        each === name ? [textsInArgument(text, declarations, native)] : [],
      ),
      ...(saved ? [textsInValue(saved)] : []),
    ];
    // Core asks the user for a variable that has no value. The defaults of `optional` attributes are not read.
    const hasOptionalAttributes = declarations.some((block) =>
      block.arguments.get("type")?.written().includes("optional"),
    );
    const mayHaveOthers =
      all.length === 0 || hasOptionalAttributes || this.hasUnreadFile || !this.modules.areThoseOfCore;
    return joined(mayHaveOthers ? [...all, NOT_LITERAL] : all);
  }

  private readFile(path: string): void {
    // A pipe, as from `-var-file=<(…)`, can be read only once, and that is for core to do.
    const text = isFile(path) && !path.startsWith("/dev/") ? readOptionalText(path) : undefined;
    const { native } = this.modules;
    const parse = (source: string) =>
      path.endsWith(".json") ? parseJsonVariables(source, native) : native.parseFile(source);
    const parsed = text === undefined ? undefined : parse(text);
    if (!parsed || parsed.hasErrors) this.hasUnreadFile = true;
    for (const [name, { value }] of parsed?.arguments ?? []) append(this.expressions, name, value);
  }
}
