/** Each case runs directly and recorded, and must end with the same status, state, lock file and other files. */
import { appendFileSync, cpSync, renameSync, rmSync } from "node:fs";
import { basename, dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { startStateServer } from "../../scripts/servers.js";
import { OPENTOFU, program, providerBinary, TERRAFORM, TERRAGRUNT } from "../../scripts/toolbox.js";
import { PLATFORM } from "../../src/terraform/installed.js";
import { comparableState, expectSameAsDirect } from "../support/differential.js";
import { APPLY, configured, eventually, ONE_PET, type Project, project, requiring } from "../support/harness.js";
import { REQUIRING_SCRIPTED } from "../support/scripted.js";
import { fakePlugin, overrideWith } from "../support/scripted-project.js";
import { CONSTRAINTS_ON_3_6_1 } from "../terraform/samples.js";

const password = (version: string) =>
  `${requiring({ random: version })}resource "random_password" "a" { length = 12 }\n`;
const provisioned = (command: string) =>
  `resource "terraform_data" "p" {\n provisioner "local-exec" {\n command = ${JSON.stringify(command)}\n }\n}\n`;

const apply = (made: Project, prefix: string[]) => made.exec([...prefix, made.coreName, ...APPLY]);
/** The ways in which a user's command reaches core, as what comes between `tfwire run --` and core's name. */
const ROUTES = [
  ["core", []],
  ["a script", ["bash", "-c", 'trap : USR1 USR2 ALRM; "$@"; exit $?', "script"]],
] as const;

describe.each(ROUTES)("through %s", (_name, route) => {
  test("descriptors, ignored signals, the umask, limits and odd variables are inherited", async () => {
    const report = "(grep -E '^(SigIgn|Umask)' /proc/self/status; ulimit -Sn; cat /dev/fd/16) > inherited";
    const source = `${requiring({ local: "2.9.0" })}variable "a" {}\nvariable "my-var" {}
      data "local_file" "b" { filename = "/dev/fd/3" }
      resource "local_file" "c" {\n filename = "seen"\n content = "\${var.a} \${var.my-var} \${data.local_file.b.content}"\n}
      ${provisioned(report)}`;
    const setUp = `trap '' HUP; umask 027; ulimit -Sn 300; exec env TF_VAR_my-var=two "$@" 3<three 7<v.tfvars 16<three`;
    const { made, status } = await expectSameAsDirect(
      () => configured(source),
      (each, prefix) => {
        each.write("v.tfvars", 'a = "one"\n');
        each.write("three", "three");
        return each.exec(["bash", "-c", setUp, "-", ...prefix, ...route, "terraform", ...APPLY, "-var-file=/dev/fd/7"]);
      },
    );
    expect([status, made.read("seen")]).toEqual([0, "one two three"]);
    expect(made.read("inherited")).toMatch(/^Umask:\s+0027\nSigIgn:\s+0+1\n300\nthree$/);
    expect(await made.calls("method:apply")).toHaveLength(1);
  });

  test("under nohup, the signals that core lives through take neither it nor the recorder away", async () => {
    const source = `${requiring({ time: "0.14.0" })}resource "time_sleep" "a" {\n create_duration = "2s"\n}
      resource "time_static" "b" {\n depends_on = [time_sleep.a]\n}\n`;
    const { made, status } = await expectSameAsDirect(
      () => configured(source),
      async (each, prefix) => {
        const { child, done, output } = each.start(["nohup", ...prefix, ...route, "terraform", ...APPLY]);
        await eventually(() => expect(output()).toContain("time_sleep.a: Creating"));
        for (const signal of ["SIGHUP", "SIGUSR1", "SIGUSR2", "SIGALRM"]) process.kill(-child.pid, signal);
        return done;
      },
    );
    expect(status).toBe(0);
    expect(await made.calls("method:apply")).toMatchObject([{ status: "OK" }, { status: "OK" }]);
    await made.expectNothingLeft();
  });
});

test("a command that Ctrl-C kills takes tfwire with it, so that a shell stops its loop", async () => {
  const { child, done, output } = project().start(["tfwire", "run", "--", "sh", "-c", "echo started; exec sleep 200"]);
  await eventually(() => expect(output()).toContain("started"));
  process.kill(-child.pid, "SIGINT");
  expect((await done).signal).toBe("SIGINT");
});

describe.each([TERRAFORM, OPENTOFU])("%s", (core) => {
  const packageOf = (made: Project) => made.path(".terraform/providers/registry.terraform.io/hashicorp/random/3.6.1");

  /** Replaces the link into the mirror with a copy that may be changed. Returns the binary's path. */
  function copyPackage(made: Project) {
    const binary = providerBinary("random", "3.6.1");
    rmSync(`${packageOf(made)}/${PLATFORM}`, { recursive: true });
    cpSync(dirname(binary), `${packageOf(made)}/${PLATFORM}`, { recursive: true });
    return binary.replace(dirname(binary), `${packageOf(made)}/${PLATFORM}`);
  }

  test.each([
    ["a constraint of the root module", (made: Project) => made.edit("main.tf", "3.6.1", "3.9.0")],
    ["a constraint of another module", (made: Project) => made.write("m/main.tf", requiring({ random: "~> 3.9" }))],
    [
      "a package that changed after its hash was cached",
      async (made: Project, prefix: string[]) => {
        const binary = copyPackage(made);
        await made.must([...prefix, made.coreName, "validate"]);
        appendFileSync(binary, "x");
      },
    ],
    [
      "a package for another platform",
      (made: Project) => renameSync(`${packageOf(made)}/${PLATFORM}`, `${packageOf(made)}/plan9_arm`),
    ],
  ])("core refuses %s, in its own words", async (_name, spoil) => {
    const { status, stderr, direct } = await expectSameAsDirect(
      () => {
        const made = project({ core });
        made.write("main.tf", `${password("3.6.1")}module "m" {\n source = "./m"\n}\n`);
        made.write("m/main.tf", "");
        return made.init();
      },
      async (made, prefix) => {
        await spoil(made, prefix);
        return apply(made, prefix);
      },
    );
    expect([status, stderr.replace(/^tfwire: .*\n/gm, "")]).toEqual([1, direct.stderr]);
  });

  test("a core that a provisioner starts by its absolute path has its own providers and lock file", async () => {
    const inner = "cd inner && $CORE init >init.log && $CORE apply -auto-approve >apply.log";
    const { made, status } = await expectSameAsDirect(
      () => configured(password("3.6.1") + provisioned(inner), { core }),
      (each, prefix) => {
        each.write("inner/main.tf", password("3.1.0"));
        each.env.CORE = program(core);
        return apply(each, prefix);
      },
    );
    expect([status, made.read("inner/.terraform.lock.hcl")]).toEqual([0, expect.stringContaining('"3.1.0"')]);
    expect(await made.calls("method:apply")).toHaveLength(1);
  });

  test("a Terragrunt stack with a dependency and a remote backend", async () => {
    const root = `remote_state {
      backend = "http"
      generate = { path = "backend.tf", if_exists = "overwrite" }
      config = { for key in ["address", "lock_address", "unlock_address"] :
        key => "\${get_env("STATE_SERVER")}/\${path_relative_to_include()}" }\n}\n`;
    const include = 'include "root" {\n path = find_in_parent_folders("root.hcl")\n}\n';
    const states = [];
    const { made, status } = await expectSameAsDirect(
      () => project({ core }).serve(startStateServer),
      async (each, prefix) => {
        each.write("root.hcl", root);
        each.write("db/terragrunt.hcl", include);
        each.write("db/main.tf", `${password("3.1.0")}output "size" {\n value = random_password.a.length\n}\n`);
        const inputs = "inputs = { size = dependency.db.outputs.size }\n";
        each.write("app/terragrunt.hcl", `${include}dependency "db" {\n config_path = "../db"\n}\n${inputs}`);
        each.write("app/main.tf", `${password("3.9.0").replace("12", "var.size + 1")}variable "size" {}\n`);
        const terragrunt = [program(TERRAGRUNT), "run", "--all", "--non-interactive", "--no-tips", "--", "apply"];
        const outcome = await each.exec([...prefix, ...terragrunt], {
          env: { TG_DOWNLOAD_DIR: each.path("../cache") },
        });
        const stateOf = async (unit) => comparableState(await (await fetch(`${each.env.STATE_SERVER}/${unit}`)).text());
        states.push(await Promise.all(["db", "app"].map(stateOf)));
        return outcome;
      },
    );
    expect([status, made.has("app/.terraform.lock.hcl")]).toEqual([0, true]);
    expect(states[1]).toEqual(states[0]);
    expect(states[0].map(({ resources }) => resources[0].instances[0].attributes.length)).toEqual([12, 13]);
    const sessions = await made.json("sessions");
    expect(sessions.map(({ launches, gap }) => [launches[0].version, gap])).toEqual([
      ["3.1.0", null],
      ["3.9.0", null],
    ]);
  });
});

test("core agrees on which constraints 3.6.1 meets", async () => {
  const made = await configured(password("3.6.1"));
  for (const [constraint, isMet] of Object.entries(CONSTRAINTS_ON_3_6_1)) {
    made.write("main.tf", requiring({ random: constraint }));
    expect((await made.core("providers", "schema", "-json")).status, constraint).toBe(isMet ? 0 : 1);
  }
});

test("a build that the user chose is not checked", async () => {
  const made = await configured(password("3.6.1"));
  made.edit("main.tf", "3.6.1", "3.9.0");
  const build = `random=${providerBinary("random", "3.6.0")}`;
  await made.must(["tfwire", "run", "--provider", build, "--", "terraform", ...APPLY]);
  expect(await made.json("sessions")).toMatchObject([{ gap: null, launches: { 0: { version: "3.6.0" } } }]);
});

test("a provisioner's core keeps its own providers even if the outer core starts none", async () => {
  const inner = `cd inner && ${program(TERRAFORM)} init >init.log`;
  const { made } = await expectSameAsDirect(
    () => configured(password("3.6.1")),
    (each, prefix) => {
      each.write("main.tf", provisioned(inner));
      each.write("inner/main.tf", password("3.1.0"));
      return apply(each, prefix);
    },
  );
  expect(made.read("inner/.terraform.lock.hcl")).toContain('"3.1.0"');
});

describe.each(["terraform=0.13.7", "terraform=0.12.31"])("%s", (core) => {
  const PET = 'provider "random" {\n version = "2.3.0"\n}\nresource "random_pet" "a" {}\n';
  function oldProject(source: string) {
    const made = project({ core });
    const binary = providerBinary("random", "2.3.0");
    // Terraform 0.12 uses a binary in the directory, and 0.13 copies one from the mirror.
    cpSync(binary, made.path(basename(binary)));
    made.write("main.tf", source);
    return made.init();
  }

  test("a core that a provisioner starts has its own providers", async () => {
    const inner = "cd inner && $CORE init >init.log && $CORE apply -auto-approve >apply.log";
    const { made, status } = await expectSameAsDirect(
      () => oldProject(provisioned(inner).replace("terraform_data", "random_pet")),
      (each, prefix) => {
        each.write("inner/main.tf", password("3.9.0"));
        each.env.CORE = program(TERRAFORM);
        return apply(each, prefix);
      },
    );
    expect([status, made.instances("inner/terraform.tfstate")["random_password.a"].length]).toEqual([0, 12]);
    expect(await made.calls("method:apply")).toMatchObject([{ address: "random_pet.p" }]);
  });

  test("core still makes its check: of the checksum in 0.13, and of the constraint in 0.12", async () => {
    const { status } = await expectSameAsDirect(
      () => oldProject(PET),
      (each, prefix) => {
        if (core.includes("0.13")) each.edit(".terraform/plugins/selections.json", /h1:./, "h1:!");
        else each.edit("main.tf", "2.3.0", "2.2.0");
        return apply(each, prefix);
      },
    );
    expect(status).toBe(1);
  });
});

test("a module that is archived gets a warning first, and after `relocate` its plan is unchanged", async () => {
  const source = `${requiring({ archive: "2.8.0" })}data "archive_file" "a" {
    type = "zip"\n source_dir = path.module\n output_path = "\${path.module}/../a.zip"
    excludes = [".terraform", ".terraform/**", ".terraform*", "*.tfstate*"]\n}
    resource "terraform_data" "b" {\n triggers_replace = data.archive_file.a.output_sha\n}\n`;
  const plan = ["terraform", "plan", "-detailed-exitcode"];
  const { made, status, stderr } = await expectSameAsDirect(
    () => configured(source),
    async (each, prefix) => {
      await each.must(["terraform", ...APPLY]);
      if (prefix.length > 0) {
        const warned = await each.exec(["sh", "-c", '"$@" 2>&1', "-", ...prefix, ...plan]);
        expect(warned.stdout).toMatch(/^tfwire: warning: source_dir at main.tf:8 .*\n.*run: tfwire relocate\n/);
        await each.must(["tfwire", "relocate"]);
      }
      return each.exec([...prefix, ...plan]);
    },
  );
  expect([status, made.has(".tfwire"), /warning/.test(stderr)]).toEqual([0, false, false]);
  expect(await made.json("sessions")).toHaveLength(2);
  await made.must(["tfwire", "relocate", "--back"]);
  expect(await made.json("sessions", "--db", ".tfwire/recording.db")).toHaveLength(2);
});

describe("a script that is named terraform", () => {
  const REAL = program(TERRAFORM);
  const NEXT_ON_PATH = '"$(type -ap terraform | grep -vxF "$0" | head -1)"';

  /** Runs an apply in a project whose `terraform` on PATH is `script`. Returns its sessions. */
  async function applyThrough(script: string, prepare = async (_made: Project) => {}) {
    const { made, status } = await expectSameAsDirect(
      () => configured(password("3.6.1")),
      async (each, prefix) => {
        await prepare(each);
        const path = each.write("../launcher/terraform", `#!/bin/bash\n${script}\n`, 0o755);
        each.env.PATH = `${dirname(path)}:${each.env.PATH}`;
        return apply(each, prefix);
      },
    );
    expect(status).toBe(0);
    return { made, sessions: await made.json("sessions") };
  }

  test.each([
    ["passes the command on to the next one on PATH", `exec ${NEXT_ON_PATH} "$@" -lock-timeout=5m`],
    ["runs init first, through PATH", `${NEXT_ON_PATH} init && exec ${NEXT_ON_PATH} "$@"`],
    ["starts itself again", `[ -n "$AGAIN" ] || AGAIN=1 exec terraform "$@"; echo again >ran; exec ${REAL} "$@"`],
    ["runs two cores by their path", `${REAL} validate && exec ${REAL} "$@"`],
  ])("and %s makes one session, with the apply", async (_name, script) => {
    const { made, sessions } = await applyThrough(script);
    expect(sessions).toMatchObject([{ id: 1, gap: null, core_version: "1.15.5" }]);
    expect(await made.calls("method:apply")).toHaveLength(1);
  });

  test("and changes to another directory has that directory's build run there", async () => {
    const { sessions } = await applyThrough(`exec ${REAL} -chdir=other "$@"`, async (made) => {
      made.write("other/main.tf", password("3.1.0"));
      await made.must([REAL, "-chdir=other", "init"]);
    });
    expect(sessions).toMatchObject([{ gap: expect.stringContaining("another directory") }]);
  });

  test("is asked for its version in core's directory", async () => {
    const made = project();
    made.write("sub/main.tf", ONE_PET);
    const path = made.write("../launcher/terraform", `#!/bin/sh\npwd >>../asked\nexec ${REAL} "$@"\n`, 0o755);
    made.env.PATH = `${dirname(path)}:${made.env.PATH}`;
    await made.must(["tfwire", "run", "--", "sh", "-c", "cd sub && terraform init && terraform validate"]);
    expect(await made.json("sessions")).toMatchObject([{ core_version: "1.15.5" }]);
    expect(made.read("asked")).toBe(`${made.path("sub")}\n`.repeat(3));
  });
});

test("one `run` within another records the apply in both", async () => {
  const made = await configured();
  await made.must(["tfwire", "run", "--db", "outer.db", "--", ...made.recorded(...APPLY)]);
  expect(await made.calls("method:apply")).toHaveLength(1);
  expect(await made.calls("method:apply", "--db", "outer.db")).toHaveLength(1);
});

test("exported shell options reach a provisioner and a provider as they are", async () => {
  const made = project();
  made.write("main.tf", `${REQUIRING_SCRIPTED}data "scripted_info" "a" {\n name = "SHELLOPTS"\n}\n`);
  made.write("more.tf", provisioned("env | grep ^SHELLOPTS >seen"));
  overrideWith(made, fakePlugin("environment"));
  const command = `ulimit -Sn 300; exec env SHELLOPTS=errexit:pipefail tfwire run -- env terraform ${APPLY.join(" ")}`;
  await made.must(["sh", "-c", command]);
  expect(made.read("seen")).toMatch(/^SHELLOPTS=(?!.*privileged).*errexit.*pipefail/);
  expect(made.instances()["data.scripted_info.a"].value).toMatch(/^(?!.*privileged).*errexit.*pipefail/);
});

test("with only tofu on PATH, an acceptance test is left to fetch Terraform", async () => {
  const made = project({ core: OPENTOFU });
  made.env.PATH = `${made.path("../bin")}`;
  const { stdout } = await made.must(["tfwire", "run", "--", "/bin/sh", "-c", "echo ${TF_ACC_TERRAFORM_PATH-unset}"]);
  expect(stdout).toBe("unset\n");
});
