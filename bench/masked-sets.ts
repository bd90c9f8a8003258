/** How replay's CPU time grows with the size of a set or a map whose secrets it has to pair with live ones. */
import { APPLY, type Sandbox } from "../scripts/sandbox.js";
import { comparePair, PAIR_HEADINGS, type Table } from "./measure.js";
import { replayCpuTime } from "./reading.js";
import { configuration } from "./subjects.js";

const ROUNDS = 3;
const GROWTH = 4;

interface Case {
  readonly name: string;
  readonly provider: readonly [name: string, version: string];
  /** The smaller size. Terraform and the provider take quadratic time over a set, which limits what can be recorded. */
  readonly elements: number;
  /** A resource that is made from `local.secrets`. */
  readonly resource: string;
}

const CASES: Readonly<Record<string, Case>> = {
  strings: {
    name: "a set of sensitive strings",
    provider: ["archive", "2.8.0"],
    elements: 250,
    resource: `resource "archive_file" "a" {
  type        = "zip"
  output_path = "a.zip"
  source_dir  = "files"
  excludes    = local.secrets
}`,
  },
  objects: {
    name: "a set of blocks with a sensitive attribute",
    provider: ["archive", "2.8.0"],
    elements: 125,
    resource: `resource "archive_file" "a" {
  type        = "zip"
  output_path = "a.zip"
  dynamic "source" {
    for_each = range(length(local.secrets))
    content {
      filename = "file-\${source.value}"
      content  = local.secrets[source.value]
    }
  }
}`,
  },
  keys: {
    name: "a map with sensitive keys",
    provider: ["null", "3.3.0"],
    elements: 250,
    resource: `resource "null_resource" "a" {
  triggers = { for index, secret in local.secrets : secret => "value-\${index}" }
}`,
  },
};

async function recordAndExport({ provider, resource }: Case, elements: number): Promise<Sandbox> {
  const secrets = `locals {\n  secrets = [for index in range(${elements}) : sensitive(sha1("secret-\${index}"))]\n}\n`;
  const made = configuration(...provider, `${secrets}${resource}\n`);
  made.write("files/one.txt", "one");
  await made.init();
  await made.must(made.recorded(...APPLY));
  await made.must(["tfwire", "export", "-o", "fixture.json"]);
  return made;
}

export async function maskedSets(only?: string): Promise<Table> {
  const rows: string[][] = [];
  for (const [key, each] of Object.entries(CASES)) {
    if (only !== undefined && key !== only) continue;
    const larger = GROWTH * each.elements;
    const recordings = [await recordAndExport(each, each.elements), await recordAndExport(each, larger)];
    const name = `${each.name}, ${each.elements} and ${larger.toLocaleString("en-US")} elements`;
    rows.push(await comparePair(name, recordings.map(replayCpuTime), ROUNDS));
  }
  return { headings: PAIR_HEADINGS, rows };
}
