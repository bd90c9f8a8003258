import { expect, test } from "vitest";
import { frame } from "../../src/protocol/framing.js";
import { ProxiedCall } from "../../src/proxy/call.js";

test("a refused request is reported once, even if the rest of it was on its way", () => {
  const messages = [];
  const emit = (event, _call, message) => event === "messageSent" && messages.push(message);
  const call = new ProxiedCall({ emit }, undefined, "/tfplugin6.Provider/PlanResourceChange", 0);
  const request = frame(Buffer.alloc(100));
  call.received("request", request.subarray(0, 50), 1);
  call.answered({ "grpc-status": "8" }, 2);
  call.received("request", request.subarray(50), 3);
  expect(messages).toMatchObject([{ side: "request", size: 100, data: undefined }]);
});
