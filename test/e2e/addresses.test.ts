/** Addresses where no local state gives them. The truth comes from the values in the calls, and from core's state. */
import { describe, expect, test } from "vitest";
import { startStateServer } from "../../scripts/servers.js";
import { OPENTOFU, TERRAFORM } from "../../scripts/toolbox.js";
import { APPLY, configured, eventually, type Project, project, requiring } from "../support/harness.js";

const nameOf = ({ address, likely_address }) => address ?? likely_address;
const withoutIndex = (address: string) => address.replace(/\[\d+\]$/, "");
const RANDOM = requiring({ random: "3.9.0" });

const SERVICES = ["api", 'web.eu "blue"'].map((name) => `module.service[${JSON.stringify(name)}]`);
const MANAGED = [
  "local_file.manifest",
  ...SERVICES.flatMap((module) => [0, 1].map((index) => `${module}.random_string.replica[${index}]`)),
  ...[0, 1, 2].map((index) => `null_resource.twin[${index}]`),
  "random_id.aliased",
  "random_integer.port",
  "random_pet.release",
  "time_offset.expiry",
];
const ALL = ["data.local_file.manifest", ...MANAGED];

/** The resource of `lifecycle` that a call is about, from its values alone. They do not give the index. */
function resourceOf({ method, type, request, response }) {
  const values = request.config ?? request.prior_state ?? request.current_state ?? response.upgraded_state;
  if (type === "random_string")
    return `module.service[${JSON.stringify(values.keepers.service)}].random_string.replica`;
  const resource = ALL.map(withoutIndex).find((name) =>
    name.startsWith(`${method.includes("Data") ? "data." : ""}${type}.`),
  );
  return resource;
}

/** Expects each of `instances` to have one story, and each call of a story to be named after the right resource. */
async function expectAllNamed(made: Project, instances: string[]) {
  const stories = await made.json("resources", "--session", "all");
  expect(stories.map(nameOf).sort()).toEqual(instances.toSorted());
  const inStories = new Set(stories.flatMap(({ calls }) => calls));
  const calls = (await made.calls("--reveal")).filter(({ id }) => inStories.has(id));
  expect(calls.map((call) => withoutIndex(nameOf(call)))).toEqual(calls.map(resourceOf));
  return calls;
}

/** Expects the creates to have the addresses under which the state holds their ids. */
async function expectCreatesAsInState(made: Project) {
  made.write("pulled.json", (await made.must([made.coreName, "state", "pull"])).stdout);
  const instances = made.instances("pulled.json");
  const creates = await made.calls("--reveal", "method:apply");
  expect(creates).toHaveLength(MANAGED.length - 1);
  for (const { address, response } of creates) expect(instances[address]?.id, address).toBe(response.new_state.id);
}

const ENCRYPTION = `variable "passphrase" {}
terraform {
  encryption {
    key_provider "pbkdf2" "key" {
      passphrase = var.passphrase
      iterations = 200000
    }
    method "aes_gcm" "main" { keys = key_provider.pbkdf2.key }
    state { method = method.aes_gcm.main }
  }
}`;

