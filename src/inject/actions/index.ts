import type { ActionDefinition } from "./action.js";
import { crash } from "./crash.js";
import { delay } from "./delay.js";
import { error } from "./error.js";
import { set } from "./set.js";
import { vanish } from "./vanish.js";

/** Every action of `--inject`, by name. The parser and the docs read this table. */
export const ACTIONS: ReadonlyMap<string, ActionDefinition> = new Map(
  Object.entries({ error, delay, crash, vanish, set }),
);
