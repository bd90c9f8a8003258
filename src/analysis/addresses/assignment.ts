/** Gives each of some calls one of its candidates, where no two calls can have the same one. */
import { append, only } from "../../collections.js";

export type Candidates<Call, Choice> = ReadonlyMap<Call, readonly Choice[]>;

/**
 * Removes the choices that another call must have, because it has no other. It goes on until that changes nothing more.
 * If the candidates contradict one another, a call can be left with none.
 */
export function withoutTaken<Call, Choice>(candidates: Candidates<Call, Choice>): Candidates<Call, Choice> {
  const remaining = new Map(candidates);
  const callsByChoice = new Map<Choice, Call[]>();
  for (const [call, choices] of candidates) for (const choice of choices) append(callsByChoice, choice, call);

  const settled = [...candidates].filter(([, choices]) => choices.length === 1).map(([call]) => call);
  // The loop also visits the calls that it adds.
  for (const call of settled) {
    const taken = only(remaining.get(call));
    if (taken === undefined) continue;
    for (const other of callsByChoice.get(taken) ?? []) {
      const choices = remaining.get(other) ?? [];
      if (other === call || !choices.includes(taken)) continue;
      remaining.set(other, choices.toSpliced(choices.indexOf(taken), 1));
      if (choices.length === 2) settled.push(other);
    }
  }
  return remaining;
}

/**
 * Finds a choice for as many calls as possible. In the order of the map, each call takes the first of its candidates
 * that is free. Only if none is, it has earlier calls change theirs.
 */
export function assign<Call, Choice>(candidates: Candidates<Call, Choice>): Map<Call, Choice> {
  const choiceOf = new Map<Call, Choice>();
  const holderOf = new Map<Choice, Call>();

  /** A breadth-first search for an augmenting path: a chain of calls that each take the choice of the next. */
  const place = (newCall: Call): void => {
    const wantedBy = new Map<Choice, Call>();
    const queue = [newCall];
    for (const call of queue) {
      for (const choice of candidates.get(call) ?? []) {
        if (wantedBy.has(choice)) continue;
        wantedBy.set(choice, call);
        const holder = holderOf.get(choice);
        if (holder === undefined) {
          shift(choice, wantedBy);
          return;
        }
        queue.push(holder);
      }
    }
  };
  const shift = (free: Choice, wantedBy: ReadonlyMap<Choice, Call>): void => {
    for (let choice: Choice | undefined = free; choice !== undefined; ) {
      const call = wantedBy.get(choice) as Call;
      const released = choiceOf.get(call);
      choiceOf.set(call, choice);
      holderOf.set(choice, call);
      choice = released;
    }
  };

  for (const call of candidates.keys()) place(call);
  return choiceOf;
}

/** Whether every call can have a choice of its own. */
export function isSolvable<Call, Choice>(candidates: Candidates<Call, Choice>): boolean {
  return assign(candidates).size === candidates.size;
}
