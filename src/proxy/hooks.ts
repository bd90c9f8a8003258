import { reasonOf } from "../errors.js";
import { debug } from "../system/debug.js";
import type { Addon, Events, HeldCall, LiveCall, LiveLaunch } from "./addon.js";
import type { Backlog } from "./backlog.js";

type Listeners = { readonly [Name in keyof Events]?: (...args: Parameters<Events[Name]>) => unknown };

/** Calls the hooks of one session's addons. No failure of an addon gets past it. */
export class Hooks {
  private readonly addons = new Map<string, Addon>();
  private readonly reportedAddons = new Set<string>();

  /** `warn` is told of the first failure of each addon. The debug log has all of them. */
  constructor(
    readonly backlog: Backlog,
    private readonly warn: (message: string) => void,
  ) {}

  /** Adds the addon that `create` returns. Addons are called in the order in which they were added. */
  add(name: string, create: () => Addon): void {
    this.guard(name, "its set-up", () => this.addons.set(name, create()));
  }

  emit<Name extends keyof Events>(event: Name, ...args: Parameters<Events[Name]>): void {
    // Traffic that waits in the backlog happened before this event, so addons must hear of it first.
    this.backlog.flush();
    for (const [name, addon] of this.addons) {
      const listeners: Listeners = addon;
      const listener = listeners[event];
      if (listener) this.guard(name, event, () => listener.apply(addon, args));
    }
  }

  /** Whether any addon may change calls. */
  get holdsCalls(): boolean {
    return [...this.addons.values()].some((addon) => addon.holdRequest !== undefined);
  }

  /** Gives a call to each addon in turn. */
  async hold(hook: "holdRequest" | "holdResponse", held: HeldCall): Promise<void> {
    for (const [name, addon] of this.addons) {
      try {
        await addon[hook]?.(held);
      } catch (error) {
        this.report(name, hook, error);
      }
    }
  }

  needsInterceptor(launch: LiveLaunch): boolean {
    if (this.holdsCalls) return true;
    this.backlog.flush();
    return [...this.addons].some(([name, addon]) =>
      this.guard(name, "needsInterceptor", () => addon.needsInterceptor?.(launch)),
    );
  }

  /** The answer of the first addon that has one. */
  answerCall(call: LiveCall): Buffer | undefined {
    for (const [name, addon] of this.addons) {
      const answer = this.guard(name, "answerCall", () => addon.answerCall?.(call));
      if (answer) return answer;
    }
    return undefined;
  }

  private guard<Result>(name: string, hook: string, callHook: () => Result): Result | undefined {
    try {
      const result = callHook();
      // An async hook fails by rejecting, which would end the process if nothing handled it.
      if (result instanceof Promise) result.catch((error: unknown) => this.report(name, hook, error));
      return result;
    } catch (error) {
      this.report(name, hook, error);
      return undefined;
    }
  }

  private report(name: string, hook: string, error: unknown): void {
    debug(`the addon ${name} failed in ${hook}`, error);
    if (this.reportedAddons.has(name)) return;
    this.reportedAddons.add(name);
    this.warn(`the addon ${name} failed in ${hook}, and the command goes on: ${reasonOf(error)}`);
  }
}