describe("every instance of lifecycle is named", () => {
  test("with an HTTP backend", async () => {
    const made = await project({ scenario: "lifecycle" }).serve(startStateServer);
    made.write("backend.tf", 'terraform {\n  backend "http" {}\n}\n');
    await made.init(`-backend-config=address=${made.env.STATE_SERVER}/state`);
    const { stderr } = await made.must(made.recorded(...APPLY));
    expect(stderr).toContain("tfwire: ran `terraform state pull`");
    await expectCreatesAsInState(made);
    await made.record(...APPLY, "-var=step=2");
    await expectAllNamed(made, ALL);
    expect((await made.json("resources", "--session", "all")).map(({ address }) => address).sort()).toEqual(ALL);
  });

  test("with OpenTofu's state encryption, whose key comes from -var", async () => {
    const made = project({ scenario: "lifecycle", core: OPENTOFU });
    made.write("encryption.tf", ENCRYPTION);
    const key = "-var=passphrase=CANARY-a-long-passphrase";
    await made.init(key);
    await made.record(...APPLY, key);
    expect(made.read("terraform.tfstate")).toContain("encrypted_data");
    made.env.TF_CLI_ARGS_state_pull = key;
    await expectCreatesAsInState(made);
    await expectAllNamed(made, ALL);
  });

  test.each([TERRAFORM, "terraform=1.5.7", OPENTOFU])("in a plain plan of %s", async (core) => {
    const made = await (await project({ scenario: "lifecycle", core }).init()).record("plan");
    // Core defers the data source to the apply, so the plan has no call for it.
    await expectAllNamed(made, MANAGED);
    expect(await made.json("show", "random_pet.release")).toMatchObject([
      {
        address: "random_pet.release",
        source: { file: "main.tf", line: 28 },
        references: ["var.step"],
        lifecycle: { create_before_destroy: "true" },
      },
    ]);
    const [replica] = await made.json("show", `${SERVICES[0]}.random_string.replica[1]?`);
    expect(replica.source).toEqual({ file: "modules/service/main.tf", line: 11 });
    expect(await made.calls("method:plan", "address:null_resource.twin")).toHaveLength(3);
  });

  test.each([TERRAFORM, OPENTOFU])("in a test of %s, with its file and run block", async (core) => {
    const made = project({ scenario: "lifecycle", core });
    const file = "tests/a.tftest.hcl";
    made.write(file, 'run "first" {}\nrun "second" {\n  variables {\n    step = 2\n  }\n}\n');
    await (await made.init()).record("test");
    await expectAllNamed(made, ALL);

    const offsets = await made.calls("method:apply", "type:time_offset");
    expect(offsets.map(({ test, response }) => [test, response.new_state?.offset_days])).toEqual([
      [{ name: file, step: "first" }, 1],
      [{ name: file, step: "second" }, 2],
      [{ name: file }, undefined],
    ]);
    expect(await made.calls("method:apply", "type:time_offset", `test=${file}/second`)).toHaveLength(1);
    expect((await made.tfwire("sessions")).stdout).toMatch(/run first +\d+\n.*run second +\d+\n/);
    expect((await made.tfwire("explain")).stdout).toMatch(
      /^tests\/a\.tftest\.hcl, run second\n {2}Changes that were asked for/,
    );
    expect(await made.findings("--test", `${file}/first`)).toEqual([]);
  });
});

// Set ADDRESS_RUNS to repeat this. The order of core's calls differs each time.
test.for(Array.from({ length: Number(process.env.ADDRESS_RUNS ?? 1) }, (_, run) => run))(
  "of 100 instances at parallelism 10, none gets a wrong address (run %i)",
  async () => {
    const made = await configured(`${RANDOM}
      resource "random_pet" "literal" {
        count  = 100
        prefix = "p\${count.index}"
      }
      resource "random_id" "computed" {
        count       = 100
        byte_length = 2
        prefix      = format("p%d", count.index)
      }`);
    await made.record("plan", "-parallelism=10");
    const plans = await made.calls("method:plan");
    const truthOf = ({ type, request }) =>
      `${type}.${type === "random_pet" ? "literal" : "computed"}[${request.config.prefix.slice(1)}]`;
    const certain = plans.filter(({ address }) => address !== null);
    expect(certain.map(({ address }) => address)).toEqual(certain.map(truthOf));
    expect(certain.filter(({ type }) => type === "random_pet")).toHaveLength(100);
    expect(new Set(plans.map(nameOf))).toEqual(new Set(plans.map(truthOf)));
  },
);

const pets = (...names: string[]) =>
  names.map((name) => `resource "random_pet" "${name}" { prefix = "${name}" }\n`).join("");

