/** Reads `--inject`, `--addon` and `--break`, gives them each call in turn, and reports on them at the end. */
import type { AddonFactory } from "../addons/index.js";
import { TfwireError } from "../errors.js";
import type { Side } from "../protocol/slots.js";
import { Breakpoints } from "./breakpoints.js";
import type { EditableCall } from "./editable-call.js";
import { LiveFilter } from "./live-filter.js";
import { parseRule, Rule } from "./rule.js";
import { sessionAddon } from "./session-addon.js";
import { StrayErrors } from "./stray-errors.js";
import { UserAddon } from "./user-addon.js";

export interface InjectorOptions {
  /** The texts of `--inject`. */
  readonly rules: readonly string[];
  /** The files of `--addon`. */
  readonly addons: readonly string[];
  /** The filters of `--break`. */
  readonly breaks: readonly string[];
  /** Whether to refuse what would make the state differ from reality. */
  readonly protectsState: boolean;
}

export interface InjectorReport {
  readonly messages: readonly string[];
  /** False if a rule matched nothing or could not be carried out, or if an addon failed. */
  readonly hasWorked: boolean;
}

/** Runs `read`, and has any refusal name the option that it is about. */
async function readOption<Result>(option: string, read: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await read();
  } catch (cause) {
    if (!(cause instanceof TfwireError)) throw cause;
    throw new TfwireError(`${option}: ${cause.message}`, cause.hint, { cause });
  }
}

export class Injector {
  readonly breakpoints = new Breakpoints();
  readonly strayErrors = new StrayErrors();
  private readonly rules: Rule[] = [];
  private readonly userAddons: UserAddon[] = [];
  private readonly breaks: Rule[] = [];

  private constructor(private readonly protectsState: boolean) {}

  /** Checks all options and loads the addons, so that a mistake is found before the command starts. */
  static async load({ rules, addons, breaks, protectsState }: InjectorOptions): Promise<Injector> {
    const injector = new Injector(protectsState);
    for (const [index, text] of rules.entries()) {
      // The text is not repeated, since its value may be a secret.
      const rule = await readOption(rules.length > 1 ? `--inject number ${index + 1}` : "--inject", () =>
        parseRule(text),
      );
      if (protectsState) await readOption(rule.name, () => rule.requireSafe());
      injector.rules.push(rule);
    }
    for (const file of addons)
      injector.userAddons.push(await readOption(`--addon ${file}`, () => UserAddon.load(file)));
    for (const text of breaks) {
      const name = `--break '${text}'`;
      injector.breaks.push(
        await readOption(name, () => new Rule(name, new LiveFilter(text), { label: "a breakpoint" })),
      );
    }
    return injector;
  }

  get hasUserAddons(): boolean {
    return this.userAddons.length > 0;
  }

  /** Makes the proxy's addon for one session. Rules go on counting from one session to the next. */
  readonly addon: AddonFactory = () => sessionAddon((side, call) => this.change(side, call), this.protectsState);

  /** Call this once, when the command has ended. */
  async finish(): Promise<InjectorReport> {
    for (const addon of this.userAddons) await addon.done();
    const all = [...this.rules, ...this.userAddons, this.strayErrors];
    const unusedBreaks = this.breaks.filter(({ hasMatched }) => !hasMatched);
    return {
      messages: [...all, ...unusedBreaks].flatMap(({ summary }) => summary ?? []),
      hasWorked: all.every(({ hasWorked }) => hasWorked),
    };
  }

  /** Rules come first, then addons, and last the user at a breakpoint. Once one has failed the call, no other gets it. */
  private async change(side: Side, call: EditableCall): Promise<void> {
    const isOver = (): boolean => call.hasCrashed || (side === "request" && call.held.answer !== undefined);
    if (side === "request") for (const rule of [...this.rules, ...this.breaks]) rule.consider(call);
    for (const each of [...this.rules, ...this.userAddons]) {
      if (!isOver()) await each.act(side, call);
    }
    if (!isOver()) await this.stopAtBreakpoint(side, call);
  }

  private async stopAtBreakpoint(side: Side, call: EditableCall): Promise<void> {
    if (side === "response") await this.breakpoints.stopIfAwaited(call);
    else if (this.breaks.some((rule) => rule.matches(call))) await this.breakpoints.stop(call, side);
  }
}
