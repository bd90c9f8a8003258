/** How masking grows with the number of secrets and of the calls that hold them. */
import { randomBytes } from "node:crypto";
import type { Sandbox } from "../scripts/sandbox.js";
import { comparePair, PAIR_HEADINGS, type Table } from "./measure.js";
import { callCount, configuration, readWithoutIndex } from "./subjects.js";

const FEW_SECRETS = 200;
const MANY_SECRETS = 10 * FEW_SECRETS;
const ROUNDS = 5;

/** `--require-marks` makes the benchmark fail if the configuration was too large to be read in time. */
const EXPORT = ["tfwire", "export", "--require-marks", "-o", "fixture.json"];

/** Each secret reaches the provider inside a template, and compressed. */
function resource(name: string, secret: string, forEach = ""): string {
  return `resource "null_resource" "${name}" {
  ${forEach}
  triggers = { conn = "host=${name};pwd=\${${secret}}", packed = base64gzip(${secret}) }
}
`;
}

/** Gives the configuration for secrets of these names, and the content of its variable file. */
type Shape = (secrets: Readonly<Record<string, string>>) => [source: string, variables: object];

const SHAPES: Readonly<Record<string, Shape>> = {
  "one map and one block": (secrets) => [
    `variable "all" { sensitive = true }\n${resource("each", "var.all[each.key]", "for_each = toset(nonsensitive(keys(var.all)))")}`,
    { all: secrets },
  ],
  "a variable and a block for each": (secrets) => [
    Object.keys(secrets)
      .map((name) => `variable "${name}" { sensitive = true }\n${resource(name, `var.${name}`)}`)
      .join(""),
    secrets,
  ],
};

/** Records a plain plan, so that only the configuration says what is secret. */
async function recordPlan(shape: Shape, count: number): Promise<Sandbox> {
  const secrets = Array.from({ length: count }, (_, index) => [`s${index}`, randomBytes(15).toString("base64url")]);
  const [source, variables] = shape(Object.fromEntries(secrets));
  const made = configuration("null", "3.3.0", source);
  made.write("terraform.tfvars.json", JSON.stringify(variables));
  await made.init();
  await made.must(made.recorded("plan"));
  return made;
}

export async function secrets(): Promise<Table> {
  const rows: string[][] = [];
  for (const [name, shape] of Object.entries(SHAPES)) {
    const recordings = [await recordPlan(shape, FEW_SECRETS), await recordPlan(shape, MANY_SECRETS)];
    const contenders = recordings.map((made) => readWithoutIndex(made, EXPORT));
    rows.push(
      await comparePair(`\`export\`, ${name}, ${recordings.map(callCount).join(" and ")} calls`, contenders, ROUNDS),
    );
  }
  return { headings: PAIR_HEADINGS, rows };
}
