/**
 * A secret that the provider generated, such as a password, has no live value during replay. Core gets a stand-in for
 * it, and sends that back in later requests. So the stand-ins are put into the recorded calls before any matching.
 * Secrets that the configuration supplies stay masked, and take the live value.
 */

import { only } from "../collections.js";
import type { DecodedCall } from "../model/records.js";
import { expand } from "../secrets/encodings.js";
import type { StandIns } from "../secrets/stand-in-text.js";
import { fillTemplates } from "../secrets/stand-ins.js";
import { joinLiterals, masked, secretsIn, secretsOfValue } from "../values/template.js";
import { textOfBytes } from "../values/text.js";
import { leavesWhere, type Part, string, type Value } from "../values/value.js";

/**
 * Who supplies a secret. It is `unclear` if a provider first returned it within a longer string, in answer to a request
 * with secrets. It may then have been inside one of those, as in a JSON document, and core may send it by itself too.
 * A number is `unclear` as well, since core may turn its stand-in into a string.
 */
export type SecretOrigins = ReadonlyMap<number, "core" | "provider" | "unclear">;

function isOneSecret(template: readonly Part[] | undefined): boolean {
  const part = only(template);
  return typeof part === "object" && ("secret" in part || ("of" in part && isOneSecret(part.of)));
}

/** The secrets of the leaves that pass a test. */
function secretsWhere(messages: readonly Value[], test: (leaf: Value) => boolean): Set<number> {
  return new Set(messages.flatMap((message) => leavesWhere(message, test)).flatMap(({ leaf }) => secretsOfValue(leaf)));
}

/** `calls` are in the order in which they happened. */
export function originsOfSecrets(calls: readonly DecodedCall[]): SecretOrigins {
  const origins = new Map<number, "core" | "provider" | "unclear">();
  for (const { request, response } of calls) {
    const sent = request.flatMap(secretsOfValue);
    for (const id of sent) origins.set(id, origins.get(id) ?? "core");
    const returned = response.flatMap(secretsOfValue).filter((id) => !origins.has(id));
    if (returned.length === 0) continue;
    const wholeStrings = secretsWhere(response, (leaf) => leaf.kind === "string" && isOneSecret(leaf.template));
    const notStrings = secretsWhere(response, (leaf) => leaf.kind === "secret");
    for (const id of returned) {
      const hasOneStandIn = !notStrings.has(id) && (sent.length === 0 || wholeStrings.has(id));
      origins.set(id, hasOneStandIn ? "provider" : "unclear");
    }
  }
  return origins;
}

/** The value of a template that may have lost some or all of its secrets. */
function simplify(template: readonly Part[], { textOf: standIn }: StandIns): Value {
  if (secretsIn(template).length === 0) return string(textOfBytes(expand(template, standIn)));
  // Matching expects literals and masked parts to alternate, so neighbouring literals are joined.
  const asLiteral = (part: Part): Part => (secretsIn([part]).length > 0 ? part : textOfBytes(expand([part], standIn)));
  return masked(joinLiterals(template.map(asLiteral)));
}

/** The calls with a stand-in for each secret that a provider generated. */
export function withProviderStandIns(
  calls: readonly DecodedCall[],
  origins: SecretOrigins,
  standIns: StandIns,
): readonly DecodedCall[] {
  if (origins.size === 0) return calls;

  const fillPart = (part: Part): Part => {
    if (typeof part === "string" || "bytes" in part) return part;
    if ("encoding" in part) return { ...part, of: part.of.map(fillPart) };
    return origins.get(part.secret) === "provider" ? standIns.textOf(part.secret) : part;
  };
  const fillMessage = (message: Value): Value =>
    fillTemplates(message, (template) => simplify(template.map(fillPart), standIns));
  return calls.map((decoded) => ({
    ...decoded,
    request: decoded.request.map(fillMessage),
    response: decoded.response.map(fillMessage),
  }));
}
