/**
 * Measures how the work of a regular expression grows with its input, without a clock. It runs the pattern on a small
 * backtracking matcher that tries things in the same order as JavaScript's, and counts the steps.
 */
import { type AST, parseRegExpLiteral, visitRegExpAST } from "@eslint-community/regexpp";

/** Matches from an offset, and returns where the whole match ends, or -1. */
type Matcher = (at: number) => number;

/** Far more than any linear pattern needs for the inputs below. */
const STEP_BUDGET = 2_000_000;
class OverBudget extends Error {}

const CHARACTER_TYPES = ["Character", "CharacterSet", "CharacterClass", "ExpressionCharacterClass"];
const isCharacter = (node: AST.Node) => CHARACTER_TYPES.includes(node.type);

/** Whether a node that matches one character accepts a given one. The real engine decides that. */
function characterTest(node: AST.Node, flags: string) {
  const source = node.type === "Character" ? `\\u${node.value.toString(16).padStart(4, "0")}` : node.raw;
  const pattern = new RegExp(`^${source}$`, flags.replace(/[^isuv]/g, ""));
  const answers: boolean[] = [];
  return (code: number) => {
    answers[code] ??= pattern.test(String.fromCharCode(code));
    return answers[code];
  };
}

export class CountingMatcher {
  private text = "";
  private steps = 0;
  private readonly captures = new Map<AST.Node, string>();
  private readonly matchAt: Matcher;

  constructor(private readonly pattern: RegExp) {
    this.matchAt = this.compile(parseRegExpLiteral(pattern).pattern, (at) => at, 1);
  }

  /** Finds every match, as `replace` and `split` would. The steps are infinite if they pass the budget. */
  run(text: string): { steps: number; matches: string[] } {
    this.text = text;
    this.steps = 0;
    const matches: string[] = [];
    try {
      for (let start = 0; start <= text.length; ) {
        const end = this.matchAt(start);
        if (end >= 0) matches.push(text.slice(start, end));
        else if (this.pattern.sticky) break;
        start = Math.max(end, start + 1);
      }
    } catch (error) {
      if (!(error instanceof OverBudget)) throw error;
      this.steps = Number.POSITIVE_INFINITY;
    }
    return { steps: this.steps, matches };
  }

  private count(steps = 1) {
    this.steps += steps;
    if (this.steps > STEP_BUDGET) throw new OverBudget();
  }

  /** `next` matches the rest of the pattern. `direction` is -1 inside a lookbehind. */
  private compile(node: AST.Node, next: Matcher, direction: number): Matcher {
    if (isCharacter(node)) {
      const accepts = this.compileCharacter(node, direction);
      return (at) => (accepts(at) ? next(at + direction) : -1);
    }
    switch (node.type) {
      case "Pattern":
      case "Group":
        return this.compileAlternatives(node.alternatives, next, direction);
      case "CapturingGroup":
        return this.compileCapture(node, next, direction);
      case "Quantifier":
        return this.compileQuantifier(node, next, direction);
      case "Assertion": {
        const holds = this.compileAssertion(node);
        return (at) => {
          this.count();
          return holds(at) ? next(at) : -1;
        };
      }
      case "Backreference":
        return (at) => {
          const captured = this.captures.get(node.resolved) ?? "";
          const isRepeated = this.text.startsWith(captured, at);
          this.count(isRepeated ? captured.length : 1);
          return isRepeated ? next(at + captured.length) : -1;
        };
      default:
        throw new Error(`the counting matcher does not support ${node.raw}`);
    }
  }

  private compileCharacter(node: AST.Node, direction: number) {
    const accepts = characterTest(node, this.pattern.flags);
    return (at: number) => {
      this.count();
      const index = direction > 0 ? at : at - 1;
      return index >= 0 && index < this.text.length && accepts(this.text.charCodeAt(index));
    };
  }

