import { expect, test } from "vitest";
import keepOversizedRequests from "../../src/addons/keep-oversized-requests.js";
import { encodeMessage } from "../../src/protocol/encode.js";
import { contextOf, valueFrom } from "../support/calls.js";

test.each([
  [{ resource_schemas: {} }, true],
  [{ server_capabilities: { plan_destroy: true } }, false],
])("after the schema %j, later launches of that provider need the interceptor: %s", (schema, expected) => {
  const addon = keepOversizedRequests();
  const context = contextOf("GetProviderSchema");
  const launch = { provider: "a/b" };
  expect(addon.needsInterceptor(launch)).toBe(false);
  const data = Buffer.from(encodeMessage(context, "response", valueFrom(schema)));
  addon.messageSent({ launch, method: context.method }, { side: "response", compressed: false, data });
  expect([addon.needsInterceptor(launch), addon.needsInterceptor({ provider: "a/c" })]).toEqual([expected, false]);
});
