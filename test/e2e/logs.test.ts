/** Tying a real provider's log to its calls, when many of one type are in flight. */
import { expect, test } from "vitest";
import { startObjectStore } from "../../scripts/servers.js";
import { APPLY, configured, requiring } from "../support/harness.js";

const WIDGETS = `${requiring({ restapi: "3.0.0" })}
variable "port" {}
provider "restapi" {
  uri                  = "http://127.0.0.1:\${var.port}"
  write_returns_object = true
}
resource "restapi_object" "widget" {
  count = 20
  path  = "/widgets"
  data  = jsonencode({ id = "widget-\${count.index}" })
}
`;

test("each of 20 parallel creates has its own request's lines, and the lines without an id are guesses", async () => {
  const made = await (await configured(WIDGETS)).serve(startObjectStore);
  await made.record(...APPLY, "-parallelism=20");
  const creates = await made.calls("method:apply");
  const requestIds = new Set();
  for (const { id, request } of creates) {
    const lines = await made.json("logs", "--call", String(id));
    const own = lines.filter(({ fields }) => fields.tf_req_id);
    for (const { fields } of own) requestIds.add(fields.tf_req_id);
    expect(own.find(({ message }) => message === "Sending request").fields.data).toBe(request.config.data);
    expect(lines.filter(({ guess }) => !guess)).toEqual(own);
  }
  expect(requestIds.size).toBe(20);

  const { stdout } = await made.tfwire("logs", "--call", String(creates[0].id));
  expect(stdout).toMatch(/^ {2}\S+ trace Received request/m);
  expect(stdout).toMatch(/^\? .*\[DEBUG\] POST http/m);
});

const TEN_STRINGS = `${requiring({ random: "3.6.0" })}
resource "random_string" "each" {
  count   = 10
  length  = 10 + count.index
  lower   = count.index != 6
  upper   = false
  numeric = false
  special = false
}
`;

test.each([{}, { TF_LOG: "warn" }])("of ten creates, the one that panics is named, with %j", async (env) => {
  const made = await configured(TEN_STRINGS);
  await made.exec(made.recorded(...APPLY), { env });
  const culprit = (await made.calls("method:apply")).find(({ request }) => request.config.length === 16);
  expect(await made.errors()).toMatchObject([{ rule: "crash", culprit: culprit.id }]);
  const messages = (await made.json("logs", "--call", String(culprit.id))).map(({ message }) => message);
  expect(messages).toContain("Served request");
  expect(messages).not.toContain("Received downstream response");
});
