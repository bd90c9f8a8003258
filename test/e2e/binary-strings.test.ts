/** Core takes any bytes in a string, and the `local` provider puts a file's bytes in one. */
import { expect, test } from "vitest";
import { expectNoSecrets } from "../support/expectations.js";
import { APPLY, configured, type Project, requiring } from "../support/harness.js";
import { exported, freshReplay, replaying } from "../support/replaying.js";

const PUBLIC_BYTES = Buffer.from("\xff\xfe\x00\x9b\x1bbinary", "latin1");
const SECRET_BYTES = Buffer.from("\xff\xfeCANARY-in-binary\x80", "latin1");

const SOURCE = `${requiring({ local: "2.9.0", null: "3.3.0" })}
variable "v" {
  sensitive = true
  default   = "CANARY-variable"
}

data "local_file" "public" { filename = "public.bin" }
data "local_sensitive_file" "secret" { filename = "secret.bin" }

resource "null_resource" "public" { triggers = { content = data.local_file.public.content } }
resource "null_resource" "secret" { triggers = { content = data.local_sensitive_file.secret.content, v = var.v } }

output "bytes" { value = base64encode(null_resource.public.triggers.content) }
`;

async function expectNoLeak(made: Project) {
  const calls = await made.calls("method=ReadDataSource,ApplyResourceChange,UpgradeResourceState");
  const commands = [
    ["calls", "--json"],
    ["calls", "--values"],
    ["export", "-o", "-"],
    ...calls.slice(-2).map(({ id }) => ["show", String(id), "--hex"]),
  ];
  for (const command of commands) {
    const { stdout } = await made.must(["tfwire", ...command, "--session", "all"]);
    expectNoSecrets(
      stdout,
      ["CANARY-variable", "CANARY-in-binary", SECRET_BYTES.toString("base64")],
      command.join(" "),
    );
    expect(stdout, command.join(" ")).not.toMatch(/[^\P{Cc}\n]/u);
  }
}

test("a string that is not UTF-8 is decoded, shown, masked and replayed", async () => {
  const made = await configured(SOURCE);
  made.write("public.bin", PUBLIC_BYTES);
  made.write("secret.bin", SECRET_BYTES);
  await made.record("plan", "-out=saved");
  await expectNoLeak(made);
  // The saved plan cannot be applied: it holds the data sources as JSON, so core finds that the configuration changed.
  await made.record(...APPLY);
  expect(await made.findings()).toEqual([]);

  const [read] = await made.calls("method=ReadDataSource", "type=local_file");
  expect(read.response.state.content).toBe("\udcff\udcfe\x00\udc9b\x1bbinary");
  expect(read.address).toBe("data.local_file.public");
  expect((await made.tfwire("show", String(read.id))).stdout).toContain(
    String.raw`"\udcff\udcfe\u0000\udc9b\u001bbinary"`,
  );

  const replayed = await freshReplay(await exported(made), made);
  await replayed.must(replaying(replayed, APPLY));
  expect((await replayed.core("output", "-raw", "bytes")).stdout).toBe(PUBLIC_BYTES.toString("base64"));

  // State has U+FFFD in place of each invalid byte, and the next plan sends that form of the secret.
  await made.record("plan");
  await expectNoLeak(made);
  expect(await made.errors()).toEqual([]);
});