  private compileAlternatives(alternatives: AST.Alternative[], next: Matcher, direction: number): Matcher {
    const matchers = alternatives.map(({ elements }) => {
      const lastFirst = direction > 0 ? elements.toReversed() : elements;
      return lastFirst.reduce((rest, element) => this.compile(element, rest, direction), next);
    });
    return (at) => {
      for (const matcher of matchers) {
        const end = matcher(at);
        if (end >= 0) return end;
      }
      return -1;
    };
  }

  private compileCapture(group: AST.CapturingGroup, next: Matcher, direction: number): Matcher {
    if (group.references.length === 0) return this.compileAlternatives(group.alternatives, next, direction);
    let start = 0;
    const saveCapture: Matcher = (end) => {
      this.captures.set(group, this.text.slice(start, end));
      return next(end);
    };
    const body = this.compileAlternatives(group.alternatives, saveCapture, direction);
    return (at) => {
      start = at;
      return body(at);
    };
  }

  private compileQuantifier(node: AST.Quantifier, next: Matcher, direction: number): Matcher {
    const { element, min, max, greedy } = node;
    if (greedy && isCharacter(element)) {
      // The usual case is a loop rather than recursion, which is quicker and needs no stack.
      const accepts = this.compileCharacter(element, direction);
      return (at) => {
        let length = 0;
        while (length < max && accepts(at + length * direction)) length++;
        for (; length >= min; length--) {
          this.count();
          const end = next(at + length * direction);
          if (end >= 0) return end;
        }
        return -1;
      };
    }

    let current = { round: 0, start: 0 };
    const afterRound: Matcher = (at) => {
      const finished = current;
      const isEmptyRound = at === finished.start && finished.round >= min;
      const end = isEmptyRound ? -1 : repeat(at, finished.round + 1);
      current = finished;
      return end;
    };
    const body = this.compile(element, afterRound, direction);
    const repeat = (at: number, round: number): number => {
      this.count();
      const mayStop = round >= min;
      let end = mayStop && !greedy ? next(at) : -1;
      if (end < 0 && round < max) {
        const outer = current;
        current = { round, start: at };
        end = body(at);
        current = outer;
      }
      return end < 0 && mayStop && greedy ? next(at) : end;
    };
    return (at) => repeat(at, 0);
  }

  private compileAssertion(node: AST.Assertion): (at: number) => boolean {
    const isWord = (at: number) => /\w/.test(this.text.charAt(at));
    const isLineBreak = (at: number) => this.pattern.multiline && /[\n\r\u2028\u2029]/.test(this.text.charAt(at));
    switch (node.kind) {
      case "start":
        return (at) => at === 0 || isLineBreak(at - 1);
      case "end":
        return (at) => at === this.text.length || isLineBreak(at);
      case "word":
        return (at) => (isWord(at - 1) !== isWord(at)) !== node.negate;
      default: {
        const look = this.compileAlternatives(node.alternatives, (at) => at, node.kind === "lookahead" ? 1 : -1);
        return (at) => look(at) >= 0 !== node.negate;
      }
    }
  }
}

/** An input of any length: `prefix`, then `pump` many times over, then `suffix`. */
export interface PumpedInput {
  prefix: string;
  pump: string;
  suffix: string;
}

/** A loop with a lower maximum than this costs no more than a constant. */
const LONG_LOOP = 100;
const RANDOM_INPUTS_PER_LOOP = 12;
const MAX_PAIRED_CHARACTERS = 6;

