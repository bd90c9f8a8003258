/** Compares what the rules have found in a session with the errors in core's own log. */

import { groupBy, only, unique } from "../collections.js";
import { parseAddress } from "../model/address.js";
import { type CoreError, errorsIn, isWhole } from "../model/core-log.js";
import { detailOf, type Finding } from "../model/findings.js";
import type { Session } from "../model/records.js";
import { bestAddress } from "../model/subject.js";
import { sessionVerdict } from "../model/verdict.js";
import { bool, textOf } from "../values/value.js";
import type { SessionEvidence } from "./addresses/evidence.js";
import { CLOCK_TOLERANCE_MS } from "./addresses/steps.js";
import { coreError } from "./rules/definitions/core-error.js";
import { crash } from "./rules/definitions/crash.js";
import { unfinishedCall } from "./rules/definitions/unfinished-call.js";
import { observationOf } from "./rules/observe.js";
import { atCall, type RuleDefinition } from "./rules/rule.js";
import type { LocatedObservation } from "./run-rules.js";
import type { CallEntry } from "./sources.js";
import type { Placement } from "./stories/assemble.js";

/** Core's summaries of errors in an answer speak of the provider or the plugin, or are bare errors of Go. */
const ABOUT_AN_ANSWER = /\bprovider\b|\bplugin\b|^import returned/i;
const BARE_ERROR = /^[a-z.]/;
/** These have such words too, but come from the configuration, a provisioner or an interrupt. */
const NOT_ABOUT_AN_ANSWER = /provider (?:configuration|version)|required provider|provisioner|halted|cancel/i;

/** The summaries under which HCL reports the error that a function has returned. */
const FUNCTION_ERROR_TITLES = ["Invalid function argument", "Error in function call"];

const LOST_PROVIDER_TITLES = [crash.title, ...(crash.otherTitles ?? [])];

const ACCEPTED_MESSAGE = "Core did not refuse this: the command succeeded.";

function isAboutAnswer({ summary }: CoreError): boolean {
  return (ABOUT_AN_ANSWER.test(summary) || BARE_ERROR.test(summary)) && !NOT_ABOUT_AN_ANSWER.test(summary);
}

/** Summaries are compared by this, since the log can have been read in the middle of a longer one. */
function firstLine(summary: string): string {
  return summary.trim().split("\n")[0]?.trim() ?? "";
}

/** Whether core's error could be about the same resource as a finding. */
function isAbout(finding: Finding, { address }: CoreError): boolean {
  const name = bestAddress(finding);
  return name === null || address === name || !parseAddress(address);
}

export interface SessionCalls {
  readonly session: Session;
  readonly entries: readonly CallEntry[];
  readonly placements: ReadonlyMap<number, Placement>;
  readonly evidence: SessionEvidence;
}

/** Core's verdicts in one session. */
export class Verdicts {
  private readonly reports: readonly CoreError[];
  private readonly reportsBySummary: ReadonlyMap<string, CoreError[]>;
  private readonly entries: ReadonlyMap<number, CallEntry>;
  /** Whether an error that is not in the log cannot have happened. */
  private readonly hasAllErrors: boolean;
  private readonly isAccepted: boolean;

  constructor(
    private readonly calls: SessionCalls,
    private readonly rules: readonly RuleDefinition[],
  ) {
    const { session, entries, evidence } = calls;
    this.reports = errorsIn(evidence.log);
    this.reportsBySummary = groupBy(this.reports, ({ summary }) => firstLine(summary));
    this.entries = new Map(entries.map((entry) => [entry.id, entry]));

    const isLogWhole = isWhole(evidence.log, session);
    const hasErrors = this.reports.some(({ kind }) => kind === "error");
    const hasSucceeded = sessionVerdict(session) === "success";
    // A command can fail outside a walk, as when it loads a schema, and core does not log that error.
    this.hasAllErrors = isLogWhole && (hasSucceeded || hasErrors);
    this.isAccepted = isLogWhole && hasSucceeded && !hasErrors;
  }

  /** Returns the finding with `confirmed`, and with the address in core's error if it had none. */
  confirm(original: Finding): Finding {
    if (original.severity === "note") return original;
    const finding = this.withLoggedTitle(original);
    const sameSummary = this.reportsLike(finding);
    const name = bestAddress(finding);
    const reports = sameSummary.filter((report) => isAbout(finding, report));
    if (reports.length > 0)
      return { ...finding, ...(name === null && this.subjectIn(reports, finding)), confirmed: true };

    const isImitation = this.rules.find((rule) => rule.name === finding.rule)?.imitates !== undefined;
    if (this.isAccepted && isImitation && finding.severity === "error" && finding.title && this.wasAnswered(finding)) {
      const details = { ...finding.details, accepted_by_core: bool(true) };
      return {
        ...finding,
        severity: "note",
        message: `${finding.message} ${ACCEPTED_MESSAGE}`,
        details,
        confirmed: false,
      };
    }
    // With only a likely address, the error under another one may be this finding's after all.
    const mayBeReported = finding.address === null && sameSummary.length > 0;
    return this.hasAllErrors && this.hasKnownSummary(finding) && !mayBeReported && finding.severity === "error"
      ? { ...finding, confirmed: false }
      : finding;
  }

