/** What `verify` says on stderr: before an apply, about the objects that it left, and in its summary. */
import { groupBy } from "../collections.js";
import { findingSubject, findingsSummary } from "../render/findings.js";
import { plainText } from "../render/styled.js";
import { count } from "../render/units.js";
import { inlineValue } from "../render/value.js";
import { quote } from "../values/json.js";
import { formatPath } from "../values/path.js";
import { isNull, leavesWhere, type Value } from "../values/value.js";
import type { ApplyPreview, PlannedAction, RealObject, StandingObject } from "./apply-preview.js";
import type { JudgedFault } from "./outcome.js";
import type { Verification } from "./verification.js";

/** A heading and the rows under it. Each is one line, and has yet to be made safe for a terminal. */
export interface Remark {
  readonly heading: string;
  readonly rows?: readonly string[];
}

/** Equal rows become one, with their number. */
function counted(rows: readonly string[]): string[] {
  return [...groupBy(rows, (row) => row)].map(([row, { length }]) => (length > 1 ? `${row} (${length} times)` : row));
}

function objectText({ name, id }: RealObject): string {
  return id === undefined ? name : `${name}, id ${quote(id)}`;
}

function actionRow(planned: PlannedAction): string {
  return `${planned.action} ${objectText(planned)}${planned.isExisting ? ", which this run does not create" : ""}`;
}

function settingsRemark(config: Value): Remark {
  const rows = leavesWhere(config, (leaf) => !isNull(leaf)).map(
    ({ path, leaf }) => `${formatPath(path).replace(/^\./, "")} = ${plainText(inlineValue(leaf))}`,
  );
  return { heading: rows.length > 0 ? "with the provider settings:" : "with no provider settings", rows };
}

/** Says which account a provider is going to work in, as far as tfwire can tell. */
export function credentialRemarks(settings: readonly Value[], isIsolated: boolean): Remark[] {
  const environment = isIsolated
    ? "the provider gets an empty environment and home"
    : "the provider also gets your environment and home, with any credentials there (--isolate withholds them)";
  return [...settings.map(settingsRemark), { heading: environment }];
}

export function previewRemarks({ provider, actions, settings }: ApplyPreview, isIsolated: boolean): Remark[] {
  if (actions.length === 0)
    return [{ heading: `--apply: the fixture has no call in which ${provider} changes anything` }];
  return [
    {
      heading: `--apply: ${provider} will now create, change or delete real objects:`,
      rows: counted(actions.map(actionRow)),
    },
    ...credentialRemarks(settings, isIsolated),
  ];
}

export function standingRemark(standing: readonly StandingObject[]): Remark {
  if (standing.length === 0) return { heading: "--apply left no new object standing" };
  const verb = standing.some(({ isCertain }) => isCertain) ? "left" : "may have left";
  const rows = standing.map((each) => objectText(each) + (each.isCertain ? "" : ", if its create got that far"));
  return {
    heading: `--apply ${verb} ${count(standing.length, "object")} standing, in no state file:`,
    rows: counted(rows),
  };
}

function faultRemarks(faults: readonly JudgedFault[]): Remark[] {
  if (faults.length === 0) return [];
  const withStatus = (status: JudgedFault["status"]): JudgedFault[] => faults.filter((each) => each.status === status);
  const unchecked = withStatus("unchecked");
  const counts = `${withStatus("fixed").length} fixed, ${withStatus("present").length} still there, ${unchecked.length} not checked`;
  const byReason = [...groupBy(unchecked, ({ reason }) => reason)].map(([reason, group]) => ({
    heading: `${count(group.length, "recorded fault")} not checked: ${reason}`,
    rows: counted(group.map(({ fault }) => `${findingSubject(fault)}  ${fault.rule}`)),
  }));
  return [{ heading: `${count(faults.length, "recorded fault")}: ${counts}` }, ...byReason];
}

/** The last remark starts with the verdict. */
export function summaryRemarks({ verdict, findings, faults, sent, unsent }: Verification): Remark[] {
  const isEmpty = sent === 0 && unsent.length === 0 && faults.length === 0;
  const hasOnlyStrictFailed = verdict === "failed" && findings.every(({ severity }) => severity !== "error");
  const strictNote = hasOnlyStrictFailed ? ", but --strict needs everything to be checked" : "";
  return [
    ...faultRemarks(faults),
    ...unsent.map((each) => ({ heading: `${count(each.count, "call")} not sent: ${each.reason}` })),
    ...(isEmpty ? [{ heading: "the build starts, but the fixture has no call to send to it" }] : []),
    { heading: `${verdict}: ${count(sent, "call")} sent, ${findingsSummary(findings)}${strictNote}` },
  ];
}
