/** The checks up to the connection, with shell scripts as providers. test/e2e/tools.test.ts covers the later ones. */
import { X509Certificate } from "node:crypto";
import { expect, test } from "vitest";
import { runChecks } from "../../src/doctor/doctor.js";
import { createIdentity } from "../../src/plugin/certificate.js";
import { scratch } from "../support/scratch.js";

const CERTIFICATE = new X509Certificate(createIdentity().cert).raw.toString("base64").replaceAll("=", "");
const REQUIRE_COOKIE = '[ -n "$TF_PLUGIN_MAGIC_COOKIE" ] || exit 1';
const TRACEBACK = `printf 'Traceback (most recent call last):\\n  read_cookie()\\nKeyError: 7\\n' >&2; exit 1`;

async function checksOf(body: string, timeoutMs = 60_000) {
  const checks = [];
  for await (const check of runChecks(scratch().script("provider", body), timeoutMs)) checks.push(check);
  return checks;
}

test.each([
  ["echo 'no such flag' >&2; exit 2", "first line", "it ended (status 2) before any handshake: no such flag"],
  ["echo 'This binary is a plugin' >&2; exit 1", "first line", "refusing core's magic cookie"],
  ["printf 'no flag\\nsee the manual\\n' >&2; exit 2", "first line", "handshake: no flag see the manual"],
  [TRACEBACK, "first line", "it ended (status 1) before any handshake: KeyError: 7"],
  ["echo Starting", "first line", 'stray output before the handshake: "Starting"'],
  ["echo '1|6|pipe|/s|grpc|'", "network", '"pipe"'],
  [`echo '1|6|unix|/${"s".repeat(120)}|grpc|${CERTIFICATE}'`, "socket path", "has 121 bytes"],
  [`echo "1|6|unix|$PLUGIN_UNIX_SOCKET_DIR/s|grpc|${CERTIFICATE}"`, "listening", "nothing listens"],
])("fault %# is named once, and the checks after it are skipped", async (body, name, detail) => {
  const checks = await checksOf(`${REQUIRE_COOKIE}\n${body}`);
  expect(checks.map(({ status }) => status).join(" ")).toMatch(/^(ok )+failed( skipped)+$/);
  expect(checks.find(({ status }) => status === "failed")).toMatchObject({
    name,
    detail: expect.stringContaining(detail),
  });
});

test("serving without the cookie is only a warning", async () => {
  const [cookie, firstLine] = await checksOf("echo '1|6|unix|/s|grpc|'");
  expect([cookie.status, firstLine.status]).toEqual(["warning", "ok"]);
});

test("a silent provider fails at the time limit", async () => {
  const [, firstLine] = await checksOf("exec sleep 600", 10);
  expect(firstLine).toMatchObject({ status: "failed", detail: "it printed nothing in 0.01 s" });
});
