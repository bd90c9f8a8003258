import { expect, test } from "vitest";
import { mockFile } from "../../src/export/mock.js";
import { extract } from "../../src/fixture/extract.js";
import { create, ERROR, fixtureOf, read, readData, recordingOf } from "../fixture/scripted-fixture.js";

const mockOf = (...calls: object[]) => mockFile(extract(recordingOf(fixtureOf([calls])), [1]));

test("a mock file has what the provider chose, from the first apply that succeeded rather than from a read", () => {
  const text = mockOf(
    read({ id: "read", size: 9 }),
    create({ name: "failed" }, { id: "failed" }, ERROR),
    { ...create({ name: "a", size: 2 }, { id: "${chosen}" }), address: 'scripted_thing.a["k"]' },
    readData("n", "v"),
  );
  expect(text.split("\n\n").slice(1)).toEqual([
    'mock_data "scripted_info" {\n  defaults = {\n    value = "v"\n  }\n}',
    'mock_resource "scripted_thing" {\n  defaults = {\n    id = "\\u0024{chosen}"\n  }\n}',
    'override_resource {\n  target = scripted_thing.a["k"]\n  values = {\n    id = "\\u0024{chosen}"\n  }\n}\n',
  ]);
});

test.each(['scripted_thing.a["${file("x")}"]', "scripted_thing.a\n}\nrun {"])(
  "the address %j, which HCL would run as code, gets no override",
  (address) => {
    const text = mockOf({ ...create({}, { id: "x" }), address });
    expect(text.match(/^\w+/gm)).toEqual(["mock_resource"]);
  },
);
