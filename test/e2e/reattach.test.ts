/** Providers that core does not launch: under a debugger, or of a core too old for overrides. */
import { copyFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { OPENTOFU, program, providerBinary } from "../../scripts/toolbox.js";
import { ANY_LOOPBACK_PORT, listen } from "../../src/plugin/sockets.js";
import { METHODS } from "../../src/protocol/methods.js";
import {
  APPLY,
  atEnd,
  configured,
  DESTROY,
  eventually,
  type Project,
  project,
  requiring,
  scenario,
} from "../support/harness.js";
import { exported, freshReplay, replaying } from "../support/replaying.js";

const OLD = "terraform=0.13.7";

async function printedValue(started) {
  return eventually(() => {
    const [, value] = /TF_REATTACH_PROVIDERS='(.*)'/.exec(started.output());
    return value;
  });
}

async function debugging(made: Project) {
  const provider = made.start([providerBinary("random", "3.9.0"), "-debug"], { env: { TMPDIR: made.root } });
  return { provider, value: await printedValue(provider) };
}

async function overTcp(value: string) {
  const [[address, entry]] = Object.entries(JSON.parse(value));
  const bridge = createServer((socket) => {
    const inner = connect(entry.Addr.String);
    for (const each of [socket, inner]) each.on("error", () => {});
    socket.pipe(inner).pipe(socket);
  });
  atEnd(() => bridge.close());
  const { address: port } = await listen(bridge, ANY_LOOPBACK_PORT);
  return JSON.stringify({
    [address]: { ...entry, ProtocolVersion: undefined, Addr: { Network: "tcp", String: port } },
  });
}

test.each(["unix", "tcp"])(
  "attach records a -debug provider over %s for two commands, through a pause, and leaves it alive",
  async (network) => {
    const made = await configured();
    const { provider, value } = await debugging(made);
    const attached = made.start([
      "tfwire",
      "attach",
      ...(network === "unix" ? [provider.output()] : [await overTcp(value), "--tcp"]),
    ]);
    const env = { TF_REATTACH_PROVIDERS: await printedValue(attached) };

    // As at a breakpoint.
    provider.child.kill("SIGSTOP");
    const applied = made.must(["terraform", ...APPLY], { env });
    await eventually(async () => expect(await made.calls("method:schema", "status:pending")).toHaveLength(1));
    provider.child.kill("SIGCONT");
    await applied;
    await made.must(["terraform", "plan", "-detailed-exitcode"], { env });
    attached.child.kill("SIGINT");

    expect((await attached.done).status).toBe(0);
    expect(
      (await made.calls("method=ApplyResourceChange,ReadResource")).map(({ session, response }) => [
        session,
        response.new_state.id,
      ]),
    ).toEqual([1, 2].map((session) => [session, made.instances()["random_pet.a"].id]));
    expect(await made.findings()).toEqual([]);
    await made.must(["terraform", "plan"], { env: { TF_REATTACH_PROVIDERS: value } });
    expect(provider.child.exitCode).toBe(null);
  },
);

test("attach cannot know core's marks: export names what is affected, until a plan supplies them", async () => {
  const made = await configured(
    `${requiring({ random: "3.9.0" })}variable "s" { sensitive = true }\nresource "random_pet" "a" { prefix = var.s }\n`,
  );
  const { value } = await debugging(made);
  const attached = made.start(["tfwire", "attach", value]);
  await made.must(["terraform", "plan", "-out=p", "-var=s=CANARY-attached"], {
    env: { TF_REATTACH_PROVIDERS: await printedValue(attached) },
  });
  attached.child.kill("SIGINT");
  await attached.done;

  const { stderr } = await made.must(["tfwire", "export", "-o", "f.json"]);
  expect(stderr).toMatch(/nothing was masked\n.*may be in clear:\n {2}random_pet#\d+\n/);
  expect(await made.tfwire("export", "-o", "g.json", "--require-marks")).toMatchObject({ status: 2 });
  const marked = await made.must(["tfwire", "export", "-o", "-", "--require-marks", "--plan", "p"]);
  expect(marked.stdout).not.toContain("CANARY");
  expect(await made.json("secrets")).toMatchObject([{ reason: "declared sensitive", origin: "var.s" }]);
});

test("a debugger that ends the provider in mid-call is no crash", async () => {
  const made = await configured();
  const { provider, value } = await debugging(made);
  const attached = made.start(["tfwire", "attach", value]);
  const env = { TF_REATTACH_PROVIDERS: await printedValue(attached) };
  provider.child.kill("SIGSTOP");
  const planned = made.exec(["terraform", "plan"], { env });
  await eventually(async () => expect(await made.calls("method:schema", "status:pending")).toHaveLength(1));
  provider.child.kill("SIGKILL");
  expect((await planned).status).toBe(1);
  attached.child.kill("SIGINT");
  await attached.done;
  expect(await made.errors()).toMatchObject([{ rule: "unfinished-call", blame: "unknown", cut_off_by: "disconnect" }]);
});

test("attach says what is wrong with a value that it cannot use", async () => {
  const made = project();
  expect(await made.tfwire("attach", "nonsense")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("is not JSON"),
  });
  const gone = JSON.stringify({ "hashicorp/x": { Addr: { Network: "unix", String: made.path("gone") } } });
  expect(await made.tfwire("attach", gone)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("cannot reach hashicorp/x"),
  });
});

