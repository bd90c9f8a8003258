/** Orders findings by what the user must act on, and folds those that say nothing new into the ones that do. */
import { append, groupBy } from "../collections.js";
import { parseAddress } from "../model/address.js";
import { type Cause, chainOf } from "../model/cause.js";
import { detailOf, type Finding, type Rule } from "../model/findings.js";
import { bestAddress } from "../model/subject.js";
import { formatPath, isWithin } from "../values/path.js";
import { flagOf, textOf } from "../values/value.js";

/** The findings about one call, or about one plan, that share their rule, severity and blame. */
export type Group<Each extends Finding = Finding> = readonly [Each, ...Each[]];

/** One thing to tell the user. */
export interface Topic<Each extends Finding = Finding> {
  readonly findings: Group<Each>;
  /** The same again, in other instances or in earlier commands. */
  readonly repeats: readonly Group<Each>[];
  /** What follows from it, in this resource or in others. */
  readonly consequences: readonly Group<Each>[];
}

export interface Digest<Each extends Finding = Finding> {
  /** The most urgent first. */
  readonly topics: readonly Topic<Each>[];
  /** The changes that the user has asked for. */
  readonly ordinary: readonly Topic<Each>[];
  readonly harmless: readonly Each[];
}

const CHANGE_RULES: readonly Rule[] = ["perpetual-diff", "replacement", "planned-change"];
/** Errors come first, and then these notes. Tolerated findings and all other notes follow. */
const URGENT_NOTES: readonly Rule[] = ["unfinished-call", ...CHANGE_RULES];

export function isChange({ rule }: Finding): boolean {
  return CHANGE_RULES.includes(rule);
}

/** The call that shows a finding. For a change that is its plan, which comes after the call in which the value changed. */
export function callShowing(finding: Finding): number | null {
  return isChange(finding) ? (finding.calls.at(-1) ?? null) : finding.call;
}

/** Whether a finding is tolerated, and changes no value that anything uses. */
export function isHarmless(finding: Finding): boolean {
  if (finding.severity !== "tolerated") return false;
  // The SDK lets a provider normalise a configured value in its plan, and core then stores that.
  const isNormalised = finding.rule === "invalid-plan" && finding.cause?.kind === "respelled";
  return isNormalised || textOf(detailOf(finding, "category")) !== "change" || flagOf(detailOf(finding, "unused"));
}

/** Whether a change follows from an edit of the configuration, or from a request to replace. */
export function isAskedFor(finding: Finding): boolean {
  const { cause, values = [] } = finding;
  if (!isChange(finding) || finding.rule === "perpetual-diff" || detailOf(finding, "deposed_destroy")) return false;
  // Nothing shows where the difference is from, but the user has applied it.
  if (!cause) return flagOf(detailOf(finding, "first_seen")) && values.some(({ label }) => label === "re-planned");
  return chainOf(cause).every(({ kind, address, cause: behind }) => {
    if (kind !== "upstream") return kind === "configuration" || kind === "requested";
    // A data source that is deferred, or whose answer moves by itself, is a surprise.
    return parseAddress(address ?? "")?.mode === "managed" || behind?.kind === "configuration";
  });
}

function urgencyOf({ severity, rule }: Finding): number {
  if (severity === "error") return 0;
  if (severity === "note" && URGENT_NOTES.includes(rule)) return 1 + URGENT_NOTES.indexOf(rule);
  return URGENT_NOTES.length + (severity === "tolerated" ? 1 : 2);
}

/** Groups findings, with the most urgent first. */
export function groupFindings<Each extends Finding>(findings: readonly Each[]): Group<Each>[] {
  const keyOf = (finding: Each): string => {
    const { launch, rule, severity, blame } = finding;
    return `${launch} ${callShowing(finding)} ${rule} ${severity} ${blame}`;
  };
  const groups = [...groupBy(findings, keyOf).values()] as [Each, ...Each[]][];
  return groups.sort(([a], [b]) => urgencyOf(a) - urgencyOf(b));
}

/** Equal for causes that one of them can stand for. Only its message says in which way a replacement was requested. */
function causeKey({ kind, address, message }: Cause): unknown[] {
  return [kind, parseAddress(address ?? "")?.block, kind === "requested" && !address && message];
}

