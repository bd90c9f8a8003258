/** Core's files, as people really save them. */
import { describe, expect, test } from "vitest";
import { withoutVariables } from "../../src/model/command-line.js";
import { declaredBackend } from "../../src/replay/guard.js";
import { decodeText } from "../../src/system/files.js";
import { devOverrides, mergedConfig, parseConfigFile, readCliConfig } from "../../src/terraform/cli-config.js";
import { addOverride, removeOverride } from "../../src/terraform/cli-config-edit.js";
import { hclString, parseHcl } from "../../src/terraform/hcl.js";
import { parseLockFile } from "../../src/terraform/installed.js";
import { parseReattach } from "../../src/terraform/reattach.js";
import { readSnapshot } from "../../src/terraform/snapshot.js";
import { workspaceOf } from "../../src/terraform/workspace.js";
import { fc, text } from "../support/arbitraries.js";
import { project } from "../support/harness.js";

const SAVED_AS = {
  clean: (source: string) => Buffer.from(source),
  CRLF: (source: string) => Buffer.from(source.replaceAll("\n", "\r\n")),
  BOM: (source: string) => Buffer.from(`\uFEFF${source}`),
  "UTF-16": (source: string) => Buffer.from(`\uFEFF${source}`, "utf16le"),
  comments: (source: string) => Buffer.from(`// a "note" {\n/* and } another */\n${source}\n// the end`),
  "tabs and no last newline": (source: string) => Buffer.from(source.replaceAll("  ", "\t").trimEnd()),
};

const CONFIG =
  'plugin_cache_dir = "$HOME/cache"\ncredentials "a.test" {\n  token = "t#}" # why\n}\nprovider_installation {\n  dev_overrides { # mine\n    "team/thing" = "/my dir"\n  }\n  direct {\n    exclude = ["a/b", "c/d",]\n  }\n}\n';
const LOCK = 'provider "registry.opentofu.org/a/b" {\n  version = "1.2.3"\n  hashes = [\n    "h1:x/y+z=",\n  ]\n}\n';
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

describe.each(Object.entries(SAVED_AS))("saved with %s", (name, save) => {
  test("a CLI configuration, a lock file and a state read the same", async () => {
    expect([...devOverrides([parseConfigFile("rc", decodeText(save(CONFIG)))], "tofu")]).toEqual([
      ["registry.opentofu.org/team/thing", "/my dir"],
    ]);
    expect([...parseLockFile(decodeText(save(LOCK)))]).toEqual([["registry.opentofu.org/a/b", "1.2.3"]]);
    expect((await readSnapshot("state", save(STATE))).instances).toMatchObject([
      { address: 'module.m.t.n["a \\"b\\" $${c}"]', sensitive: [["id"]] },
    ]);
  });

  const SOURCES = [
    CONFIG,
    "",
    "disable_checkpoint = true\n",
    "provider_installation {\n  direct {}\n}\n",
    'provider_installation { dev_overrides { "x/y" = "/z" } }\n',
    CONFIG.replace("team/thing", "hashicorp/random"),
  ];
  test.each(SOURCES)("overrides are added, and taken out in either order to the very byte: %j", (source) => {
    const original = name === "UTF-16" ? source : save(source).toString();
    const first = addOverride(original, "registry.terraform.io/hashicorp/random", "/shim 1", ["direct {}"]);
    const second = addOverride(first.source, "a.test/b/c", '/shim "2"', ["direct {}"]);
    expect(Object.fromEntries(devOverrides([parseConfigFile("rc", second.source)], "terraform"))).toMatchObject({
      "registry.terraform.io/hashicorp/random": "/shim 1",
      "a.test/b/c": '/shim "2"',
    });
    const undo = [
      (each: string) => removeOverride(each, "/shim 1", first.edit, ["direct {}"]),
      (each: string) => removeOverride(each, '/shim "2"', second.edit, ["direct {}"]),
    ];
    expect([undo[0](undo[1](second.source)), undo[1](undo[0](second.source))]).toEqual([original, original]);
  });
});