test("a plain plan follows moved blocks and -replace, even where one object takes the name that another had", async () => {
  const made = await configured(RANDOM + pets("a", "b", "c"));
  await made.must([made.coreName, ...APPLY]);
  made.write(
    "main.tf",
    `${RANDOM}${pets("c")}
    resource "random_pet" "b" { prefix = "a" }
    resource "random_pet" "old" { prefix = "b" }
    moved {
      from = random_pet.a
      to   = random_pet.b
    }`,
  );
  await made.must([made.coreName, "state", "mv", "random_pet.b", "random_pet.old"]);
  await made.record("plan", "-replace=random_pet.c");

  const byPrefix = { a: "random_pet.b", b: "random_pet.old", c: "random_pet.c" };
  const calls = await made.calls("method:plan,ReadResource");
  expect(calls.map(({ address }) => address)).toEqual(
    calls.map(({ request }) => byPrefix[(request.config ?? request.current_state).prefix]),
  );
  expect(await made.json("show", "random_pet.c")).toMatchObject([{ episodes: [{ action: "replace" }] }]);
  expect(await made.json("resources")).toHaveLength(3);
});

test("a failed create, a deposed object, an ephemeral resource and objects that share an id are named", async () => {
  const made = await configured(`${requiring({ random: "3.9.0", local: "2.9.0" })}
    variable "step" {}
    ephemeral "random_password" "each" {
      for_each = toset(["8", "9"])
      length   = each.value
    }
    resource "random_shuffle" "same_id" {
      count = 2
      input = ["item-\${count.index}"]
    }
    resource "random_pet" "release" {
      prefix = var.step
      lifecycle { create_before_destroy = true }
    }
    resource "local_file" "each" {
      for_each = { good = "out/good", bad = var.step == "two" ? "main.tf/bad" : "out/bad" }
      filename = each.value
      content  = random_pet.release.id
    }`);
  await made.record(...APPLY, "-var=step=one");
  expect((await made.run(...APPLY, "-var=step=two")).status).toBe(1);
  expect(made.read("terraform.tfstate")).toContain('"deposed"');
  await made.record("plan", "-var=step=two");

  expect(await made.errors()).toMatchObject([
    { address: 'local_file.each["bad"]', confirmed: true, source: { line: 21 } },
  ]);
  const opens = await made.calls("--reveal", "method:OpenEphemeralResource");
  expect(opens.map(({ address }) => address)).toEqual(
    opens.map(({ request }) => `ephemeral.random_password.each["${request.config.length}"]`),
  );
  const shuffles = await made.calls("method:ReadResource", "type:random_shuffle");
  expect(shuffles.map(({ address }) => address)).toEqual(
    shuffles.map(({ request }) => `random_shuffle.same_id[${request.current_state.input[0].slice(5)}]`),
  );
  const refreshes = await made.json("calls", "method:ReadResource", "type:random_pet");
  expect(refreshes.map(({ address }) => address)).toEqual(["random_pet.release", "random_pet.release"]);
});

const readsOf = (...files: string[]) => `${requiring({ local: "2.9.0" })}data "local_file" "each" {
  count    = ${files.length}
  filename = ${JSON.stringify(files)}[count.index]
}
data "local_file" "first" { filename = "./${files[0]}" }
data "local_file" "last" { filename = "./${files.at(-1)}" }`;

test.each([
  ["with core's log", true],
  ["without it", false],
])("%s, the state's old addresses of data sources are not taken for certain", async (_, hasLog) => {
  const files = ["a", "b", "c", "d"];
  const made = await configured(readsOf(...files));
  for (const file of [...files, "own.log"]) made.write(file, file);
  await made.record(...APPLY);
  made.write("main.tf", readsOf(...files.reverse()));
  await made.must(made.recorded("plan"), { env: hasLog ? {} : { TF_TEMP_LOG_PATH: made.path("own.log") } });

  const truthOf = ({ request: { config } }) => {
    const name = { "./d": "first", "./a": "last" }[config.filename] ?? `each[${files.indexOf(config.filename)}]`;
    return `data.local_file.${name}`;
  };
  const reads = await made.json("calls", "method:ReadDataSource");
  expect(reads.map(nameOf).filter(Boolean)).toHaveLength(6);
  for (const read of reads) expect([null, truthOf(read)]).toContain(read.address);
});

