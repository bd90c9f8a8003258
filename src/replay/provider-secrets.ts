/**
 * A secret that the provider generated, such as a password, has no live value during replay. Core gets a stand-in for
 * it, and sends that back in later requests. So the stand-ins are put into the recorded calls before any matching.
 * Secrets that the configuration supplies stay masked, and match whatever the live value is.
 */

import type { DecodedCall } from "../model/records.js";
import { expand } from "../secrets/encodings.js";
import { fillTemplates, standIn } from "../secrets/stand-ins.js";
import { joinLiterals, masked, secretsIn, secretsOfValue } from "../values/template.js";
import { textOfBytes } from "../values/text.js";
import { type Part, string, type Value } from "../values/value.js";

/** For each secret, who sent it first. `calls` are in the order in which they happened. */
function originsOfSecrets(calls: readonly DecodedCall[]): Map<number, "core" | "provider"> {
  const origins = new Map<number, "core" | "provider">();
  for (const { request, response } of calls) {
    for (const id of request.flatMap(secretsOfValue)) origins.set(id, origins.get(id) ?? "core");
    for (const id of response.flatMap(secretsOfValue)) origins.set(id, origins.get(id) ?? "provider");
  }
  return origins;
}

/** The value of a template that may have lost some or all of its secrets. */
function simplify(template: readonly Part[]): Value {
  if (secretsIn(template).length === 0) return string(textOfBytes(expand(template, standIn)));
  // Matching expects literals and masked parts to alternate, so neighbouring literals are joined.
  const asLiteral = (part: Part): Part => (secretsIn([part]).length > 0 ? part : textOfBytes(expand([part], standIn)));
  return masked(joinLiterals(template.map(asLiteral)));
}

/** The calls with a stand-in for each secret that first appears in a response. */
export function withProviderStandIns(calls: readonly DecodedCall[]): readonly DecodedCall[] {
  const origins = originsOfSecrets(calls);
  if (origins.size === 0) return calls;

  const fillPart = (part: Part): Part => {
    if (typeof part === "string" || "bytes" in part) return part;
    if ("encoding" in part) return { ...part, of: part.of.map(fillPart) };
    return origins.get(part.secret) === "provider" ? standIn(part.secret) : part;
  };
  const fillMessage = (message: Value): Value => fillTemplates(message, (template) => simplify(template.map(fillPart)));
  return calls.map((decoded) => ({
    ...decoded,
    request: decoded.request.map(fillMessage),
    response: decoded.response.map(fillMessage),
  }));
}
