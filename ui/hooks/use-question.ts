import { useCallback, useRef, useState } from "react";
import { explanationOf } from "../../src/errors.js";
import type { Completion } from "../input/complete-filter.js";
import type { KeyPress } from "../input/key-presses.js";
import { type EditedLine, editLine, lineOf, textOf } from "../input/line-editor.js";
import { editActionOf } from "../keys.js";

/** A line of text that the user is asked for. */
export interface Question {
  readonly label: string;
  readonly initial?: string;
  /** Shown above the line while there is nothing else to say. */
  readonly help?: string;
  /** Whether the text is shown as asterisks. */
  readonly isHidden?: boolean;
  /** Whether earlier answers to questions with this label can be called up. */
  readonly hasHistory?: boolean;
  /** If it throws, the question stays open, and shows the error. */
  accept(text: string): void;
  /** Called when the user leaves with Escape. */
  clear?(): void;
  complete?(beforeCursor: string): Completion;
}

/** A question, with what has been typed so far. */
export interface Typing {
  readonly question: Question;
  readonly line: EditedLine;
  readonly error?: string;
  /** What could stand before the cursor. `chosen` is set while Tab goes through the candidates. */
  readonly completion?: Completion & { readonly chosen?: number };
  /** How far back in the history the line is from, and what the user had typed before going there. */
  readonly recalled?: { readonly age: number; readonly draft: string };
}

function withLine(question: Question, line: EditedLine): Typing {
  return { question, line, completion: question.complete?.(line.before) };
}

function withNextCandidate(typing: Typing): Typing {
  const { question, line, completion } = typing;
  if (!completion?.candidates.length) return typing;
  const { length, candidates } = completion;
  const chosen = ((completion.chosen ?? -1) + 1) % candidates.length;
  const candidate = candidates[chosen] ?? "";
  const completed = { ...line, before: line.before.slice(0, line.before.length - length) + candidate };
  // After the only candidate, the next Tab completes what follows it, such as the value of a field.
  if (candidates.length === 1) return withLine(question, completed);
  return { question, line: completed, completion: { length: candidate.length, candidates, chosen } };
}

/** `history` has the newest answer last. */
function withRecalled(typing: Typing, history: readonly string[], steps: 1 | -1): Typing {
  const { age, draft } = typing.recalled ?? { age: 0, draft: textOf(typing.line) };
  const text = age + steps === 0 ? draft : history[history.length - age - steps];
  if (text === undefined) return typing;
  return { ...withLine(typing.question, lineOf(text)), recalled: { age: age + steps, draft } };
}

export interface QuestionControls {
  readonly typing: Typing | undefined;
  ask(question: Question): void;
  /** Closes the question if it has this label. */
  withdraw(label: string): void;
  /** Takes each key while `typing` is set. */
  press(press: KeyPress): void;
}

export function useQuestion(): QuestionControls {
  const [typing, setTyping] = useState<Typing>();
  const histories = useRef(new Map<string, readonly string[]>());
  const ask = useCallback((question: Question) => setTyping(withLine(question, lineOf(question.initial ?? ""))), []);
  const withdraw = useCallback(
    (label: string) => setTyping((current) => (current?.question.label === label ? undefined : current)),
    [],
  );

  const accept = (current: Typing, history: readonly string[]): Typing | undefined => {
    const { question } = current;
    const text = textOf(current.line);
    try {
      question.accept(text);
    } catch (error) {
      return { ...current, error: explanationOf(error) };
    }
    const isKept = question.hasHistory && text.trim() !== "";
    if (isKept) histories.current.set(question.label, [...history.filter((each) => each !== text), text]);
    return undefined;
  };

  const next = (current: Typing, key: KeyPress): Typing | undefined => {
    const history = histories.current.get(current.question.label) ?? [];
    switch (editActionOf(key.name)) {
      case "accept":
        return accept(current, history);
      case "clear":
        current.question.clear?.();
        return undefined;
      case "cancel":
        return undefined;
      case "complete":
        return withNextCandidate(current);
      case "older":
        return withRecalled(current, history, 1);
      case "newer":
        return withRecalled(current, history, -1);
      default:
        return withLine(current.question, editLine(current.line, key));
    }
  };

  return { typing, ask, withdraw, press: (key) => setTyping(typing && next(typing, key)) };
}