/** Inputs that reach each long loop of a pattern, go round it many times, and then may fail to match. */
export function pumpedInputs(pattern: RegExp): PumpedInput[] {
  const root = parseRegExpLiteral(pattern).pattern;
  const loops: AST.Quantifier[] = [];
  const ownCharacters: string[] = [];
  visitRegExpAST(root, {
    onQuantifierEnter: (node) => {
      if (node.max >= LONG_LOOP) loops.push(node);
    },
    onCharacterEnter: ({ value }) => ownCharacters.push(String.fromCharCode(value)),
  });
  // The pattern's own characters are the ones that two of its parts are most likely to compete for.
  const alphabet = [...new Set([...ownCharacters, ..."a0 \n-\0é"])];

  let seed = 1;
  const pick = <T>(items: T[]): T => {
    seed = (seed * 48_271) % 2_147_483_647;
    return items[seed % items.length];
  };

  const accepted = new Map<AST.Node, string[]>();
  const acceptedBy = (node: AST.Node) => {
    if (!accepted.has(node)) {
      const accepts = characterTest(node, pattern.flags);
      const characters = alphabet.filter((character) => accepts(character.charCodeAt(0)));
      accepted.set(node, characters);
    }
    return accepted.get(node);
  };
  /** Random text that a node matches, if its assertions are ignored. */
  const sample = (node: AST.Node): string => {
    if (isCharacter(node)) return pick(acceptedBy(node)) ?? "";
    if (node.type === "Assertion" || node.type === "Backreference") return "";
    if (node.type !== "Quantifier") return pick(node.alternatives).elements.map(sample).join("");
    const rounds = Math.min(node.max, node.min + pick([0, 1]));
    return Array.from({ length: rounds }, () => sample(node.element)).join("");
  };
  const siblingsOf = (node: AST.Node) => (node.parent.type === "Alternative" ? node.parent.elements : [node]);
  /** Random text that takes a match from the start of the pattern to a node. */
  const textBefore = (node: AST.Node): string => {
    if (!node.parent) return "";
    const earlier = siblingsOf(node).filter(({ start }) => start < node.start);
    return textBefore(node.parent) + earlier.map(sample).join("");
  };

  const inputs: PumpedInput[] = [];
  for (const loop of loops) {
    const add = (prefix: string, pump: string) => {
      if (pump === "") return;
      for (const suffix of ["\0", "\n!", pick(alphabet)]) inputs.push({ prefix, pump, suffix });
    };
    const later = siblingsOf(loop).filter(({ start }) => start > loop.start);
    for (let count = 0; count < RANDOM_INPUTS_PER_LOOP; count++) {
      const prefix = textBefore(loop);
      const round = sample(loop.element);
      add(prefix, round);
      // These make the match start again inside the text that the loop has already passed over.
      add("", prefix + round);
      add(prefix, round + prefix);
      add("", pick(alphabet) + prefix);
      // This gives the loop many places at which the next part of the pattern can take over.
      const following = later.slice(0, pick([1, 2, 4, 32]));
      add(prefix, round + following.map(sample).join(""));
    }
    for (const character of alphabet) add(textBefore(loop), character);
    // Quotes, escapes and brackets tend to go wrong in pairs, as in `\"`.
    const punctuation = alphabet.filter((character) => /[^\w\0é]/.test(character)).slice(0, MAX_PAIRED_CHARACTERS);
    const prefix = textBefore(loop);
    for (const first of punctuation) {
      for (const second of punctuation) add(prefix, first + second);
    }
  }
  return [...new Map(inputs.map((input) => [JSON.stringify(input), input])).values()];
}

/** Doubling the input doubles linear work and quadruples quadratic work. The limit lies between the two. */
const MAX_GROWTH = 3;
const MIN_PUMPED_LENGTH = 64;
const MIN_PUMPS = 12;

/** An input on which the pattern's work grows faster than the input's length, if one is found. */
export function findSlowInput(pattern: RegExp): PumpedInput | undefined {
  const matcher = new CountingMatcher(pattern);
  return pumpedInputs(pattern).find(({ prefix, pump, suffix }) => {
    const stepsFor = (pumps: number) => matcher.run(prefix + pump.repeat(pumps) + suffix).steps;
    const growsFastFrom = (pumps: number) => {
      const longer = stepsFor(2 * pumps);
      return longer > STEP_BUDGET || longer > MAX_GROWTH * stepsFor(pumps);
    };
    const pumps = Math.max(MIN_PUMPS, Math.ceil(MIN_PUMPED_LENGTH / pump.length));
    // A short loop also looks quadratic until the input is longer than its maximum, so a longer input must agree.
    return growsFastFrom(pumps) && growsFastFrom(4 * pumps);
  });
}
