/** Seeded configurations with a remote backend. Core's own marks, from `show -json`, say what must be hidden. */
import { expect, test } from "vitest";
import { startStateServer } from "../../scripts/servers.js";
import { OPENTOFU, TERRAFORM } from "../../scripts/toolbox.js";
import { expectNoSecrets } from "../support/expectations.js";
import { Random } from "../support/generated/random.js";
import { plantSecrets } from "../support/generated/secrets.js";
import { APPLY, configured, type Project, project, requiring } from "../support/harness.js";
import { expectNoLeak, expectNoLeakInValues, withDecodings } from "../support/leaks.js";
import { exported, replaying } from "../support/replaying.js";

/** `SECRET_SEEDS=1-40` runs more of them. */
const [FIRST_SEED, LAST_SEED] = (process.env.SECRET_SEEDS ?? "1-2").split("-").map(Number);
const SEEDS = Array.from({ length: LAST_SEED - FIRST_SEED + 1 }, (_, index) => FIRST_SEED + index);

/** The strings in `value`, keys too, that lie where `marks` is true. */
function markedTexts(value: unknown, marks: unknown): string[] {
  if (typeof value === "string") return marks === true ? [value] : [];
  if (value === null || typeof value !== "object") return [];
  return Object.entries(value).flatMap(([key, member]) => [
    ...(marks === true && !Array.isArray(value) ? [key] : []),
    ...markedTexts(member, marks === true || marks?.[key]),
  ]);
}

/** What core would print as `(sensitive value)` in a plan. Short texts are left out, since they occur by chance. */
async function hiddenByCore(made: Project, args: string[]) {
  await made.must([made.coreName, "plan", "-out=../referee", ...args]);
  const { resource_changes: changes } = JSON.parse(
    (await made.must([made.coreName, "show", "-json", "../referee"])).stdout,
  );
  return changes
    .flatMap(({ change }) => markedTexts(change.after, change.after_sensitive))
    .filter((text) => text.length > 11);
}

function install(made: Project, { files, env }) {
  for (const [name, text] of Object.entries(files)) made.write(name, text);
  Object.assign(made.env, env);
}

test.each(SEEDS)(
  "seed %i: no planted secret is in any output, and the fixture replays with other secrets",
  async (seed) => {
    const core = seed % 2 === 0 ? OPENTOFU : TERRAFORM;
    const [first, rotated, ...others] = ["first", "rotated", "other first", "other rotated"].map((generation) =>
      plantSecrets(new Random(`secrets ${seed}`), generation),
    );
    const made = await project({ core }).serve(startStateServer);
    made.write("backend.tf", 'terraform {\n  backend "http" {}\n}\n');
    install(made, first);
    await made.init(`-backend-config=address=${made.env.STATE_SERVER}/state`);

    const secrets: string[] = [];
    const record = async (planted, command: readonly string[]) => {
      install(made, planted);
      const words = planted.secrets.flatMap((text) => text.match(/Z\w+7/g));
      secrets.push(...planted.secrets, ...words, ...(await hiddenByCore(made, planted.args)));
      const { stderr } = await made.must(made.recorded(...command, ...planted.args));
      expectNoSecrets(withDecodings(stderr), secrets, "run");
    };
    // No state has marks for a first plan, or for the new values of a later one.
    await record(first, ["plan"]);
    await expectNoLeakInValues(made, secrets);
    await record(first, APPLY);
    await record(rotated, ["plan"]);
    await expectNoLeak(made, [...new Set(secrets)]);
    const revealed = withDecodings(
      (await made.must(["tfwire", "calls", "--json", "--reveal", "--session", "all"])).stdout,
    );
    expect(secrets.filter((text) => revealed.includes(JSON.stringify(text).slice(1, -1))).length).toBeGreaterThan(20);

    const fixture = await exported(made, "--require-marks");
    for (const generations of [[first, rotated], others]) {
      const replayed = project({ core });
      replayed.write("fixture.json", made.read("fixture.json"));
      const steps = [
        [generations[0], ["init"]],
        [generations[0], APPLY],
        [generations[1], ["plan"]],
      ];
      for (const [planted, command] of steps) {
        install(replayed, planted);
        const { stderr } = await replayed.must(
          replaying(replayed, [...command, ...(command[0] === "init" ? [] : planted.args)]),
        );
        expectNoSecrets(stderr, planted.secrets, `replay of ${fixture}`);
      }
    }
  },
);

