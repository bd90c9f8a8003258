/** Asking core for its log and its state must leave the user's run as it is, and keep no secret that it does not need. */
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { gunzipSync } from "node:zlib";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { ANY_LOOPBACK_PORT, listen } from "../../src/plugin/sockets.js";
import { APPLY, atEnd, configured, eventually, ONE_PET, project } from "../support/harness.js";

/** A project with an `http` backend that has no state. `answer` may take over a request by returning true. */
async function withBackend(answer = (_request, _response, _index: number) => false) {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(request.method);
    if (!answer(request, response, requests.length)) response.writeHead(request.method === "GET" ? 404 : 200).end();
  });
  const url = `http://${(await listen(server, ANY_LOOPBACK_PORT)).address}`;
  atEnd(() => server.close().closeAllConnections());
  const made = project();
  const settings = ["address", "lock_address", "unlock_address"].map((name) => `${name} = "${url}"\n`).join("");
  made.write("main.tf", `${ONE_PET}terraform {\nbackend "http" {\n${settings}retry_max = 0\n}\n}\n`);
  await made.init();
  requests.length = 0;
  return { made, requests };
}

test("pulling the state only reads it, and --no-pull-state makes the requests of a direct run", async () => {
  const { made, requests } = await withBackend();
  const requestsOf = async (...command: string[]) => {
    const { stderr } = await made.must(command);
    return { requests: requests.splice(0), saysSo: stderr.includes("state pull") };
  };
  const direct = await requestsOf(made.coreName, "plan");
  expect(await requestsOf("tfwire", "run", "--no-pull-state", "--", made.coreName, "plan")).toEqual(direct);

  const pulling = await requestsOf(...made.recorded("plan"));
  const extra = pulling.requests.slice(0, -direct.requests.length);
  expect(pulling).toEqual({ requests: [...extra, ...direct.requests], saysSo: true });
  expect(new Set(extra)).toEqual(new Set(["GET"]));
});

test("a pull that fails does not fail the command", async () => {
  let isArmed = false;
  const { made } = await withBackend(
    (_, response, index) => isArmed && index === 1 && Boolean(response.writeHead(403).end()),
  );
  isArmed = true;
  const { stderr } = await made.must(made.recorded("plan"));
  expect(stderr).toMatch(/^tfwire: ran `terraform state pull` .*, but it failed/m);
  expect(stderr).not.toContain("Error");
  expect(await made.json("resources")).toMatchObject([{ address: "random_pet.a" }]);
});

test("a pull that hangs is given up after its time limit, and at once on Ctrl-C", async () => {
  let isArmed = false;
  const { made, requests } = await withBackend((_request, _response, index) => isArmed && index === 1);
  isArmed = true;
  const interrupted = made.start(made.recorded(...APPLY));
  await eventually(() => expect(requests).toEqual(["GET"]));
  interrupted.child.kill("SIGINT");
  expect(await interrupted.done).toMatchObject({ signal: "SIGINT", stdout: "" });

  requests.length = 0;
  const { stdout, stderr } = await made.must(made.recorded(...APPLY));
  expect([stdout.includes("Apply complete"), stderr]).toEqual([
    true,
    expect.stringContaining("it took more than 15 s"),
  ]);
  await made.expectNothingLeft();
});

test("the user's log settings work as before, and a variable that no provider gets is not kept", async () => {
  const made = await configured(
    `${ONE_PET}variable "pin" {\n  validation {\n    condition = var.pin != ""\n    error_message = "No."\n  }\n}`,
  );
  const command = made.recorded("plan", "-var=pin=CANARY-pin");
  await made.must(command, { env: { TF_LOG: "info", TF_LOG_PATH: made.path("own.log") } });
  expect(made.read("own.log")).toContain("CANARY-pin");
  expect(made.read("own.log")).not.toMatch(/\[(TRACE|DEBUG)\]/);
  expect(await made.json("sessions")).toMatchObject([{ core_name: "terraform" }]);

  const db = new Database(made.path(".tfwire/recording.db"));
  const packed = db.prepare("SELECT data FROM core_facts UNION ALL SELECT data FROM configurations").pluck().all();
  db.close();
  const kept = packed.map((data) => gunzipSync(data)).join();
  expect(kept).toContain("random_pet.a");
  expect(kept + readFileSync(made.path(".tfwire/recording.db"), "latin1")).not.toContain("CANARY");

  await made.must(command, { env: { TF_TEMP_LOG_PATH: made.write("taken.log", "") } });
  expect(made.read("taken.log")).toContain("Starting graph walk");
  // With no log, the configuration still names the only pet.
  expect(await made.json("calls", "method:plan")).toMatchObject([{ address: "random_pet.a", source: { line: 6 } }]);
});
