/** How `explain` grows with the calls when nearly every resource has a finding with a cause. */
import { APPLY, type Sandbox } from "../scripts/sandbox.js";
import { comparePair, PAIR_HEADINGS, type Table } from "./measure.js";
import { callCount, configuration, readWithoutIndex, remove, sandbox, withMoto } from "./subjects.js";

const ROUNDS = 5;
const EXPLAIN = ["tfwire", "explain"];

/** Each `first` changes in the configuration, and replaces the `second` that is made from it. */
async function cascade(count: number): Promise<Sandbox> {
  const resources = `variable "release" { default = 1 }
resource "null_resource" "first" {
  count    = ${count}
  triggers = { release = var.release, index = count.index }
}
resource "null_resource" "second" {
  count    = ${count}
  triggers = { first = null_resource.first[count.index].id }
}
`;
  const made = await configuration("null", "3.3.0", resources).init();
  await made.must(made.recorded(...APPLY));
  await made.must(made.recorded("plan", "-var", "release=2"));
  return made;
}

async function deletedFiles(count: number): Promise<Sandbox> {
  const resources = `resource "local_file" "each" {
  count    = ${count}
  filename = "files/\${count.index}"
  content  = "file \${count.index}"
}
`;
  const made = await configuration("local", "2.9.0", resources).init();
  await made.must(made.recorded(...APPLY));
  remove(made, "files");
  await made.must(made.recorded("plan"));
  return made;
}

/** The plan runs against an empty mock, so each read gets an error that its finding cites. */
async function deletedParameters(count: number): Promise<Sandbox> {
  const made = await withMoto(sandbox("aws"));
  remove(made, "roles.tfquery.hcl");
  made.write(
    "main.tf",
    `resource "aws_ssm_parameter" "each" {
  count = ${count}
  name  = "/bench/p\${count.index}"
  type  = "String"
  value = "value-\${count.index}"
}
`,
  );
  await made.init();
  await made.must(made.recorded(...APPLY));
  await withMoto(made);
  await made.must(made.recorded("plan"));
  return made;
}

const CASES: readonly (readonly [name: string, record: (count: number) => Promise<Sandbox>, few: number])[] = [
  ["replacements that follow from others", cascade, 50],
  ["objects that are gone", deletedFiles, 100],
  ["the same, each with its HTTP exchange", deletedParameters, 50],
];

export async function causes(): Promise<Table> {
  const rows: string[][] = [];
  for (const [name, record, few] of CASES) {
    const recordings = [await record(few), await record(10 * few)];
    const contenders = recordings.map((made) => readWithoutIndex(made, EXPLAIN));
    rows.push(
      await comparePair(`\`explain\`, ${name}, ${recordings.map(callCount).join(" and ")} calls`, contenders, ROUNDS),
    );
  }
  return { headings: PAIR_HEADINGS, rows };
}
