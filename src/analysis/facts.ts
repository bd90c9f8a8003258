/** Summarises a call, so that the analysis can link and check calls without decoding them all again. */

import { hash } from "node:crypto";
import { unique } from "../collections.js";
import type { DecodedCall } from "../model/records.js";
import { hasError } from "../protocol/diagnostics.js";
import type { RawStateMessage } from "../protocol/messages.generated.js";
import { messagesOf, requestOf } from "../protocol/messages.js";
import { fingerprint, typedKey } from "../values/equality.js";
import { formatNotation } from "../values/notation.js";
import { formatPath, truncateAtSet } from "../values/path.js";
import { isNull, leavesWhere, object, textOf, unknownPaths, type Value } from "../values/value.js";
import { type Action, actionOf } from "./rules/action.js";
import { checkAnswer } from "./rules/answers.js";
import { callAsCoreReads } from "./rules/as-core-reads.js";

/**
 * What the analysis needs to know about a call. It is small enough to keep in memory for every call at once, because
 * each value is replaced by its fingerprint. The fingerprint of a null value is left out.
 */
export interface Facts {
  /** The state that the call was given. For an ephemeral resource, its private data. */
  readonly from?: string;
  /** The state that the call returned. For an ephemeral resource, its private data. */
  readonly to?: string;
  /** The configuration. For a function, an exact hash of its arguments. */
  readonly config?: string;
  /** The planned state that a plan returned or an apply was given. */
  readonly planned?: string;
  /** An exact hash of a plan's planned state and deferral, or of a function's result. */
  readonly answer?: string;
  /** The paths in a plan's configuration that are unknown. */
  readonly unknowns?: readonly string[];
  readonly action?: Action;
  /** The `id` attribute in raw state or in an applied object. */
  readonly id?: string;
  /** The resource type that a move starts from. */
  readonly sourceType?: string;
  /** Whether the answer holds an error diagnostic. */
  readonly failed?: true;
  /**
   * Whether `checkAnswer` finds anything. This depends on the rules, so stored facts are valid for one `RULES_VERSION`.
   */
  readonly suspect?: true;
  /** Whether tfwire changed or delayed the call. */
  readonly injected?: true;
}

export function factsOf(asSent: DecodedCall): Facts {
  // Core passes a value on to the next call as it has read it.
  const decoded = callAsCoreReads(asSent);
  return {
    config: fingerprintOf(requestOf(decoded).config),
    ...methodFacts(decoded),
    failed: hasError(decoded.response) || undefined,
    suspect: checkAnswer(decoded).length > 0 || undefined,
    injected: asSent.call.injections !== undefined || undefined,
  };
}

/** The facts that depend on the call's method. */
function methodFacts(decoded: DecodedCall): Facts {
  const { kind } = decoded.call.method;
  switch (kind) {
    case "UpgradeResourceState": {
      const { request, response } = messagesOf(decoded, kind);
      const stored = contentOf(request.raw_state);
      return { from: fingerprintOf(stored), to: fingerprintOf(response.upgraded_state), id: idOf(stored) };
    }
    case "MoveResourceState": {
      const { request, response } = messagesOf(decoded, kind);
      return {
        from: fingerprintOf(contentOf(request.source_state)),
        to: fingerprintOf(response.target_state),
        sourceType: request.source_type_name,
      };
    }
    case "ImportResourceState":
      return { to: fingerprintOf(messagesOf(decoded, kind).response.imported_resources[0]?.state) };
    case "ReadResource": {
      const { request, response } = messagesOf(decoded, kind);
      return { from: fingerprintOf(request.current_state), to: fingerprintOf(response.new_state) };
    }
    case "ReadDataSource":
      return { to: fingerprintOf(messagesOf(decoded, kind).response.state) };
    case "PlanResourceChange": {
      const { request, response } = messagesOf(decoded, kind);
      const unknowns = unique(unknownPaths(request.config).map((path) => formatPath(truncateAtSet(path))));
      return {
        from: fingerprintOf(request.prior_state),
        planned: fingerprintOf(response.planned_state),
        answer: exactHash(object({ planned: response.planned_state, deferred: response.fieldValue("deferred") })),
        unknowns: unknowns.length > 0 ? unknowns : undefined,
        action: actionOf(decoded),
      };
    }
    case "ApplyResourceChange": {
      const { request, response } = messagesOf(decoded, kind);
      return {
        from: fingerprintOf(request.prior_state),
        planned: fingerprintOf(request.planned_state),
        to: fingerprintOf(response.new_state),
        id: idOf(response.new_state),
        action: actionOf(decoded),
      };
    }
    case "OpenEphemeralResource":
      return { to: fingerprintOf(messagesOf(decoded, kind).response.private) };
    case "RenewEphemeralResource": {
      const { request, response } = messagesOf(decoded, kind);
      return { from: fingerprintOf(request.private), to: fingerprintOf(response.private) };
    }
    case "CloseEphemeralResource":
      return { from: fingerprintOf(messagesOf(decoded, kind).request.private) };
    case "CallFunction": {
      const { request, response } = messagesOf(decoded, kind);
      const allArguments = object({ arguments: request.fieldValue("arguments") });
      return { config: exactHash(allArguments), answer: exactHash(response.result) };
    }
    default:
      return {};
  }
}

function fingerprintOf(value: Value | undefined): string | undefined {
  return value && !isNull(value) ? fingerprint(value) : undefined;
}

/** Unlike a fingerprint, this tells apart values that differ in order, in type, or in null, unknown and empty members. */
function exactHash(value: Value): string {
  const refinements = leavesWhere(value, ({ kind }) => kind === "unknown").map(({ leaf }) => formatNotation(leaf));
  return hash("sha1", typedKey(value) + refinements.sort().join(), "base64").slice(0, 16);
}

/** Raw state is JSON, or a flat map if Terraform 0.11 or older wrote it. */
function contentOf(rawState: RawStateMessage): Value {
  return isNull(rawState.json) ? rawState.fieldValue("flatmap") : rawState.json;
}

function idOf(state: Value): string | undefined {
  return textOf(state, "id") || undefined;
}
