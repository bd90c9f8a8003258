/** What a rule consists of. Each rule is defined in definitions/, and listed in table.ts. */
import type { Core, Releases } from "../../model/core.js";
import type { Blame, Observation, Severity } from "../../model/findings.js";
import type { DecodedCall, Launch, Session } from "../../model/records.js";
import type { MethodName } from "../../protocol/descriptors.generated.js";
import type { AnyRequest, AnyResponse } from "../../protocol/messages.generated.js";
import type { Messages } from "../../protocol/messages.js";
import type { CallContext, Place } from "../../protocol/slots.js";
import type { Value } from "../../values/value.js";
import type { ExplainedChange } from "../changes/explain.js";
import type { CallEntry, Sources } from "../sources.js";
import type { Linked } from "../stories/link.js";

export interface RuleDefinition<Name extends string = string, Detail extends string = string> {
  /** The name that findings show. Scripts depend on it, so it never changes once it is released. */
  readonly name: Name;
  /** Raise this whenever the checks change what they report. Recordings are then analysed again. */
  readonly revision: number;
  /** The severity of a finding, unless the check gives another. */
  readonly severity: Severity;
  /** Who is at fault, unless the check says otherwise. The default is `provider`. */
  readonly blame?: Blame;
  /** The title of Terraform's diagnostic for the same error, unless the check gives another. */
  readonly title?: string;
  /** Titles that Terraform gives the same error at other times. A finding takes the one that core's log has. */
  readonly otherTitles?: readonly string[];
  /** The functions of Terraform or go-plugin that the checks imitate. */
  readonly imitates?: readonly string[];
  /** When the rule is raised, in Markdown, for the table in docs/findings.md. */
  readonly documentation: string;
  /** The fix, if the rule alone tells it. A finding with a cause has the advice of that instead. */
  readonly advice?: string;
  /** Advice for particular cases. The first that applies replaces `advice`. */
  readonly specialAdvice?: readonly SpecialAdvice[];
  /** The name and meaning of each detail. Details become members of the finding's JSON. */
  readonly details?: Readonly<Record<Detail, string>>;
  /** The method whose undecodable responses are reported under this rule. `other` stands for all that no rule names. */
  readonly undecodableIn?: MethodName | "other";
  /** Empty for a rule that only `tfwire verify` raises. */
  readonly checks: Checks<NoInfer<Detail>>;
}

export interface SpecialAdvice {
  readonly when: (observation: Observation) => boolean;
  readonly advice: string;
}

/** The kinds of check, by what each looks at. A check calls `report` once for each problem that it finds. */
export interface Checks<Detail extends string> {
  /** Every response message of every call, including those that hold an error. */
  readonly response?: (answer: AnyAnswer, report: Report<Detail>) => void;
  /** Each Terraform value in a response that Terraform uses, even one that does not fit its schema. */
  readonly value?: (found: AnswerValue, report: Report<Detail>) => void;
  /** By method: a response that Terraform uses, if the call's values all fit their schemas (identities aside). */
  readonly answer?: AnswerChecks<Detail>;
  /** A plan and its re-plan during apply. `analyse` skips a re-plan that is unchanged or has an error of its own. */
  readonly replan?: (plans: PlanAndReplan, report: Report<Detail>) => void;
  /** One provider process and its calls. */
  readonly launch?: (launch: LaunchCalls, report: ReportAt<Detail>) => void;
  /** Each value that a plan changes in an existing object, with where it first changed and why. */
  readonly change?: (change: ExplainedChange, report: ReportAt<Detail>) => void;
  /** All the sessions that were linked together. */
  readonly sessions?: (sessions: LinkedSessions, report: ReportAt<Detail>) => void;
}

export type AnswerChecks<Detail extends string> = {
  readonly [Name in MethodName]?: (answer: Answer<Name>, report: Report<Detail>) => void;
};

/** Returns the definition as it is. It is there to infer the rule's name and the names of its details. */
export function defineRule<Name extends string, Detail extends string = never>(
  definition: RuleDefinition<Name, Detail>,
): RuleDefinition<Name, Detail> {
  return definition;
}