test("an earlier session's state does not outrank the log, and without a log it cannot name a block that is gone", async () => {
  const made = await project().serve(startStateServer);
  const backend = `terraform {\n  backend "http" { address = "${made.env.STATE_SERVER}/state" }\n}\n`;
  made.write("main.tf", RANDOM + backend + pets("a", "b"));
  await (await made.init()).record(...APPLY);
  const moves = (...pairs: string[]) => pairs.map((pair) => [...pair].map((name) => `random_pet.${name}`));
  for (const move of moves("at", "ba", "tb")) await made.must([made.coreName, "state", "mv", ...move]);
  made.write(
    "main.tf",
    `${RANDOM}${backend}resource "random_pet" "a" { prefix = "b" }\nresource "random_pet" "b" { prefix = "a" }\n`,
  );
  const refreshed = async () => {
    const reads = await made.json("calls", "method:ReadResource");
    return Object.fromEntries(
      reads.map((call) => [call.request.current_state.prefix, [call.address, call.likely_address]]),
    );
  };
  await made.must(["tfwire", "run", "--no-pull-state", "--", made.coreName, "plan"]);
  expect(await refreshed()).toEqual({ a: ["random_pet.b", undefined], b: ["random_pet.a", undefined] });

  made.edit("main.tf", '"random_pet" "b" {', '"random_pet" "c" {');
  made.write("moved.tf", "moved {\n  from = random_pet.b\n  to = random_pet.c\n}\n");
  await made.must(made.recorded("plan"), { env: { TF_TEMP_LOG_PATH: made.write("own.log", "") } });
  expect(await refreshed()).toEqual({ a: [null, "random_pet.c"], b: ["random_pet.a", undefined] });
});

test("a function's error is confirmed, and an import has a relative source", async () => {
  const made = await configured(`${requiring({ random: "3.9.0", time: "0.14.0" })}resource "random_integer" "a" {
    min = 1
    max = 9
  }`);
  await made.record("import", "random_integer.a", "3,1,9");
  expect(await made.json("resources")).toMatchObject([{ source: { file: "main.tf", line: 7 } }]);
  made.write("output.tf", 'output "time" { value = provider::time::rfc3339_parse("bad") }');
  await made.run("plan");
  expect(await made.errors()).toMatchObject([{ rule: "diagnostic", confirmed: true }]);
});

test("an address is there while its call is still running, and core's log is not on the disk", async () => {
  const made = await configured(
    `${requiring({ time: "0.14.0" })}resource "time_sleep" "slow" { create_duration = "10m" }`,
  );
  const running = made.start(made.recorded(...APPLY));
  await eventually(async () => {
    expect(await made.calls("method:apply")).toMatchObject([{ status: "PENDING", address: "time_sleep.slow" }]);
  });
  const [{ launches }] = await made.json("sessions");
  const directory = /\/tmp\/tfwire-[^/]+/.exec(launches[0].handshake)?.[0];
  expect((await made.must(["ls", directory])).stdout).not.toContain("core.log");
  running.child.kill("SIGINT");
  await running.done;
});

test("resources says where each story is from, if that differs", async () => {
  const made = await configured();
  await made.record("plan");
  expect((await made.tfwire("resources")).stdout).not.toMatch(/WORKSPACE|DIRECTORY/);
  await made.must([made.coreName, "workspace", "new", "staging"]);
  await made.record("plan");
  const { stdout } = await made.tfwire("resources", "--session", "all");
  expect(stdout).toMatch(/RESOURCE +WORKSPACE +LAST STEP.*\n +random_pet\.a +default .*\n +random_pet\.a +staging /);
});
