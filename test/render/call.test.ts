import { expect, test } from "vitest";
import { methodAt } from "../../src/protocol/methods.js";
import { diagnosticLines, shortProvider, statusSpan } from "../../src/render/call.js";
import { plainText } from "../../src/render/styled.js";
import { valueFrom } from "../support/calls.js";

test.each([
  ["registry.terraform.io/hashicorp/random", "hashicorp/random"],
  ["hashicorp/random", "hashicorp/random"],
  ["example/random.v2", "example/random.v2"],
  ["provider.exe", "provider.exe"],
])("the provider %s is shown as %s", (address, short) => {
  expect(shortProvider(address)).toBe(short);
});

test.each([
  ["/tfplugin6.Provider/ReadResource", "OK", false, "OK"],
  ["/tfplugin6.Provider/ReadResource", "OK", true, "error"],
  ["/tfplugin6.Provider/ReadResource", "DROPPED", false, "DROPPED"],
  ["/plugin.GRPCStdio/StreamStdio", "DROPPED", false, "closed"],
])("%s with status %s and failed=%s reads %s", (path, status, failed, text) => {
  expect(statusSpan({ method: methodAt(path), status, failed }).text).toBe(text);
});

test("a diagnostic's detail is indented and wrapped under its summary", () => {
  const diagnostics = [{ severity: "WARNING", summary: "Old", detail: "Use the other one now.", attribute: ".name" }];
  expect(diagnosticLines({ response: [valueFrom({ diagnostics })] }, 22).map(plainText)).toEqual([
    "Warning: Old  at .name",
    "  Use the other one",
    "  now.",
  ]);
});