  /** The errors about a provider's answer that none of `findings` accounts for. */
  unexplainedErrors(findings: readonly Finding[]): LocatedObservation[] {
    const errors = findings.filter(({ severity }) => severity === "error");
    const callsWithErrors = new Set(errors.flatMap(({ calls }) => calls));
    const explained = new Set(errors.flatMap((finding) => this.reportsLike(finding)));
    // A lost provider also fails the resources, of any type, whose calls core had not sent yet.
    const isProviderLost = errors.some(({ rule }) => rule === crash.name || rule === unfinishedCall.name);
    const isExplained = (report: CoreError): boolean =>
      explained.has(report) || (isProviderLost && LOST_PROVIDER_TITLES.includes(firstLine(report.summary)));
    const candidates = this.reports.filter((report) => report.kind === "error" && !isExplained(report));
    return candidates.filter(isAboutAnswer).flatMap((report) => {
      const entry = this.lastCallBefore(report);
      // A call that was cut off has no answer for core to refuse.
      if (entry?.status !== "OK" || callsWithErrors.has(entry.id)) return [];
      const observation = observationOf(coreError, {
        blame: report.summary.startsWith("Provider ") ? "provider" : "unknown",
        title: report.summary,
        message: `After ${entry.method.name}, core reported an error that no rule of tfwire explains: ${report.summary}`,
      });
      return [{ ...atCall(entry), observation }];
    });
  }

  /** If core's log has another of the rule's titles, and not the finding's own, the finding takes that one. */
  private withLoggedTitle(finding: Finding): Finding {
    const isFunctionError = finding.rule === "diagnostic" && this.isOfFunction(finding);
    const otherTitles = isFunctionError
      ? FUNCTION_ERROR_TITLES
      : this.rules.find(({ name }) => name === finding.rule)?.otherTitles;
    if (!otherTitles) return finding;
    const variants = [finding, ...otherTitles.map((title) => ({ ...finding, title }))];
    return variants.find((variant) => this.reportsLike(variant).some((report) => isAbout(finding, report))) ?? finding;
  }

  /** The reports with a finding's summary and severity that came after its call, and are not of another type. */
  private reportsLike(finding: Finding): CoreError[] {
    const summary = firstLine(finding.title ?? textOf(detailOf(finding, "summary")));
    const since = (this.entries.get(finding.call ?? 0)?.startedAt ?? 0) - CLOCK_TOLERANCE_MS;
    const isFunction = this.isOfFunction(finding);
    return (summary === "" ? [] : (this.reportsBySummary.get(summary) ?? [])).filter(({ kind, address, at }) => {
      const typeName = parseAddress(address)?.typeName ?? finding.typeName;
      const isSameType = finding.typeName === "" || isFunction || typeName === finding.typeName;
      return kind === finding.severity && at >= since && isSameType;
    });
  }

  /** A call of the validate walk belongs to no story, so only core's error can give its address. */
  private subjectIn(reports: readonly CoreError[], finding: Finding): Partial<Finding> {
    const address = only(unique(reports.map((report) => report.address)));
    if (address === undefined || parseAddress(address)?.typeName !== finding.typeName) return {};
    const { source } = this.calls.evidence.blocks.declarationOf(address, reports[0]?.at ?? 0);
    return { address, source: source ?? null };
  }

  private isOfFunction({ call }: Finding): boolean {
    return this.entries.get(call ?? 0)?.method.kind === "CallFunction";
  }

  /** Core passes on a resource's own error as it is. A function's gets other words, and a check's becomes a warning. */
  private hasKnownSummary({ title, rule, call }: Finding): boolean {
    return title !== undefined || (rule === "diagnostic" && this.entries.get(call ?? 0)?.method.subject === "resource");
  }

  private wasAnswered({ call }: Finding): boolean {
    return this.entries.get(call ?? 0)?.status === "OK";
  }

  /** For a resource, its latest call. Any other error about an answer follows a function or a provider's set-up. */
  private lastCallBefore({ address, at, summary }: CoreError): CallEntry | undefined {
    const isResource = parseAddress(address) !== undefined;
    const isSubject = ({ id, method }: CallEntry): boolean => {
      if (!isResource)
        return summary.startsWith("Provider ") && (method.kind === "CallFunction" || method.role === "configure");
      const placement = this.calls.placements.get(id);
      return placement !== undefined && bestAddress(placement) === address;
    };
    return this.calls.entries.findLast((entry) => entry.startedAt <= at + CLOCK_TOLERANCE_MS && isSubject(entry));
  }
}