test("the private configuration carries over credentials, hosts and mirrors from all files, JSON too", () => {
  const made = project();
  made.write(".terraformrc", CONFIG);
  made.write(
    ".terraform.d/credentials.tfrc.json",
    '{"credentials": {"a.test": {"token": "newer"}, "b.test": {"token": "b"}}}',
  );
  made.write(
    ".terraform.d/hosts.tfrc",
    'plugin_cache_dir = "/ignored"\nhost "c.test" {\n  services = { "modules.v1" = "https://c.test/m/" }\n}\n',
  );
  const merged = mergedConfig(
    readCliConfig("terraform", { HOME: made.directory }, "/"),
    new Map([["a.test/b/c", "/shim"]]),
  );
  expect(
    parseHcl(merged).map(({ keys, text: value, body }) => [
      keys.join(" "),
      value ?? body[0].text ?? body.map((item) => item.keys[0]).join(),
    ]),
  ).toEqual([
    ["plugin_cache_dir", "$HOME/cache"],
    ["credentials a.test", "newer"],
    ["credentials b.test", "b"],
    ["host c.test", "services"],
    ["provider_installation", "dev_overrides,direct"],
  ]);
  expect(
    readCliConfig("terraform", { HOME: made.directory, TF_CLI_CONFIG_FILE: ".terraformrc" }, made.directory),
  ).toHaveLength(1);
});

test("any text is a string in HCL, and never a template", () => {
  fc.assert(
    fc.property(fc.oneof(text, fc.constantFrom("${a}", "%{if}", "$${", '"\\')), (each) => {
      expect(parseHcl(`a = ${hclString(each)}`)[0].text).toBe(each);
      expect(hclString(each)).not.toMatch(/[$%]\{/);
    }),
  );
});

test("the state is found through -chdir, workspaces, -state and the local backend's settings", () => {
  const made = project();
  made.write("sub/data/environment", "blue\r\n");
  made.write(
    "other/.terraform/terraform.tfstate",
    '{"backend": {"type": "local", "config": {"path": "../x.tfstate"}}}',
  );
  made.write("remote/.terraform/terraform.tfstate", '{"backend": {"type": "s3"}}');
  const stateOf = (args: string, env = {}) =>
    workspaceOf(["terraform", ...args.split(" ")], made.directory, env).state?.read;
  expect(stateOf("-chdir=sub plan", { TF_DATA_DIR: "data" })).toBe(
    made.path("sub/terraform.tfstate.d/blue/terraform.tfstate"),
  );
  expect(stateOf("plan", { TF_CLI_ARGS_plan: "-state='my state'" })).toBe(made.path("my state"));
  expect([stateOf("-chdir=other apply"), stateOf("-chdir=remote apply")]).toEqual([made.path("x.tfstate"), undefined]);
});

test.each([
  ["a.tf", "terraform {\r\n  cloud {\r\n  }\r\n}", "cloud"],
  ["a.tofu", 'terraform {\n  backend "pg" {}\n}', "pg"],
  ["a.tf.json", '{"terraform": [{"backend": {"gcs": {}}}]}', "gcs"],
  [
    "a.tf",
    'terraform {\n  /* backend "s3" {} */\n}\nresource "a" "b" {\n  backend {\n  }\n  cloud {\n  }\n}',
    undefined,
  ],
  ["a.tf", 'locals {\n a = <<EOT\nterraform { backend "s3" {} }\nEOT\n}', undefined],
])("the backend in %s %j is %s", (name, source, backend) => {
  const made = project();
  made.write(name, source);
  expect(declaredBackend(made.directory)).toBe(backend);
});

test.each([
  "%s",
  "TF_REATTACH_PROVIDERS='%s'",
  "Provider started. To attach:\n\n\texport TF_REATTACH_PROVIDERS='%s'\n",
  `$env:TF_REATTACH_PROVIDERS='%s'`,
  'set "TF_REATTACH_PROVIDERS=%s"',
])("a reattach value is read from %j", (form) => {
  expect(parseReattach(form.replace("%s", '{"a/b":{"Addr":{"Network":"tcp","String":"127.0.0.1:1"}}}'))).toEqual([
    { provider: "a/b", protocol: 5, endpoint: { network: "tcp", address: "127.0.0.1:1" } },
  ]);
});

test("a command line keeps the names of variables, not their values", () => {
  expect(withoutVariables(["tofu", "--var", "a=b=c", "-var=d=e\nf", "-var-file=x", "-backend-config=k=v"])).toEqual([
    "tofu",
    "--var",
    "a=…",
    "-var=d=…",
    "-var-file=x",
    "-backend-config=k=…",
  ]);
});
