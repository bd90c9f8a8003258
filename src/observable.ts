/** A value that changes over time, and tells its listeners. The UI reads one with `useObservable`. */
export interface Readable<Value> {
  readonly value: Value;
  /** Calls `listener` after each change. Returns a function that ends this. */
  readonly subscribe: (listener: () => void) => () => void;
}

export class Observable<Value> implements Readable<Value> {
  private readonly listeners = new Set<() => void>();

  constructor(private current: Value) {}

  get value(): Value {
    return this.current;
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  set(value: Value): void {
    if (value === this.current) return;
    this.current = value;
    for (const listener of this.listeners) listener();
  }
}
