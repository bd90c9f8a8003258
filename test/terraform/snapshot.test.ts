import { expect, test } from "vitest";
import { readSnapshot } from "../../src/terraform/snapshot.js";
import { SAVED_AS } from "./samples.js";

const STATE = JSON.stringify(
  {
    version: 4,
    resources: [
      {
        module: "module.m",
        mode: "managed",
        type: "t",
        name: "n",
        instances: [
          {
            index_key: 'a "b" ${c}',
            attributes: { id: "1" },
            sensitive_attributes: [[{ type: "get_attr", value: "id" }]],
          },
        ],
      },
    ],
  },
  null,
  2,
);

test.each(Object.entries(SAVED_AS))("a state saved with %s reads the same", async (_name, save) => {
  expect((await readSnapshot("state", save(STATE))).instances).toMatchObject([
    { address: 'module.m.t.n["a \\"b\\" $${c}"]', sensitive: [["id"]] },
  ]);
});

test("a plan from `show -json` gives its prior and planned instances, without deleted and built-in ones", async () => {
  const existing = { address: "module.m.t.old", values: { id: "1" }, sensitive_values: {} };
  const plan = {
    format_version: "1.2",
    prior_state: { values: { root_module: { child_modules: [{ resources: [existing] }] } } },
    resource_changes: [
      { address: "module.m.t.old", change: { after: null } },
      { address: "terraform_data.a", provider_name: "terraform.io/builtin/terraform", change: { after: {} } },
      { address: "t.new", change: { after: { keys: ["a", "b"] }, after_sensitive: { keys: [false, true] } } },
    ],
  };
  expect(await readSnapshot("plan", Buffer.from(JSON.stringify(plan)))).toMatchObject({
    kind: "plan",
    instances: [
      { address: "module.m.t.old", planned: false, sensitive: [] },
      { address: "t.new", planned: true, sensitive: [["keys", 1]] },
    ],
  });
});

test.each([
  ["PK damaged", "in.bin: it is a damaged archive"],
  ['{"encrypted_data": ""}', "in.bin: it is encrypted"],
  ['{"version": 3}', "in.bin: it is neither a state file of version 4"],
])("%j is refused", async (content, message) => {
  await expect(readSnapshot("in.bin", Buffer.from(content))).rejects.toThrow(message);
});
