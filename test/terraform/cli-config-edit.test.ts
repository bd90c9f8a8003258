import { describe, expect, test } from "vitest";
import { devOverrides, parseConfigFile } from "../../src/terraform/cli-config.js";
import { addOverride, removeOverride } from "../../src/terraform/cli-config-edit.js";
import { CLI_CONFIG, SAVED_AS } from "./samples.js";

describe.each(Object.entries(SAVED_AS))("saved with %s", (name, save) => {
  const SOURCES = [
    CLI_CONFIG,
    "",
    "disable_checkpoint = true\n",
    "provider_installation {\n  direct {}\n}\n",
    'provider_installation { dev_overrides { "x/y" = "/z" } }\n',
    CLI_CONFIG.replace("team/thing", "hashicorp/random"),
  ];
  test.each(SOURCES)("overrides are added, and removing them in either order restores every byte: %j", (source) => {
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
