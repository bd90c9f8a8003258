/**
 * Sends providers from older SDKs through the interceptor. They refuse a request of over 4 MiB at its first bytes,
 * and core then stops sending it. Only the interceptor can read the rest, which shows what made it so large.
 *
 * The protocol does not state a provider's limit. terraform-plugin-go had raised it to 256 MiB by the time that
 * schemas gained `server_capabilities`, so a schema without that field marks a provider that may have the old one.
 */
import { attempt, TfwireError } from "../errors.js";
import { MESSAGES } from "../protocol/descriptors.generated.js";
import type { Method } from "../protocol/methods.js";
import { readFields } from "../protocol/protobuf.js";
import type { AddonFactory } from "./index.js";

function lacksCapabilities(method: Method, schema: Buffer): boolean {
  const capabilities = MESSAGES[method.response]?.find(({ name }) => name === "server_capabilities");
  const fields = attempt([TfwireError], () => readFields(schema));
  return fields?.every(({ id }) => id !== capabilities?.id) ?? false;
}

const keepOversizedRequests: AddonFactory = () => {
  const olderProviders = new Set<string>();
  return {
    messageSent: ({ launch, method }, { side, compressed, data }) => {
      if (method.kind !== "GetProviderSchema" || side !== "response" || compressed || !data) return;
      if (lacksCapabilities(method, data)) olderProviders.add(launch.provider);
    },
    needsInterceptor: (launch) => olderProviders.has(launch.provider),
  };
};

export default keepOversizedRequests;