test("run records a -debug provider with addresses, and leaves it alive", async () => {
  const made = await configured();
  const { provider, value } = await debugging(made);
  await made.must(made.recorded(...APPLY), { env: { TF_REATTACH_PROVIDERS: value } });

  const { id } = made.instances()["random_pet.a"];
  expect(await made.calls("method:apply")).toMatchObject([
    { address: "random_pet.a", response: { new_state: { id } } },
  ]);
  const [{ launches }] = await made.json("sessions");
  expect(new Set(launches.map(({ binary }) => binary))).toEqual(new Set([null]));
  expect(provider.child.exitCode).toBe(null);
});

test("legacy on Terraform 0.13.7: all of protocol 5.0 is recorded, provisioners too, and replays", async () => {
  const made = await scenario("legacy", OLD);
  made.env.OLD_TERRAFORM = program(OLD);
  made.write("standin/provisioner", made.read("standin/terraform-provisioner-local-exec"), 0o755);
  await made.must(["tfwire", "wrap", "--provisioner", "local-exec", "standin/provisioner"]);
  await made.record(...APPLY);
  const { result } = made.instances()["random_string.name"];
  await made.record(...DESTROY);
  const fixture = await exported(made);

  const [{ launches }] = await made.json("sessions");
  expect([launches.filter(({ provider }) => provider.includes("hashicorp")).length, launches.length]).toEqual([13, 17]);
  const [provision] = await made.calls("method:ProvisionResource");
  expect(provision.response.map(({ output }) => output).join("\n")).toMatch(
    new RegExp(`first[\\s\\S]*hello ${result}`),
  );
  const findings = (await made.findings()).filter(({ session }) => session === 1);
  expect(findings.map(({ severity, address, path }) => `${severity} ${address}${path}`).sort()).toEqual([
    "tolerated null_resource.provisioned.triggers",
    ...["lower", "min_lower", "min_numeric", "min_special", "min_upper", "number", "upper"].map(
      (name) => `tolerated random_string.name.${name}`,
    ),
  ]);

  // The rest of the protocol: an import, and an interrupt while a provisioner runs.
  await made.record("import", "random_string.name", "imported");
  made.edit("main.tf", "sleep 1", "sleep 60");
  const { child, done, output } = made.start(made.recorded(...APPLY));
  await eventually(() => expect(output()).toContain("(local-exec): first"));
  // Ctrl-C would also reach the provisioner's `sleep`, which might then end before core sends Stop.
  child.kill("SIGTERM");
  await done;
  const calls = await made.calls("--reveal", "status=OK");
  const original =
    /GetSchema|PrepareProviderConfig|Validate(ResourceType|DataSource|Provisioner)Config|UpgradeResourceState|Configure$|ReadResource|ResourceChange|ImportResourceState|ReadDataSource|Stop|ProvisionResource/;
  const expected = METHODS.map(({ path }) => path).filter(
    (path) => path.startsWith("/tfplugin5") && original.test(path),
  );
  expect(expected).toHaveLength(16);
  expect([...new Set(calls.map(({ wire_method }) => wire_method))].sort()).toEqual(expected.sort());
  expect(JSON.stringify(calls)).not.toContain("$undecodable");
  await made.must(["tfwire", "unwrap"]);
  expect(made.has("terraform-provisioner-local-exec")).toBe(false);

  const fresh = await freshReplay(fixture, "legacy", OLD);
  expect((await fresh.must(replaying(fresh, APPLY))).stdout).toContain(`hello ${result}`);
  const { stdout, stderr } = await fresh.must(replaying(fresh, DESTROY, "--strict"));
  expect(stdout).toContain("(local-exec): goodbye");
  // Had the built-in provisioner run in place of the recorded one, its calls would be missing from the count.
  const recorded = (await made.json("calls", "--session", "2", "method:config,resource,data", "!method:schema")).length;
  expect(stderr).toContain(`answered ${recorded} calls`);
});

test("Terraform 0.12.31 is recorded, with a provider process for each alias, and replayed by OpenTofu too", async () => {
  const made = project({ core: "terraform=0.12.31" });
  const binary = providerBinary("random", "2.3.0");
  copyFileSync(binary, join(made.directory, basename(binary)));
  made.write(
    "main.tf",
    'provider "random" {\n alias = "b"\n}\nresource "random_pet" "a" {}\nresource "random_id" "b" {\n provider = random.b\n byte_length = 2\n}\n',
  );
  await (await made.init()).record(...APPLY);
  const applies = await made.calls("method:apply");
  expect(applies.map(({ address }) => address).sort()).toEqual(["random_id.b", "random_pet.a"]);
  expect(applies[0].launch).not.toBe(applies[1].launch);
  await made.expectNothingLeft();

  const fixture = await exported(made);
  for (const core of ["terraform=0.12.31", OPENTOFU]) {
    const fresh = await freshReplay(fixture, made, core);
    await fresh.must(replaying(fresh, APPLY, "--strict"));
    expect(fresh.instances()).toEqual(made.instances());
  }
});
