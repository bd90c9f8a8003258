import { hash } from "node:crypto";
import type { DecodedCall } from "../model/records.js";
import { hasError } from "../protocol/diagnostics.js";
import { exactKey, fingerprint } from "../values/equality.js";
import { addressable, formatPath } from "../values/path.js";
import { get, isNull, itemsOf, object, textOf, unknownPaths, type Value } from "../values/value.js";
import { type Action, actionOf } from "./rules/action.js";
import { checkAnswer } from "./rules/answers.js";

/**
 * What linking needs to know of a call, small enough to hold for every call at once. Values stand as
 * fingerprints, and a null one is absent.
 */
export interface Facts {
  /** The object that the call starts from. */
  readonly from?: string;
  /** The object that it leaves. */
  readonly to?: string;
  readonly config?: string;
  readonly planned?: string;
  /** A hash of the exact answer of a plan or function. */
  readonly answer?: string;
  /** The paths in the configuration that are unknown. */
  readonly unknowns?: readonly string[];
  readonly action?: Action;
  /** The `id` in raw state or in an applied object. */
  readonly id?: string;
  /** The type that a move starts from. */
  readonly sourceType?: string;
  /** Whether the answer holds an error diagnostic. */
  readonly failed?: true;
  /** Whether `checkAnswer` has anything to say. */
  readonly suspect?: true;
}

const print = (value: Value | undefined): string | undefined =>
  value && !isNull(value) ? fingerprint(value) : undefined;
const exact = (value: Value): string => hash("sha1", exactKey(value), "base64").slice(0, 16);
const rawState = (raw: Value): Value => (isNull(get(raw, "json")) ? get(raw, "flatmap") : get(raw, "json"));

type Reader = (request: Value | undefined, response: Value | undefined, decoded: DecodedCall) => Facts;

const byPrivate: Reader = (request) => ({ from: print(get(request, "private")) });

const READERS: Readonly<Record<string, Reader>> = {
  UpgradeResourceState: (request, response) => {
    const raw = rawState(get(request, "raw_state"));
    return { from: print(raw), to: print(get(response, "upgraded_state")), id: textOf(raw, "id") || undefined };
  },
  MoveResourceState: (request, response) => ({
    from: print(rawState(get(request, "source_state"))),
    to: print(get(response, "target_state")),
    sourceType: textOf(request, "source_type_name"),
  }),
  ImportResourceState: (_, response) => ({ to: print(get(itemsOf(get(response, "imported_resources"))[0], "state")) }),
  ReadResource: (request, response) => ({
    from: print(get(request, "current_state")),
    to: print(get(response, "new_state")),
  }),
  ReadDataSource: (_, response) => ({ to: print(get(response, "state")) }),
  PlanResourceChange: (request, response, decoded) => {
    const unknowns = [...new Set(unknownPaths(get(request, "config")).map((path) => formatPath(addressable(path))))];
    return {
      from: print(get(request, "prior_state")),
      planned: print(get(response, "planned_state")),
      answer: exact(get(response, "planned_state")),
      unknowns: unknowns.length > 0 ? unknowns : undefined,
      action: actionOf(decoded),
    };
  },
  ApplyResourceChange: (request, response, decoded) => ({
    from: print(get(request, "prior_state")),
    planned: print(get(request, "planned_state")),
    to: print(get(response, "new_state")),
    id: textOf(response, "new_state", "id") || undefined,
    action: actionOf(decoded),
  }),
  OpenEphemeralResource: (_, response) => ({ to: print(get(response, "private")) }),
  RenewEphemeralResource: (request, response, decoded) => ({
    ...byPrivate(request, response, decoded),
    to: print(get(response, "private")),
  }),
  CloseEphemeralResource: byPrivate,
  CallFunction: (request, response) => ({
    config: exact(object({ arguments: get(request, "arguments") })),
    answer: exact(get(response, "result")),
  }),
};

export function factsOf(decoded: DecodedCall): Facts {
  const [request, response] = [decoded.request[0], decoded.response[0]];
  return {
    config: print(get(request, "config")),
    ...READERS[decoded.call.method.name]?.(request, response, decoded),
    failed: hasError(decoded.response) || undefined,
    suspect: checkAnswer(decoded).length > 0 || undefined,
  };
}
