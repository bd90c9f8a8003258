/**
 * The files that are derived from tables in the code. `npm run generate` writes them, and a test checks that they are
 * current.
 */

import { join } from "node:path";
import { z } from "zod";
import { RULES } from "../src/analysis/rules/index.js";
import { FIXTURE_SHAPE } from "../src/fixture/format.js";
import { ACTIONS } from "../src/inject/actions/index.js";
import { CAUSE_KINDS } from "../src/model/cause.js";
import { FILTER_FIELDS } from "../src/model/filter.js";
import { KEY_SECTIONS, keyLabel } from "../ui/keys.js";
import { compileDescriptors, readProto } from "./compile-proto.js";
import { compileViews } from "./compile-views.js";
import { markdownTable, withSection } from "./markdown.js";
import { ROOT } from "./toolbox.js";

function keyTable(): string {
  const rows = KEY_SECTIONS.flatMap(({ title, rows: keyRows }) =>
    keyRows.map(({ keys, help }, index) => [index === 0 ? title : "", `\`${keyLabel(keys)}\``, help]),
  );
  return markdownTable(["Where", "Keys", "Does"], rows);
}

function filterTable(): string {
  return markdownTable(
    ["Term", "Looks at"],
    [...FILTER_FIELDS.values()].map(({ example, help }) => [`\`${example}\``, help]),
  );
}

const asCode = (text: string): string => `\`${text}\``;

/** A rule's details and the upstream functions that it imitates go in the same cell as its description. */
function ruleTable(): string {
  const rows = RULES.map(({ name, severity, documentation, details = {}, imitates = [] }) => {
    const lines = [documentation];
    for (const [detail, meaning] of Object.entries(details)) lines.push(`• ${asCode(detail)}: ${meaning}`);
    if (imitates.length > 0) lines.push(`Imitates ${imitates.map(asCode).join(", ")}.`);
    return [asCode(name), severity, lines.join("<br>")];
  });
  return markdownTable(["Rule", "Usual severity", "Found when, and further JSON members"], rows);
}

function actionTable(): string {
  return markdownTable(
    ["Action", "What tfwire does"],
    [...ACTIONS.values()].map(({ usage, help }) => [asCode(usage), help]),
  );
}

function causeTable(): string {
  return markdownTable(
    ["`cause.kind`", "The value"],
    Object.entries(CAUSE_KINDS).map(([kind, meaning]) => [asCode(kind), meaning]),
  );
}

/** Each file's whole content, by its path in the project. */
export function generatedFiles(): Map<string, string> {
  const descriptors = readProto(join(ROOT, "proto"));
  return new Map([
    ["src/protocol/descriptors.generated.ts", compileDescriptors(descriptors)],
    ["src/protocol/messages.generated.ts", compileViews(descriptors)],
    ["docs/fixture.schema.json", `${JSON.stringify(z.toJSONSchema(FIXTURE_SHAPE, { io: "input" }), null, 2)}\n`],
    ["docs/ui.md", withSection("docs/ui.md", "keys", keyTable())],
    ["docs/findings.md", withSection("docs/findings.md", "rules", ruleTable())],
    ["docs/causes.md", withSection("docs/causes.md", "causes", causeTable())],
    ["docs/injection.md", withSection("docs/injection.md", "actions", actionTable())],
    ["docs/reading.md", withSection("docs/reading.md", "filters", filterTable())],
  ]);
}
