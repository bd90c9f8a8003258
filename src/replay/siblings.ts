/**
 * Siblings are resource instances whose create requests are identical, as with `count`. Core's log says which of them a
 * live request is for (core-position.ts). Where that log or the recorded address is missing, they get their recorded
 * results in the order in which core asks. So `twin[2]` may now have the id that `twin[0]` had, and a later request that
 * involves it was never recorded in that form. But the same request was recorded with a sibling's values. To find it,
 * both requests are normalised: the values that the provider chose become placeholders.
 */
import { ensure, groupBy, unique } from "../collections.js";
import type { DecodedCall } from "../model/records.js";
import { messagesOf, requestOf } from "../protocol/messages.js";
import { exactKey } from "../values/equality.js";
import { formatPath } from "../values/path.js";
import { isNull, leavesWhere, textOf, type Value } from "../values/value.js";
import { comparable } from "./comparable.js";
import { TextReplacer } from "./substitution.js";

/** A request in which the values that the provider chose for siblings are replaced by placeholders. */
export interface NormalisedRequest {
  readonly request: Value;
  /** The text that each placeholder replaced. Empty if the request has no sibling's value. */
  readonly replacedTexts: ReadonlyMap<string, string>;
}

const PREFIX_LENGTHS = [6, 7, 8, 10, 12];

/** The forms in which configurations commonly use a chosen value: as it is, through `upper`, or cut short by `substr`. */
const FORMS: readonly ((text: string) => string)[] = [
  (text) => text,
  (text) => text.toUpperCase(),
  ...PREFIX_LENGTHS.map((length) => (text: string) => text.slice(0, length)),
];

/** Whether a request plans or applies a new object. */
export function isForNewObject(
  call: Pick<DecodedCall, "context" | "request">,
  kind: "PlanResourceChange" | "ApplyResourceChange",
): boolean {
  return call.context.method.kind === kind && isNull(requestOf(call).prior_state);
}

function isUnmaskedText(leaf: Value): boolean {
  return leaf.kind === "number" || (leaf.kind === "string" && !leaf.template);
}

/** The values that the provider chose for the siblings of a fixture. */
export class Siblings {
  /** Each value has a label, which says for which group of siblings and which attribute it was chosen, and its form. */
  private readonly chosenValues = new TextReplacer<string>();
  /** The ids of the creates of siblings that got different results, and their types. */
  readonly creates = new Set<number>();
  readonly types = new Set<string>();

  constructor(calls: readonly DecodedCall[]) {
    const creates = calls.filter((call) => isForNewObject(call, "ApplyResourceChange"));
    const groups = groupBy(creates, (create) => `${create.call.provider} ${exactKey(comparable(create))}`);
    for (const [groupNumber, group] of [...groups.values()].entries()) {
      if (group.length > 1) this.addGroup(group, groupNumber);
    }
  }

  /**
   * Placeholders are numbered in the order in which they first appear. So two requests come out equal
   * if they differ only in which sibling got which result.
   */
  normalise(request: Value): NormalisedRequest {
    const placeholders = new Map<string, string>();
    const normalised = this.chosenValues.replace(request, (label, text) =>
      ensure(placeholders, text, () => `\0${label}#${placeholders.size}\0`),
    );
    const replacedTexts = new Map([...placeholders].map(([text, placeholder]) => [placeholder, text]));
    return { request: normalised, replacedTexts };
  }

  /** The requests were identical, so an attribute that differs between the results was chosen by the provider. */
  private addGroup(creates: readonly DecodedCall[], groupNumber: number): void {
    const states = creates.map((create) => messagesOf(create, "ApplyResourceChange").response.new_state);
    if (new Set(states.map(exactKey)).size === 1) return;
    for (const { call } of creates) {
      this.creates.add(call.id);
      this.types.add(call.typeName);
    }
    const leaves = states.flatMap((state) => leavesWhere(state, isUnmaskedText));
    for (const [path, leavesAtPath] of groupBy(leaves, (leaf) => formatPath(leaf.path))) {
      const texts = unique(leavesAtPath.map(({ leaf }) => textOf(leaf)));
      if (texts.length > 1) this.addAttribute(texts, `${groupNumber}${path}`);
    }
  }

  private addAttribute(texts: readonly string[], label: string): void {
    for (const [formNumber, form] of FORMS.entries()) {
      const inThisForm = unique(texts.map(form));
      // A form is of no use if it makes two siblings' values the same.
      if (inThisForm.length < texts.length) continue;
      for (const text of inThisForm) this.chosenValues.add(text, `${label} ${formNumber}`);
    }
  }
}
