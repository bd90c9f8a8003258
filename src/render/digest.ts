/** What `tfwire explain` prints unless it is told to list everything. */
import type { CitedFinding } from "../analysis/citations.js";
import { type Digest, type Group, isChange, type Topic } from "../analysis/digest.js";
import { unique } from "../collections.js";
import type { Finding } from "../model/findings.js";
import { byTestStep, findingGroupLines, findingSubject } from "./findings.js";
import { prose, table } from "./layout.js";
import { bold, dim, indent, joinSections, type Line, line, plainText } from "./styled.js";
import { count, formatSessions } from "./units.js";
import { inlineValue, pathLabel } from "./value.js";

const MAX_FINDINGS_PER_TOPIC = 8;
const MAX_NAMED_REPEATS = 3;
const MAX_CONSEQUENCES = 5;
const MAX_ORDINARY_ROWS = 12;
const MAX_VALUE_CHARACTERS = 24;

const ROW_COLUMNS = [{ title: "" }, { title: "", min: 20, keepsEnd: true }, { title: "", min: 20 }];

function verbOf({ rule, path }: Finding): string {
  if (rule === "replacement") return "replace";
  return path?.length === 0 ? "create" : "update";
}

/** What a change is due to, in a few words. */
function reasonOf(group: Group, repeats: readonly Group[]): Line {
  const [{ path = [], innerPath, cause }] = group;
  if (path.length === 0) return line(cause?.message ?? "");
  const others = group.length > 1 && dim(` (and ${group.length - 1} more)`);
  if (cause?.kind === "upstream") {
    return line(
      pathLabel(path, innerPath),
      dim(cause.certain ? " comes from " : " likely comes from "),
      cause.address,
      others,
    );
  }
  const valuesOf = ([{ expected, actual }]: Group): Line =>
    line(
      inlineValue(expected?.value, MAX_VALUE_CHARACTERS),
      dim(" → "),
      inlineValue(actual?.value, MAX_VALUE_CHARACTERS),
    );
  const values = valuesOf(group);
  const areAllAlike = repeats.every((repeat) => plainText(valuesOf(repeat)) === plainText(values));
  const origin = cause?.kind === "configuration" && dim(" changed in the configuration");
  return line(pathLabel(path, innerPath), origin, areAllAlike && line(dim(": "), values), others);
}

/** One group in one row. */
function rowOf(group: Group, repeats: readonly Group[] = [], margin = ""): Line[] {
  const [first] = group;
  const otherCount = unique([group, ...repeats].map(([each]) => findingSubject(each))).length - 1;
  const subject = line(margin, findingSubject(first), otherCount > 0 && dim(` and ${otherCount} more`));
  if (isChange(first)) return [line(verbOf(first)), subject, reasonOf(group, repeats)];
  return [line(first.severity), subject, line(first.message.split("\n", 1)[0])];
}

function rowLines(rows: readonly Line[][], limit: number, width: number): Line[] {
  const rest: Line[] = rows.length > limit ? [[dim(`and ${rows.length - limit} more`)]] : [];
  return [...table(ROW_COLUMNS, rows.slice(0, limit), width), ...rest];
}

function repeatLines({ findings: [lead], repeats }: Topic, width: number): Line[] {
  const others = unique(repeats.map(([first]) => findingSubject(first))).filter(
    (name) => name !== findingSubject(lead),
  );
  const sessions = unique(repeats.map(([{ session }]) => session)).filter((session) => session !== lead.session);
  const hiddenCount = others.length - MAX_NAMED_REPEATS;
  const places = [
    others.length > 0 &&
      `for ${others.slice(0, MAX_NAMED_REPEATS).join(", ")}${hiddenCount > 0 ? ` and ${hiddenCount} more` : ""}`,
    sessions.length > 0 && `in ${formatSessions(sessions.sort((a, b) => a - b))}`,
  ].filter(Boolean);
  if (repeats.length === 0) return [];
  return prose(line(dim("The same "), places.join(", and ") || `${count(repeats.length, "more time")}`, "."), width, 2);
}

/** One topic in full, with its repeats counted and a row for each consequence. */
export function topicLines(topic: Topic<CitedFinding>, width: number, { namesTest = true } = {}): Line[] {
  const { findings, consequences } = topic;
  const lines = findingGroupLines(findings, width, { namesTest, limit: MAX_FINDINGS_PER_TOPIC });
  // The topic has already told of a tolerated difference in its own resource.
  const others = consequences.filter(
    ([{ severity, story }]) => severity !== "tolerated" || story !== findings[0].story,
  );
  const rows = rowLines(
    others.map((group) => rowOf(group)),
    MAX_CONSEQUENCES,
    width - 4,
  );
  const following = others.length > 0 ? [[dim("With it:")], ...indent(rows)] : [];
  return [...lines, ...indent([...repeatLines(topic, width - 2), ...following])];
}

function ordinaryLines(topics: readonly Topic[], width: number): Line[] {
  const rows = topics.flatMap(({ findings, repeats, consequences }) => [
    rowOf(findings, repeats),
    ...consequences.filter(([first]) => isChange(first)).map((group) => rowOf(group, [], "↳ ")),
  ]);
  const heading = line(bold("Changes that were asked for"), dim("  (--all has their values)"));
  return [heading, ...indent(rowLines(rows, MAX_ORDINARY_ROWS, width - 2))];
}

export function harmlessSummary(harmless: readonly Finding[]): string {
  return `${count(harmless.length, "harmless finding")} that core tolerates (--all lists them)`;
}

/** How to turn on the HTTP log of each provider that a topic would have needed it of. */
export function httpSwitches(topics: readonly Topic<CitedFinding>[]): string[] {
  return unique(topics.flatMap(({ findings }) => findings.flatMap(({ httpSwitch }) => httpSwitch ?? [])));
}

export function digestLines({ topics, ordinary, harmless }: Digest<CitedFinding>, width: number): Line[] {
  const ofTopics = byTestStep(
    topics,
    ({ findings }) => findings[0],
    width,
    (ofStep, room) => joinSections(ofStep.map((topic) => topicLines(topic, room, { namesTest: false }))),
  );
  const remarks = [...httpSwitches(topics), ...(harmless.length > 0 ? [`And ${harmlessSummary(harmless)}.`] : [])];
  const sections = [
    ofTopics,
    byTestStep(ordinary, ({ findings }) => findings[0], width, ordinaryLines),
    remarks.flatMap((remark) => prose([dim(remark)], width)),
  ];
  return joinSections(sections.filter(({ length }) => length > 0));
}
