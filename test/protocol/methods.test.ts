import { expect, test } from "vitest";
import { RPCS } from "../../src/protocol/descriptors.generated.js";
import { findMethod, METHODS, methodAt, namesOf } from "../../src/protocol/methods.js";

test("the method table has every RPC of proto/", () => {
  expect(METHODS.map(({ path }) => path).sort()).toEqual(Object.keys(RPCS).sort());
});

test("a method is found by either protocol's name, and has the path of the protocol asked for", () => {
  expect(findMethod("getschema", 6)?.path).toBe("/tfplugin6.Provider/GetProviderSchema");
  expect(findMethod("ConfigureProvider", 5)?.path).toBe("/tfplugin5.Provider/Configure");
  expect(findMethod("LockState", 5)).toBeUndefined();
  expect(namesOf(methodAt("/tfplugin6.Provider/StopProvider"))).toEqual(["StopProvider", "Stop"]);
});

test("an unknown path gives a method that is named after it", () => {
  expect(methodAt("/future.Service/Chat")).toMatchObject({ kind: "unknown", name: "Chat", role: "unknown" });
});
