import { copyFileSync, cpSync } from "node:fs";
import { basename } from "node:path";
import { expect } from "vitest";
import { unordered } from "./expectations.js";
import { exactJson, type Project, project } from "./harness.js";

/** Leaves a project no way to install a provider. */
export function withoutProviders(made: Project) {
  made.write("../home/.terraformrc", 'provider_installation {\n  filesystem_mirror { path = "/nonexistent" }\n}\n');
  return made;
}

export async function exported(recorded: Project, ...flags: string[]) {
  await recorded.must(["tfwire", "export", "--session", "all", "-o", "fixture.json", ...flags]);
  return recorded.path("fixture.json");
}

export const replaying = (made: Project, args: readonly string[], ...flags: string[]) => [
  "tfwire",
  "replay",
  "fixture.json",
  ...flags,
  "--",
  made.coreName,
  ...args,
];

/** A fresh directory with a fixture, where no provider can be installed and no server runs. */
export async function freshReplay(fixture: string, from: string | Project, core?: string) {
  const made = project({ scenario: typeof from === "string" ? from : undefined, core });
  if (typeof from !== "string") made.write("main.tf", from.read("main.tf"));
  withoutProviders(made);
  copyFileSync(fixture, made.path("fixture.json"));
  await made.must(replaying(made, ["init"]));
  return made;
}

export const stateOf = (made: Project) => ({
  outputs: exactJson(made.read("terraform.tfstate")).outputs,
  instances: made.instances(),
});

/** The same state, up to a permutation of instances, and but for the attributes that are `secret`. */
export function expectSameState(
  actual: ReturnType<typeof stateOf>,
  expected: ReturnType<typeof stateOf>,
  secret = /^$/,
) {
  const shape = ({ outputs, instances }) => ({
    outputs,
    addresses: Object.keys(instances),
    resources: unordered(
      Object.entries(instances).map(([address, attributes]) => {
        const name = address.replace(/\[\d+\]$/, "");
        return {
          name,
          ...Object.fromEntries(Object.entries(attributes).filter(([key]) => !secret.test(`${name}.${key}`))),
        };
      }),
    ),
  });
  expect(shape(actual)).toEqual(shape(expected));
}

/** What a checkout of a project would have: no state, no data directory, no recording and no provider to install. */
export function checkoutOf(recorded: Project, core?: string) {
  const made = project({ core, name: "another name" });
  const isIgnored = (path: string) =>
    /^(\.terraform|\.tfwire|\.terragrunt-cache|terraform\.tfstate.*)$/.test(basename(path));
  cpSync(recorded.directory, made.directory, { recursive: true, filter: (path) => !isIgnored(path) });
  return withoutProviders(made);
}
