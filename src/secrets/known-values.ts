/** Tells whether a text holds one of the values of a sensitive variable or attribute. */
import { parseNumber } from "../values/number.js";
import { isCommonValue, isNameOrArn } from "./common-values.js";
import { MIN_SEARCH_LENGTH, Needles } from "./needles.js";

export class KnownValues {
  private readonly all: ReadonlySet<string>;
  private readonly short: readonly string[];
  private readonly ordinary = new Needles<true>();

  constructor(texts: readonly string[]) {
    // Core converts `007` to 7 where it needs a number.
    const numbers = texts.flatMap((text) => parseNumber(text) ?? []);
    this.all = new Set([...texts, ...numbers].filter((text) => text !== ""));
    this.short = [...this.all].filter((text) => text.length < MIN_SEARCH_LENGTH);
    for (const text of this.all) {
      if (isCommonValue(text) || isNameOrArn(text) || /^\d+$/.test(text)) this.ordinary.add(text, true);
    }
  }

  /** Inside a longer text it looks only for short and ordinary values. The others are masked there anyway. */
  areIn(text: string): boolean {
    return this.all.has(text) || this.short.some((each) => text.includes(each)) || this.ordinary.find(text).length > 0;
  }
}
