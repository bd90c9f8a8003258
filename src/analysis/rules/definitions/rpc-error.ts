import type { Call, DecodedCall } from "../../../model/records.js";
import type { Method } from "../../../protocol/methods.js";
import { SIDES, valuesIn } from "../../../protocol/slots.js";
import { isUnanswered } from "../../../protocol/status.js";
import { formatNotation } from "../../../values/notation.js";
import { formatPath } from "../../../values/path.js";
import { childrenOf, list, number, object, string } from "../../../values/value.js";
import { possiblyFailedCalls } from "../launch-failures.js";
import { atCall, type DetailedProblem, defineRule } from "../rule.js";

/** Terraform carries on if a provider does not implement these. */
const OPTIONAL_METHODS: readonly Method["kind"][] = ["GetMetadata", "GetFunctions", "GetResourceIdentitySchemas"];

/** The largest schema response that Terraform accepts: `maxRecvSize` in `plugin6.GRPCProvider.GetProviderSchema`. */
const MAX_SCHEMA_BYTES = 64 * 1024 * 1024;

const MAX_LISTED_ATTRIBUTES = 3;

/** The statuses for which Terraform has a title other than the rule's. */
const TITLES: Readonly<Record<string, string>> = {
  UNIMPLEMENTED: "Unsupported plugin method",
  UNAVAILABLE: "Plugin did not respond",
};

const DETAILS = {
  status: "the gRPC status",
  size: "for a message that is too large: its size in bytes",
  heaviest: "for a message that is too large: the `path` and `size` of its largest attributes",
};

type RpcProblem = DetailedProblem<keyof typeof DETAILS>;

export const rpcError = defineRule({
  name: "rpc-error",
  revision: 1,
  severity: "error",
  title: "Plugin error",
  imitates: ["plugin6.grpcErr"],
  documentation: "A call failed with a gRPC error instead of a diagnostic, or a message was too large.",
  advice: "The call failed with a gRPC error, not with a diagnostic. The provider's log for this call may say why.",
  details: DETAILS,
  checks: {
    launch(launchCalls, report) {
      for (const { entry, call } of possiblyFailedCalls(launchCalls)) {
        if (isTooLarge(call)) report(describeSize(call, launchCalls.sources.decode(call.id)), atCall(entry));
        else if (hasErrorStatus(call)) report(describeStatus(call), atCall(entry));
      }
    },
  },
});

function isTooLarge({ status, statusMessage, responseBytes }: Call): boolean {
  if (status === "OK") return responseBytes > MAX_SCHEMA_BYTES;
  return status === "RESOURCE_EXHAUSTED" && /larger than max|too large/i.test(statusMessage);
}

function hasErrorStatus(call: Call): boolean {
  const { status, method } = call;
  if (status === "OK" || isUnanswered(status)) return false;
  const isOptional = method.kind === "unknown" || OPTIONAL_METHODS.includes(method.kind);
  return status !== "UNIMPLEMENTED" || !isOptional;
}

function describeStatus({ method, status, statusMessage }: Call): RpcProblem {
  const reason = statusMessage ? `: ${statusMessage}` : "";
  return {
    title: TITLES[status],
    message: `${method.name} failed with ${status}${reason}`,
    details: { status: string(status) },
  };
}

function describeSize(call: Call, decoded: DecodedCall): RpcProblem {
  const sizeBytes = Math.max(call.requestBytes, call.responseBytes);
  const reason = call.statusMessage || "Terraform accepts at most 64 MiB of schema";
  const largest = largestAttributes(decoded);
  const listed = largest.map(({ path, bytes }) => `${path} (${bytes} bytes)`).join(", ");
  const ending = listed ? ` The largest attributes: ${listed}.` : "";
  return {
    blame: "unknown",
    message: `A message of ${sizeBytes} bytes is too large: ${reason}.${ending}`,
    details: {
      status: string(call.status),
      size: number(sizeBytes),
      heaviest: list(largest.map(({ path, bytes }) => object({ path: string(path), size: number(bytes) }))),
    },
  };
}

/**
 * The largest top-level attributes in a call's values, by the size of their JSON. Paths start with the field's name.
 */
function largestAttributes(decoded: DecodedCall): { path: string; bytes: number }[] {
  const values = SIDES.flatMap((side) => decoded[side].flatMap((message) => valuesIn(decoded.context, side, message)));
  const attributes = values.flatMap(({ value, place }) =>
    childrenOf(value).map(([step, child]) => ({
      path: formatPath([...place.path, step]).slice(1),
      bytes: Buffer.byteLength(formatNotation(child)),
    })),
  );
  return attributes.sort((a, b) => b.bytes - a.bytes).slice(0, MAX_LISTED_ATTRIBUTES);
}
