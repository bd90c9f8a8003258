import { once } from "node:events";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { explanationOf, reasonOf, TfwireError } from "../errors.js";
import type { Side } from "../protocol/slots.js";
import { count, formatDuration } from "../render/units.js";
import { debug } from "../system/debug.js";
import { isFile } from "../system/files.js";
import { within } from "../system/timers.js";
import type { Addon } from "./addon-api.js";
import type { EditableCall } from "./editable-call.js";

const DONE_TIMEOUT_MS = 30_000;
const HOOKS = ["request", "response", "done"] as const;
const EXAMPLE = "It needs a default export such as { request(call) {…}, response(call) {…}, done() {…} }.";

/** A module that `--addon` has loaded. No failure of its hooks gets past this. */
export class UserAddon {
  private failureCount = 0;
  private firstFailure = "";

  private constructor(
    private readonly name: string,
    private readonly hooks: Addon,
  ) {}

  static async load(file: string): Promise<UserAddon> {
    if (!isFile(file)) throw new TfwireError("there is no such file");
    const module: Addon & { default?: Addon } = await import(pathToFileURL(resolve(file)).href).catch(
      (cause: unknown) => {
        const hint =
          cause instanceof SyntaxError && !file.endsWith(".mjs")
            ? "Node reads a file as an ES module if its name ends in .mjs."
            : undefined;
        throw new TfwireError(`it cannot be loaded: ${reasonOf(cause)}`, hint, { cause });
      },
    );
    const hooks = module.default ?? module;
    const present = HOOKS.filter((name) => hooks[name] !== undefined);
    if (present.length === 0) throw new TfwireError("it has no hooks", EXAMPLE);
    const wrong = present.find((name) => typeof hooks[name] !== "function");
    if (wrong) throw new TfwireError(`its ${wrong} is not a function`, EXAMPLE);
    return new UserAddon(`--addon ${file}`, hooks);
  }

  get hasWorked(): boolean {
    return this.failureCount === 0;
  }

  /** A message for the user, if a hook has failed. */
  get summary(): string | undefined {
    if (this.hasWorked) return undefined;
    return `${this.name} failed ${count(this.failureCount, "time")}, and the command went on. First ${this.firstFailure}`;
  }

  /** A hook that never resolves must not keep core from stopping, so it is waited for only until the call is released. */
  async act(side: Side, call: EditableCall): Promise<void> {
    if (!this.hooks[side]) return;
    const { released } = call.held;
    const finished = this.guard(`the ${side} hook of ${call.method}`, () => this.hooks[side]?.(call));
    if (!released.aborted) await Promise.race([finished, once(released, "abort")]);
  }

  done(): Promise<void> {
    return this.guard("its done hook", async () => {
      const hasEnded = await within(
        DONE_TIMEOUT_MS,
        Promise.resolve(this.hooks.done?.()).then(() => true),
      );
      if (!hasEnded) throw new TfwireError(`it had not ended after ${formatDuration(DONE_TIMEOUT_MS)}`);
    });
  }

  private async guard(place: string, callHook: () => unknown): Promise<void> {
    try {
      await callHook();
    } catch (error) {
      debug(`${this.name} failed in ${place}`, error);
      this.failureCount++;
      this.firstFailure ||= `in ${place}: ${explanationOf(error)}`;
    }
  }
}
