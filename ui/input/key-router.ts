import { Observable } from "../../src/observable.js";
import { type Action, BINDINGS, type Binding, CONTEXTS, type KeyContext } from "../keys.js";
import type { KeyPress } from "./key-presses.js";

const MOST_SPECIFIC_FIRST = Object.keys(CONTEXTS).flatMap((name) => BINDINGS.filter(({ context }) => context === name));

/** The actions that a component handles in one context. */
export interface KeyHandler {
  readonly context: KeyContext;
  readonly actions: readonly string[];
  handle(action: Action, press: KeyPress): void;
}

/** Gives each key to the component that has asked for its action. The most specific context wins. */
export class KeyRouter {
  /** The bindings that do something now, most specific first. */
  readonly active = new Observable<readonly Binding[]>([]);
  /** The action of the last key, if it had one. Some actions differ on a second press. */
  previousAction: Action | undefined;
  private readonly handlers = new Set<KeyHandler>();

  /** Returns a function that removes the handler. */
  add(handler: KeyHandler): () => void {
    this.handlers.add(handler);
    this.updateActive();
    return () => {
      this.handlers.delete(handler);
      this.updateActive();
    };
  }

  press(press: KeyPress): void {
    const binding = this.active.value.find(({ keys }) => keys.includes(press.name));
    if (binding) this.handlerOf(binding)?.handle(binding.action, press);
    this.previousAction = binding?.action;
  }

  private handlerOf({ context, action }: Binding): KeyHandler | undefined {
    return [...this.handlers].find((handler) => handler.context === context && handler.actions.includes(action));
  }

  private updateActive(): void {
    this.active.set(MOST_SPECIFIC_FIRST.filter((binding) => this.handlerOf(binding)));
  }
}
