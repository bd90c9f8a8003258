import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { planInstances } from "../../src/terraform/plan-file.js";
import { plainOf } from "../support/calls.js";

/** A protobuf field of fewer than 128 bytes. */
const field = (id: number, bytes: number[]) => [id * 8 + 2, bytes.length, ...bytes];

/** A saved plan with one change. Each value is a small integer, which is one byte in MessagePack. */
function planWith(action: number, values: number[]) {
  const change = [8, action, ...values.flatMap((value) => field(2, field(1, [value])))];
  const resourceChange = [...field(13, [...Buffer.from("t.n")]), ...field(9, change)];
  return zipSync({ tfplan: Uint8Array.from(field(3, resourceChange)) });
}

test.each([
  ["a no-op", 0, [1], []],
  ["a create", 1, [2], [2]],
  ["an update", 3, [1, 2], [2]],
  ["a delete", 5, [1], []],
  ["a replacement", 6, [1, 2], [2]],
  ["a forget", 8, [1], []],
  ["Terraform's create-then-forget", 9, [1, 2], [2]],
  ["OpenTofu 1.11's open, which has the same number", 9, [], []],
  ["OpenTofu's forget-then-create", 10, [1, 2], [2]],
])("the planned value of %s", (_name, action, values, planned) => {
  expect(planInstances(planWith(action, values)).map(({ attributes }) => plainOf(attributes))).toEqual(planned);
});

test("a value or a state that cannot be decoded costs no other value its marks", () => {
  const marked = field(4, field(1, field(1, [...Buffer.from("pin")])));
  const change = (name: string, value: number[]) =>
    field(3, [...field(13, [...Buffer.from(name)]), ...field(9, [8, 1, ...field(2, field(1, value)), ...marked])]);
  const plan = zipSync({
    tfplan: Uint8Array.from([...change("t.bad", [0xc1]), ...change("t.good", [7])]),
    tfstate: Buffer.from("{"),
  });
  expect(planInstances(plan)).toMatchObject([
    { address: "t.bad", attributes: { kind: "undecodable" } },
    { address: "t.good", attributes: { value: "7" }, sensitive: [["pin"]] },
  ]);
});
