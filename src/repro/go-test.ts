/** Writes a reproduction as a test for terraform-plugin-testing, which fails while the provider has the bug. */
import { isChange } from "../analysis/digest.js";
import { TfwireError } from "../errors.js";
import { capitalise } from "../render/units.js";
import { unmaskValue } from "../secrets/stand-ins.js";
import { quote } from "../values/json.js";
import { textOf } from "../values/value.js";
import { isReference } from "./arguments.js";
import { Configurations, localName } from "./configurations.js";
import { addressOf, type CommandStep, type Reproduction } from "./reproduction.js";

export interface GoTestOptions {
  readonly packageName: string;
  /** The provider's factories: `NAME`, or `IMPORT/PATH.NAME`. The default is the name in HashiCorp's template. */
  readonly factories?: string;
}

/** A field of a Go struct. */
type Field = readonly [name: string, value: string];

const TESTING_LIBRARY = "github.com/hashicorp/terraform-plugin-testing/helper/resource";
const FAULT_COMMENT = `// This test fails while the provider has the bug.
// A provider block in its configurations may need your own settings.
// If the fix is to refuse the configuration, give the step that has it an ExpectError.
`;
const GO_NAME = /^[A-Za-z_]\w*$/;
const FACTORIES = /^(?:((?:[\w.~-]+\/)+[\w-]+)\.)?([A-Za-z_]\w*(?:\(\))?)$/;
/** The factories' package is imported under this name, since its own may be taken, or differ from its path. */
const FACTORIES_ALIAS = "factories";
const GO_KEYWORDS =
  /^(?:break|case|chan|const|continue|default|defer|else|fallthrough|for|func|go|goto|if|import|interface|map|package|range|return|select|struct|switch|type|var)$/;

/** Throws if an option could not be written as Go. */
export function checkGoTestOptions({ packageName, factories }: GoTestOptions): void {
  if (!GO_NAME.test(packageName) || GO_KEYWORDS.test(packageName))
    throw new TfwireError(`${quote(packageName)} is not the name of a Go package`);
  if (factories === undefined || FACTORIES.test(factories)) return;
  throw new TfwireError(
    `${quote(factories)} does not name provider factories`,
    "Write it like testAccProviderFactories, or example.com/provider/internal/acctest.Factories.",
  );
}

/** Go refuses a byte order mark in its source, and a raw string cannot hold a backtick. */
function goString(text: string): string {
  return quote(text).replaceAll("\uFEFF", "\\ufeff");
}

function rawString(hcl: string): string {
  // Both characters can only be inside the string literals of the HCL, which has these escapes too.
  return `\`\n${hcl.replaceAll("`", "\\u0060").replaceAll("\uFEFF", "\\ufeff")}\n\``;
}

/** The values line up, as `gofmt` has them. */
function struct(fields: readonly Field[], indent: string): string {
  const width = Math.max(...fields.map(([name]) => name.length));
  const lines = fields.map(([name, value]) => `${indent}\t${`${name}:`.padEnd(width + 1)} ${value},\n`);
  return `{\n${lines.join("")}${indent}}`;
}

/** Such as `TimeOffset_InconsistentFinalPlan_Day`. */
function testName({ findings, address }: Reproduction): string {
  const { typeName = address, rule = "", path = [] } = findings?.[0] ?? {};
  const camelCase = (text: string): string => (text.match(/[A-Za-z0-9]+/g) ?? []).map(capitalise).join("");
  const parts = [typeName, rule, String(path[0] ?? "")].map(camelCase);
  return parts.filter(Boolean).join("_");
}

class GoTestWriter {
  private readonly name: string;
  private readonly configurations: Configurations;
  private readonly factories: { readonly importPath: string | undefined; readonly expression: string };