const ONE_PASSWORD = `${requiring({ null: "3.3.0", random: "3.9.0", local: "2.9.0", time: "0.14.0", cloudinit: "2.4.0" })}
variable "password" { sensitive = true }
variable "project" { default = "orders" }
locals {
  tags     = { project = var.project, owner = "platform-team", rotation = "disabled", region = "eu-central-1" }
  settings = { DB_HOST = "db.internal.example", DB_NAME = "orders", DB_USER = "orders-app", DB_PASS = var.password }
}
resource "random_pet" "service" {
  count   = 3
  prefix  = format("%s-%d", var.project, count.index)
  keepers = local.tags
}
resource "null_resource" "database" {
  triggers = merge(local.tags, { dsn = "postgres://orders-app:\${var.password}@db.internal.example/orders" })
}
resource "null_resource" "cache" {
  triggers = merge(local.tags, { dsn = "redis://\${var.project}.cache.example:6379" })
}
resource "local_file" "setting" {
  for_each = local.settings
  filename = "out/\${each.key}"
  content  = "\${each.key}=\${each.value}"
}
resource "local_file" "readme" {
  count    = 3
  filename = format("out/readme-%d.txt", count.index)
  content  = format("Service %s of %s", random_pet.service[count.index].id, var.project)
}
resource "time_static" "deployed" { triggers = local.settings }
data "cloudinit_config" "boot" {
  gzip          = false
  base64_encode = false
  part { content = "#!/bin/sh\\napt-get update\\n" }
  part { content = "#!/bin/sh\\nexport PASSWORD=\${var.password}\\n" }
}
`;

function stringsIn(json: unknown, path = ""): [string, string][] {
  if (typeof json === "string") return [[path, json]];
  if (json === null || typeof json !== "object") return [];
  return Object.entries(json).flatMap(([key, member]) => stringsIn(member, `${path}/${key}`));
}

test.each(["hunter2JJJhunter2", "disabled"])(
  "with the one password %s, the other strings stay readable",
  async (password) => {
    const made = await configured(ONE_PASSWORD);
    made.env.TF_VAR_password = password;
    for (const command of [["plan"], APPLY, ["plan"]]) await made.record(...command);
    const stringsOf = async (...flags: string[]) => {
      const calls = await made.calls("!method:schema,stream,shutdown", ...flags);
      return new Map(stringsIn(calls.map(({ request, response }) => ({ request, response }))));
    };
    const [shown, revealed] = [await stringsOf(), await stringsOf("--reveal")];
    const isOfPassword = (path: string, text: string) =>
      password === "disabled" && path.endsWith("/rotation") ? false : text.includes(password);
    const others = [...revealed].filter(([path, text]) => !isOfPassword(path, text));
    const hidden = others.filter(([path, text]) => shown.get(path) !== text);
    const distinct = (strings) => new Set(strings.map(([, text]) => text)).size;
    expect(others.length).toBeGreaterThan(1000);
    expect(hidden.length / others.length).toBeLessThan(0.05);
    // All that is hidden is the checksums of the one file that holds the password.
    expect(hidden.filter(([path]) => !/\/(id|content_\w+)$/.test(path))).toEqual([]);
    expect(distinct(hidden)).toBeLessThanOrEqual(6);
    expect([...shown.values()].filter((text) => text.includes(`DB_PASS=${password}`))).toEqual([]);
  },
);
