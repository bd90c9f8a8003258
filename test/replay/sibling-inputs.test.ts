import { expect, test } from "vitest";
import { formatIgnoreRule } from "../../src/fixture/ignore-rules.js";
import { rulesForInputsFrom } from "../../src/replay/sibling-inputs.js";

const place = (path: unknown[], origin: string, attribute?: string) => ({
  path,
  sources: [{ origin, path: attribute ? [attribute] : undefined }],
});

test("an argument is found if it is made from a sibling, or from another such argument", () => {
  const blocks = [
    { address: "c.c", name: "c", places: [place(["copy"], "b.b", "rule"), place(["other"], "b.b", "name")] },
    {
      address: "b.b",
      name: "b",
      places: [place(["rule", 0, "id"], "module.m.twin.a", "id"), place(["name"], "var.name")],
    },
  ];
  expect(rulesForInputsFrom(new Set(["twin"]), blocks).map(formatIgnoreRule)).toEqual(["b.rule[*].id", "c.copy"]);
});
