/** How `explain` grows with the size of a set whose elements are partly unknown in the plan. */
import { APPLY, type Sandbox } from "../scripts/sandbox.js";
import { comparePair, PAIR_HEADINGS, type Table } from "./measure.js";
import { configuration, readWithoutIndex } from "./subjects.js";

/** Terraform and the provider take quadratic time over such a set, so larger ones are too slow to record. */
const SMALL_SET_ELEMENTS = 60;
const LARGE_SET_ELEMENTS = 10 * SMALL_SET_ELEMENTS;
const ROUNDS = 5;

/** Records the apply of an archive whose `source` blocks form a set. Each has a known name and unknown content. */
async function recordSet(elements: number): Promise<Sandbox> {
  const made = configuration(
    "archive",
    "2.8.0",
    `resource "terraform_data" "seed" {}

resource "archive_file" "files" {
  type        = "zip"
  output_path = "files.zip"
  dynamic "source" {
    for_each = range(${elements})
    content {
      filename = "file-\${source.value}"
      content  = terraform_data.seed.id
    }
  }
}
`,
  );
  await made.init();
  await made.must(made.recorded(...APPLY));
  return made;
}

export async function sets(): Promise<Table> {
  const recordings = [await recordSet(SMALL_SET_ELEMENTS), await recordSet(LARGE_SET_ELEMENTS)];
  const contenders = recordings.map((made) => readWithoutIndex(made, ["tfwire", "explain"]));
  const name = `\`explain\`, a set with unknowns, ${SMALL_SET_ELEMENTS} and ${LARGE_SET_ELEMENTS} elements`;
  return { headings: PAIR_HEADINGS, rows: [await comparePair(name, contenders, ROUNDS)] };
}