// What a check reports.

/** An observation without its rule and details. The rule supplies the severity, blame and title that it leaves out. */
export interface Problem extends Partial<Omit<Observation, "rule" | "details" | "title">> {
  readonly message: string;
  /** The summary of core's error. It is null if core gives none, or if tfwire does not know it. */
  readonly title?: string | null;
  /** The releases of core that fail on this, if not all do. For any other, `judgedBy` makes it a note. */
  readonly refusedBy?: Releases;
}

/** A problem with some of the details that its rule declares. A detail that is undefined is left out. */
export interface DetailedProblem<Detail extends string> extends Problem {
  readonly details?: [Detail] extends [never] ? undefined : Readonly<Partial<Record<Detail, Value>>>;
}

export type Report<Detail extends string> = (problem: DetailedProblem<Detail>) => void;
export type ReportAt<Detail extends string> = (problem: DetailedProblem<Detail>, location: Location) => void;

/** Where in a recording a problem is. */
export interface Location {
  readonly launch: number;
  /** The call at fault, if there is one. */
  readonly call: number | null;
  /** Whether it is about all the instances that the calls are of. `call` is then only an example. */
  readonly isAboutType?: boolean;
  /** All the calls involved, including that one. */
  readonly calls: readonly number[];
}

/** The location of a problem in one call. `earlier` are the calls that it contradicts or follows from. */
export function atCall(entry: CallEntry, earlier: readonly CallEntry[] = []): Location {
  const calls = [...earlier, entry].map(({ id }) => id);
  return { launch: entry.launch, call: entry.id, calls };
}

// What a check is given.

/**
 * Context from other calls or from the command. An option may only waive a check, never add one: the index notes
 * which calls have findings with no options set, and `analyse` looks at no others.
 */
export interface CheckOptions {
  /** The core that got the answer. If it is not known, a call must have a finding wherever any release has one. */
  readonly core?: Core;
  /** Whether this is the second plan of a replacement, which plans the new object. */
  readonly isReplacementPlan?: boolean;
  /** Whether the call is from `terraform import` rather than from an import block. */
  readonly isImportCommand?: boolean;
}

/** What a check is given besides the request and the response. */
export interface AnswerContext extends CheckOptions {
  readonly core: Core;
  /** The call, with its values as core reads them. */
  readonly decoded: DecodedCall;
  readonly context: CallContext;
  /** Whether the response is deferred, and core takes it as such. */
  readonly isDeferred: boolean;
  /** Whether the response holds an error diagnostic. */
  readonly hasError: boolean;
  /** Whether Terraform uses the response's values. After an error it does so only for an apply, to save the state. */
  readonly isUsed: boolean;
}

/** One response message of a call of the method `Name`, with its request. */
export interface Answer<Name extends MethodName> extends AnswerContext, Messages<Name> {}

/** One response message of a call of any method, with its request. */
export interface AnyAnswer extends AnswerContext {
  readonly request: AnyRequest;
  readonly response: AnyResponse;
}

export interface AnswerValue {
  readonly answer: AnyAnswer;
  readonly value: Value;
  readonly place: Place;
}

export interface PlanAndReplan {
  readonly plan: DecodedCall;
  readonly replan: DecodedCall;
  /** What was found in the answers of the calls between the two, oldest first. */
  readonly foundBetween: () => readonly CallObservation[];
  /** Whether the recording shows that core went on after the re-plan, and so accepted it. */
  readonly wentOn: () => boolean;
}

export interface CallObservation {
  readonly observation: Observation;
  readonly call: number;
  /** The address of the call's resource, or its type if the address is not known. */
  readonly resource: string;
}

export interface LaunchCalls {
  readonly launch: Launch;
  readonly session: Session;
  readonly entries: readonly CallEntry[];
  readonly sources: Sources;
}

export interface LinkedSessions {
  readonly linked: Linked;
  readonly sources: Sources;
}
