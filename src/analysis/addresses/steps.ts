/** Turns the facts of core's log into steps: the spans of time in which core can have made a call for an instance. */
import { unique } from "../../collections.js";
import { type ParsedAddress, parseAddress } from "../../model/address.js";
import type { CoreLog, CoreStep } from "../../model/core-log.js";

/** Core rounds its times down to a millisecond, and the conversion to tfwire's clock can be off by another. */
export const CLOCK_TOLERANCE_MS = 2;

/** Core's work on one instance in one walk. Work that overlaps, as on its deposed objects, counts as one visit. */
export interface Visit {
  /** Infinite if the log does not show its end. */
  endedAt: number;
  /** Orders the ends that fall in the same millisecond. */
  endPosition: number;
  hasFailed: boolean;
  /** The actions that core settled on, such as `NoOp`. There are none if it did not finish a plan. */
  readonly changes: string[];
}

/** Core logs a step just before it calls the provider. The call, if there is one, ends before the visit does. */
export interface LoggedStep {
  readonly kind: CoreStep;
  readonly address: string;
  readonly instance: ParsedAddress;
  readonly at: number;
  /** Of an apply. */
  readonly action: string | undefined;
  readonly visit: Visit;
}

export function addressesOf(steps: readonly LoggedStep[] | undefined): string[] {
  return unique((steps ?? []).map(({ address }) => address));
}

function newVisit(): Visit {
  return { endedAt: Number.POSITIVE_INFINITY, endPosition: Number.MAX_SAFE_INTEGER, hasFailed: false, changes: [] };
}

/** In the order of the log. */
export function stepsOf({ facts }: CoreLog): LoggedStep[] {
  const steps: LoggedStep[] = [];
  const openVisits = new Map<string, { readonly visit: Visit; vertexCount: number }>();
  for (const [position, fact] of facts.entries()) {
    if (!("address" in fact)) continue;
    const { address, at } = fact;
    const open = openVisits.get(address);
    if (fact.kind === "begin") {
      openVisits.set(address, { visit: open?.visit ?? newVisit(), vertexCount: (open?.vertexCount ?? 0) + 1 });
    } else if (fact.kind === "step") {
      const instance = parseAddress(address);
      const visit = open?.visit ?? newVisit();
      if (instance) steps.push({ kind: fact.step, address, instance, at, action: fact.action, visit });
    } else if (open && fact.kind === "change") {
      open.visit.changes.push(fact.action);
    } else if (open && fact.kind === "error") {
      open.visit.hasFailed = true;
    } else if (open && fact.kind === "end") {
      open.vertexCount--;
      if (open.vertexCount > 0) continue;
      open.visit.endedAt = at;
      open.visit.endPosition = position;
      openVisits.delete(address);
    }
  }
  return steps;
}

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** For each span, the steps that were logged before it began and whose visit lasted until its end, oldest first. */
export function stepsAround<Each extends Span>(
  spans: readonly Each[],
  steps: readonly LoggedStep[],
): Map<Each, LoggedStep[]> {
  const found = new Map<Each, LoggedStep[]>();
  const lastsUntil = (time: number) => (step: LoggedStep) => time <= step.visit.endedAt + CLOCK_TOLERANCE_MS;
  let running: LoggedStep[] = [];
  let next = 0;
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    for (let step = steps[next]; step && step.at <= span.start + CLOCK_TOLERANCE_MS; step = steps[next]) {
      running.push(step);
      next++;
    }
    running = running.filter(lastsUntil(span.start));
    found.set(span, running.filter(lastsUntil(span.end)));
  }
  return found;
}
