import { expect, test } from "vitest";
import { diagnosticsIn, errorResponse, hasError } from "../../src/protocol/diagnostics.js";
import { findMethod } from "../../src/protocol/methods.js";
import { plainOf, valueFrom } from "../support/calls.js";

test.each([
  ["ReadResource", "diagnostics"],
  ["ListResource", "diagnostic"],
  ["InvokeAction", "completed"],
])("%s carries its errors in %s", (name, field) => {
  const response = errorResponse(findMethod(name, 6), "Oops", "Why");
  expect(Object.keys(plainOf(response))).toEqual([field]);
  expect(diagnosticsIn(response)).toEqual([{ isError: true, summary: "Oops", detail: "Why", path: "" }]);
});

test("a function's error is a diagnostic, whose path is the argument at fault", () => {
  expect(diagnosticsIn(errorResponse(findMethod("CallFunction", 6), "Oops", "Why"))).toMatchObject([
    { summary: "Oops: Why", path: "" },
  ]);
  expect(diagnosticsIn(valueFrom({ error: { text: "no", function_argument: 0 } }))).toMatchObject([{ path: "[0]" }]);
});

test("a response with no field for diagnostics cannot carry an error", () => {
  expect(errorResponse(findMethod("Shutdown", 6), "Oops", "Why")).toBeUndefined();
});

test("every severity but WARNING is an error", () => {
  const isError = (severity) => hasError([valueFrom({ diagnostics: [{ severity }] })]);
  expect(["WARNING", "ERROR", undefined].map(isError)).toEqual([false, true, true]);
});
