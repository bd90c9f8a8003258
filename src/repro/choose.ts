/** Chooses what a reproduction is of, and says why some findings have none. */
import { type Group, groupFindings, isAskedFor, isChange, isHarmless } from "../analysis/digest.js";
import { only } from "../collections.js";
import { TfwireError } from "../errors.js";
import type { Cause, CauseKind } from "../model/cause.js";
import { detailOf, type Finding, type Rule, type Story, storyName } from "../model/findings.js";
import type { Recording } from "../model/recording.js";
import { requireStories } from "../model/selection.js";
import { findingSubject } from "../render/findings.js";
import { isProvisioner } from "../terraform/provider-address.js";

/** Findings, a story, or both. Findings in core's first validation belong to no story. */
export interface Target {
  readonly findings: Group | undefined;
  readonly story: Story | undefined;
  /** The other findings that have a reproduction of their own. */
  readonly others: readonly Finding[];
}

const MAX_LISTED_NAMES = 5;

const RULES_WITHOUT_REPRODUCTION: Partial<Record<Rule, string>> = {
  handshake: "the provider fails before core sends it anything. `tfwire doctor` shows that without a configuration",
  "core-error": "no call shows what core refused",
  "slow-calls": "how long the calls take depends on their number, the API and the machine",
  "invalid-move": "it needs a `moved` block, which repro does not write",
};

const CAUSES_WITHOUT_REPRODUCTION: Partial<Record<CauseKind, string>> = {
  "outside-change": "something other than Terraform changed the object, and no call shows what",
  requested: "core was asked to replace the object, and no value forces that",
  move: "it needs a `moved` block, which repro does not write",
};

function obstacleIn({ kind, certain }: Cause): string | undefined {
  const reason = CAUSES_WITHOUT_REPRODUCTION[kind];
  return reason && (certain ? reason : `most likely, ${reason}`);
}

/** Why no configuration would make a finding happen again, if that is so. */
function obstacleTo(finding: Finding, recording: Recording): string | undefined {
  const { rule, cause, injection, provider } = finding;
  if (injection?.certain) return "it follows from a change that tfwire made to a call";
  if (detailOf(finding, "cut_off_by")) return "the call was cut off from outside";
  if (detailOf(finding, "changed_config")) return "the configuration itself changed between the plan and the apply";
  const reason = RULES_WITHOUT_REPRODUCTION[rule] ?? (cause && obstacleIn(cause));
  if (reason) return reason;
  const subject = finding.call === null ? undefined : recording.call(finding.call)?.method.subject;
  const isOfResource = subject === "resource" || subject === "data" || subject === "ephemeral";
  if (!isOfResource || isProvisioner(provider)) return "it is not about a resource or a data source";
  return undefined;
}

function isWarning({ rule, severity }: Finding): boolean {
  return rule === "diagnostic" && severity === "note";
}

/** The most urgent first, and of those the latest. Changes that the user has asked for come last. */
function candidates(findings: readonly Finding[]): Group[] {
  const worthReporting = findings.filter((finding) => !isHarmless(finding) && !isWarning(finding));
  const groups = groupFindings(worthReporting.toSorted((a, b) => b.session - a.session));
  const rank = ([first]: Group): number => Number(isChange(first) && isAskedFor(first));
  return groups.toSorted((a, b) => rank(a) - rank(b));
}

function onlyStory(stories: readonly Story[]): Story {
  const story = only(stories);
  if (story) return story;
  if (stories.length === 0) throw new TfwireError("there is no finding to reproduce, and no resource");
  const names = stories.slice(0, MAX_LISTED_NAMES).map(storyName);
  throw new TfwireError(
    "there is no finding to reproduce",
    `To make the calls of one resource again, name it, such as ${names.join(" or ")}.`,
  );
}

/** The most urgent finding that a configuration can show, in these sessions and, if one is named, of that resource. */
export function chooseTarget(recording: Recording, sessions: readonly number[], resource?: string): Target {
  const stories = resource === undefined ? recording.stories({ sessions }) : requireStories(recording, resource);
  const byId = new Map(stories.map((story) => [story.id, story]));
  const storyOf = ({ story }: Finding): Story | undefined => (story === null ? undefined : byId.get(story));
  const groups = candidates(recording.findings({ sessions }).filter((each) => resource === undefined || storyOf(each)));
  const [mostUrgent] = groups;
  if (!mostUrgent) return { findings: undefined, story: onlyStory(stories), others: [] };

  const [chosen, ...others] = groups.filter(([first]) => obstacleTo(first, recording) === undefined);
  if (chosen) return { findings: chosen, story: storyOf(chosen[0]), others: others.map(([first]) => first) };
  const [first] = mostUrgent;
  throw new TfwireError(`cannot reproduce ${first.rule} in ${findingSubject(first)}: ${obstacleTo(first, recording)}`);
}
