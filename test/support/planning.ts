/** Scripted commands with addresses, a configuration and core's log, for the tests of causes. */

import { analyse } from "../../src/analysis/analyse.js";
import { NO_SUBJECT } from "../../src/model/subject.js";
import { apply, jsonOf, plan, read, sourcesOf, upgrade } from "./analysis.js";
import { UNKNOWN } from "./scripted.js";

/** The same calls, about one address. */
export const of = (address: string, ...calls) =>
  calls.flat().map((decoded) => ({ ...decoded, call: { ...decoded.call, known: { ...NO_SUBJECT, address } } }));

/** The create of an object. What the configuration does not set was unknown in its plan. */
export function created(config, stored = { id: "thing-1", ...config }) {
  const computed = Object.fromEntries(Object.keys(stored).map((name) => [name, UNKNOWN]));
  return apply({ config, planned: { ...computed, ...config }, applied: stored, legacy_type_system: true });
}

/** The refresh and plan of an object. By default the read returns it as stored, and the plan follows the configuration. */
export function planned({ stored, returned = stored, config, result = { id: returned?.id, ...config }, ...rest }) {
  return [
    upgrade({ stored, upgraded: stored }),
    read({ sent: stored, returned }),
    plan({ prior: returned, config, planned: result, ...rest }),
  ];
}

/**
 * The findings of the last session, without those that core tolerates. `blocks` has, for each address, the members of
 * its block and `inputs`: what each argument is made from. `actions` are those in core's log of the last session.
 */
export function explained(sessions, { blocks = {}, actions = undefined } = {}) {
  const sourceOf = (name: string) => {
    if (name.endsWith("()")) return { origin: name, path: [], isVolatile: true };
    return { origin: name.slice(0, name.lastIndexOf(".")), path: name.split(".").slice(-1) };
  };
  const configuration = {
    isComplete: false,
    blocks: Object.entries(blocks).map(([address, block], line) => ({
      ...{ address, source: { file: "main.tf", line }, references: [], lifecycle: {}, isRepeated: false, literals: [] },
      ...block,
    })),
    marks: {
      isComplete: true,
      blocks: Object.entries(blocks).map(([address, { inputs = {} }]) => ({
        ...(address.includes(".") ? { subject: "resource", address } : { subject: "provider", name: address }),
        places: Object.entries(inputs).map(([name, from]) => ({ path: [name], sources: [sourceOf(from)] })),
      })),
    },
  };
  const changes = Object.entries(actions ?? {}).map(([address, action]) => ({
    kind: "change",
    address,
    action,
    at: 0,
  }));
  const log = { until: 100, facts: [{ kind: "walk", walk: "plan", at: 0 }, ...changes] };
  const { findings } = analyse({
    ...sourcesOf(...sessions),
    configuration: () => configuration,
    coreLog: (session) => (actions && session === sessions.length ? log : undefined),
  });
  return findings.filter(({ session, severity }) => session === sessions.length && severity !== "tolerated");
}

export const explainedJson = (sessions, evidence?) => jsonOf(explained(sessions, evidence));