/** Equal for groups that say the same about instances of one block, or that have one cause in the provider's settings. */
function repeatKey(group: Group): string {
  const [first] = group;
  const { rule, severity, blame, test, cause, provider } = first;
  // Each command has its own edits, but one step of a test can plan the same edit several times.
  const common = [rule, severity, blame, test, isAskedFor(first) && !test && first.session];
  if (cause?.kind === "unknown-setting") return JSON.stringify([...common, provider, formatPath(cause.path ?? [])]);
  const summaries = group.map((finding) => textOf(detailOf(finding, "summary")));
  if (rule === "diagnostic" && severity === "note") return JSON.stringify([...common, provider, summaries]);
  // One edit, such as a new tag, often changes the same argument of many resources.
  const isOneEdit = isAskedFor(first) && rule === "planned-change" && cause?.kind !== "upstream";
  const block = isOneEdit ? provider : parseAddress(bestAddress(first) ?? "")?.block;
  // A tolerated finding is about the provider's code for a type, whichever block uses it.
  const subject = severity === "tolerated" ? first.typeName : (block ?? first.calls[0] ?? first.launch);
  const isAboutValues = first.path !== undefined && rule !== "diagnostic" && rule !== "crash";
  const contents = group.map(({ path = [], cause, message }) =>
    isAboutValues ? [formatPath(path), cause && causeKey(cause)] : message,
  );
  return JSON.stringify([...common, subject, contents]);
}

function instanceKey({ session, test }: Finding, address: string | null | undefined): string {
  return JSON.stringify([session, test, address]);
}

/** Returns a function that gives the group which a group follows from. */
function rootFinder<Each extends Finding>(groups: readonly Group<Each>[]): (group: Group<Each>) => Group<Each> {
  const changes = groupBy(
    groups.filter(([first]) => isChange(first)),
    ([first]) => instanceKey(first, bestAddress(first)),
  );
  const byCall = new Map<number | null | undefined, Group<Each>[]>();
  for (const group of groups) {
    for (const call of new Set(group.flatMap(({ call, cause }) => [call, cause?.call]))) append(byCall, call, group);
  }

  const parentOf = (group: Group<Each>): Group<Each> | undefined => {
    const [first] = group;
    const ofSameCall = (first.call === null ? [] : (byCall.get(first.call) ?? [])).filter((other) => other !== group);
    if (first.rule === "diagnostic") return ofSameCall.find(([{ rule }]) => rule === "unfinished-call");
    if (first.severity === "tolerated") {
      const isAt = (other: Finding, path: Finding["path"]): boolean =>
        isWithin(path ?? [], (other.cause?.kind === "upstream" ? other.cause.path : other.path) ?? []);
      return ofSameCall.find(
        (other) =>
          other[0].severity !== "tolerated" &&
          other[0].path &&
          group.every(({ path }) => other.some((each) => isAt(each, path))),
      );
    }
    const followsOther =
      isChange(first) && group.every(({ cause }) => cause?.kind === "upstream" || cause?.kind === "requested");
    const parent =
      followsOther && first.cause?.address ? changes.get(instanceKey(first, first.cause.address))?.[0] : undefined;
    // A resource is planned after those that it depends on, so this cannot go round in a circle.
    return parent && (parent[0].calls.at(-1) ?? 0) < (first.calls.at(-1) ?? 0) ? parent : undefined;
  };

  const roots = new Map<Group<Each>, Group<Each>>();
  return (group) => {
    const path = [];
    let root = group;
    for (
      let parent = roots.get(root) ?? parentOf(root);
      parent && parent !== root;
      parent = roots.get(root) ?? parentOf(root)
    ) {
      path.push(root);
      root = parent;
    }
    for (const each of path) roots.set(each, root);
    return root;
  };
}

export function digestOf<Each extends Finding>(findings: readonly Each[]): Digest<Each> {
  const groups = groupFindings(findings.filter((finding) => !isHarmless(finding)));
  const rootOf = rootFinder(groups);
  const byRoot = groupBy(groups, rootOf);
  const roots = groups.filter((group) => byRoot.has(group));
  const all = [...groupBy(roots, repeatKey).values()].map((alike): Topic<Each> => {
    // The latest command has the most history to go by.
    const [lead, ...repeats] = alike.toSorted(([a], [b]) => b.session - a.session) as [Group<Each>, ...Group<Each>[]];
    const consequences = alike.flatMap((root) => (byRoot.get(root) ?? []).filter((group) => group !== root));
    return { findings: lead, repeats, consequences };
  });
  const isOrdinary = ({ findings }: Topic<Each>): boolean => findings.every(isAskedFor);
  return {
    topics: all.filter((topic) => !isOrdinary(topic)),
    ordinary: all.filter(isOrdinary),
    harmless: findings.filter(isHarmless),
  };
}

/** Every finding as a topic of its own, for `--all`. */
export function unfolded<Each extends Finding>(findings: readonly Each[]): Digest<Each> {
  const topics = groupFindings(findings).map((group) => ({ findings: group, repeats: [], consequences: [] }));
  return { topics, ordinary: [], harmless: [] };
}

/** All the findings that a topic stands for. */
export function findingsOfTopic<Each extends Finding>({ findings, repeats, consequences }: Topic<Each>): Each[] {
  return [findings, ...repeats, ...consequences].flat();
}