  constructor(
    private readonly reproduction: Reproduction,
    private readonly options: GoTestOptions,
    suffix: string,
  ) {
    this.name = testName(reproduction) + suffix;
    // The library writes the `import` block itself, for the resource that the step names.
    const steps = reproduction.steps.map((step) => ({
      ...step,
      resources: step.resources.flatMap(({ importId, ...resource }) =>
        importId && isReference(importId) ? [] : [resource],
      ),
    }));
    this.configurations = new Configurations({ ...reproduction, steps });
    const given = options.factories ?? `testAccProtoV${reproduction.protocol}ProviderFactories`;
    const [, importPath, name = ""] = FACTORIES.exec(given) ?? [];
    this.factories = { importPath, expression: importPath ? `${FACTORIES_ALIAS}.${name}` : name };
  }

  text(): string {
    const { steps, findings } = this.reproduction;
    const { blocks, variables } = this.configurations;
    const imports = [
      '"testing"',
      goString(TESTING_LIBRARY),
      this.factories.importPath && `${FACTORIES_ALIAS} ${goString(this.factories.importPath)}`,
    ];
    const constants = blocks.flatMap((text, index) => {
      if (blocks.indexOf(text) < index) return [];
      return `const ${this.configName(index)} = ${rawString([...variables.declarations(), text].join("\n\n"))}\n`;
    });
    const stepStructs = steps.map((step, index) => `\t\t\t${struct(this.fieldsOf(step, index), "\t\t\t")},\n`);
    return `package ${this.options.packageName}

import (
${imports.flatMap((path) => (path ? `\t${path}` : [])).join("\n\n")}
)

${findings ? FAULT_COMMENT : ""}func TestAcc${this.name}(t *testing.T) {
\tresource.Test(t, resource.TestCase{
\t\tSteps: []resource.TestStep{
${stepStructs.join("")}\t\t},
\t})
}

${constants.join("\n")}`;
  }

  private configName(index: number): string {
    const { blocks } = this.configurations;
    return `testAcc${this.name}Step${blocks.indexOf(blocks[index] ?? "") + 1}`;
  }

  /** The last step's build is the one under test. A step with another build has that release installed. */
  private providerField({ build }: CommandStep): Field {
    const { steps, provider, protocol } = this.reproduction;
    if (build.version === null || build.version === steps.at(-1)?.build.version) {
      return [`ProtoV${protocol}ProviderFactories`, this.factories.expression];
    }
    const release = `{Source: ${goString(provider)}, VersionConstraint: ${goString(build.version)}}`;
    return ["ExternalProviders", `map[string]resource.ExternalProvider{"${localName(this.reproduction)}": ${release}}`];
  }

  private fieldsOf(step: CommandStep, index: number): Field[] {
    const common: Field[] = [this.providerField(step), ["Config", this.configName(index)]];
    const imported = step.command === "plan" ? this.importFields(step) : [];
    if (imported.length > 0) return [...common, ...imported];
    if (step.command === "destroy") return [...common, ["Destroy", "true"]];
    if (step.command === "plan" && step.isUnsafeToApply)
      return [...common, ["PlanOnly", "true"], ["ExpectNonEmptyPlan", "true"]];
    // The library fails a step whose plan is not empty. Any other plan is applied, so that the step passes once it works.
    const mustBeEmpty = step.command === "plan" && (this.reproduction.findings?.some(isChange) ?? false);
    return mustBeEmpty ? [...common, ["PlanOnly", "true"]] : common;
  }

  private importFields({ resources }: CommandStep): Field[] {
    const resource = resources.find(({ importId }) => importId);
    if (!resource?.importId) return [];
    const { importId } = resource;
    const fields: Field[] = [
      ["ImportState", "true"],
      ["ImportStateKind", "resource.ImportBlockWithID"],
    ];
    if (isReference(importId)) return [["ResourceName", goString(importId.source.address)], ...fields];
    const id = textOf(unmaskValue(importId, undefined, this.reproduction.standIns.textOf));
    return [["ResourceName", goString(addressOf(resource))], ...fields, ["ImportStateId", goString(id)]];
  }
}

/** `suffix` keeps the test's name apart from those of similar findings. */
export function goTest(reproduction: Reproduction, options: GoTestOptions, suffix = ""): string {
  return new GoTestWriter(reproduction, options, suffix).text();
}
