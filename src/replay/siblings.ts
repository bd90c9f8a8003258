/**
 * Instances with identical create requests get their recorded results in whatever order core asks, so
 * `twin[2]` may now have what `twin[0]` had. Later requests about it were then never recorded as such,
 * but a sibling's were: the same, up to the values that the provider chose.
 */
import { ensure, groupBy } from "../collections.js";
import type { DecodedCall } from "../model/records.js";
import { exactKey } from "../values/equality.js";
import { formatPath } from "../values/path.js";
import { get, isNull, leavesWhere, textOf, type Value } from "../values/value.js";
import { comparable } from "./comparable.js";
import { Tokens } from "./substitution.js";

/** A request with the siblings' chosen values replaced by placeholders, and what each placeholder stood for. */
export interface Anonymous {
  readonly request: Value;
  readonly chosen: ReadonlyMap<string, string>;
}

/** What configurations commonly make of a chosen value: itself, `upper` of it, and `substr` from its start. */
const FORMS: readonly ((text: string) => string)[] = [
  (text) => text,
  (text) => text.toUpperCase(),
  ...[6, 7, 8, 10, 12].map((length) => (text: string) => text.slice(0, length)),
];

export class Siblings {
  /** Each chosen value, with the group of siblings and the attribute that it belongs to. */
  private readonly tokens = new Tokens<string>();

  constructor(calls: readonly DecodedCall[]) {
    const creates = calls.filter(
      ({ call, request }) => call.method.kind === "ApplyResourceChange" && isNull(get(request[0], "prior_state")),
    );
    const groups = groupBy(creates, (decoded) => `${decoded.call.provider} ${exactKey(comparable(decoded))}`);
    for (const [group, siblings] of [...groups.values()].entries()) {
      const isText = (leaf: Value): boolean => leaf.kind === "number" || (leaf.kind === "string" && !leaf.template);
      const leaves =
        siblings.length > 1
          ? siblings.flatMap(({ response }) => leavesWhere(get(response[0], "new_state"), isText))
          : [];
      for (const [path, found] of groupBy(leaves, (each) => formatPath(each.path))) {
        const texts = new Set(found.map(({ leaf }) => textOf(leaf)));
        if (texts.size > 1) this.addChoices([...texts], `${group}${path}`);
      }
    }
  }

  get exist(): boolean {
    return this.tokens.size > 0;
  }

  /** Placeholders are numbered as they first appear, so two requests come out equal when they differ by a permutation of siblings. */
  anonymise(request: Value): Anonymous {
    const placeholders = new Map<string, string>();
    const anonymous = this.tokens.replace(request, (slot, text) =>
      ensure(placeholders, text, () => `\0${slot}#${placeholders.size}\0`),
    );
    return { request: anonymous, chosen: new Map([...placeholders].map(([text, placeholder]) => [placeholder, text])) };
  }

  /** A form counts only if it still tells all the siblings apart. */
  private addChoices(texts: readonly string[], slot: string): void {
    for (const [index, form] of FORMS.entries()) {
      const forms = new Set(texts.map(form));
      if (forms.size === texts.length) for (const text of forms) this.tokens.add(text, `${slot} ${index}`);
    }
  }
}
