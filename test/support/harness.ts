import { execFileSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, expect, vi } from "vitest";
import { MAIN, Sandbox, type SandboxOptions } from "../../scripts/sandbox.js";
import type { RunningServer } from "../../scripts/servers.js";
import { program, ROOT, TERRAFORM } from "../../scripts/toolbox.js";
import { isOutOfReach, UNPRIVILEGED_ID } from "../../scripts/unprivileged.js";
import { type Json, JsonNumber, parseJson } from "../../src/values/json.js";

export { APPLY, DESTROY } from "../../scripts/sandbox.js";

const cleanUps: (() => unknown)[] = [];
afterAll(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
});

/** Runs when the test file is done. */
export function atEnd(cleanUp: () => unknown) {
  cleanUps.push(cleanUp);
}

/** JSON as plain data. A number that a float would change becomes `{ digits }`. */
export function exactJson(text: string) {
  const plain = (json: Json): unknown => {
    if (json instanceof JsonNumber)
      return String(Number(json.text)) === json.text ? Number(json.text) : { digits: json.text };
    if (json instanceof Map) return Object.fromEntries([...json].map(([key, member]) => [key, plain(member)]));
    return Array.isArray(json) ? json.map(plain) : json;
  };
  return JSON.parse(JSON.stringify(plain(parseJson(text))));
}

export const jsonLines = (text: string) => text.split("\n").filter(Boolean).map(exactJson);

export const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 60_000, interval: 50 });

export class Project extends Sandbox {
  tfwire(...args: string[]) {
    return this.exec(["tfwire", ...args]);
  }

  core(...args: string[]) {
    return this.exec([this.coreName, ...args]);
  }

  run(...args: string[]) {
    return this.exec(this.recorded(...args));
  }

  async record(...args: string[]) {
    await this.must(this.recorded(...args));
    return this;
  }

  async json(...args: string[]) {
    const { stdout, stderr, status } = await this.tfwire(...args, "--json");
    if (status !== 0 && status !== 1) throw new Error(stderr);
    return jsonLines(stdout);
  }

  calls(...args: string[]) {
    return this.json("calls", "--session", "all", ...args);
  }

  findings(...args: string[]) {
    return this.json("explain", "--session", "all", ...args);
  }

  async errors(...args: string[]) {
    return (await this.findings(...args)).filter(({ severity }) => severity === "error");
  }

  /** The instances in the state file, by address. */
  instances(file = "terraform.tfstate") {
    const entries = exactJson(this.read(file)).resources.flatMap((resource) =>
      resource.instances.map(({ index_key: key, attributes }) => {
        const name = [resource.module, resource.mode === "data" && "data", resource.type, resource.name]
          .filter(Boolean)
          .join(".");
        return [name + (key === undefined ? "" : `[${JSON.stringify(key)}]`), attributes];
      }),
    );
    return Object.fromEntries(entries);
  }

  async serve(start: () => Promise<RunningServer>) {
    const server = await start();
    atEnd(server.close);
    Object.assign(this.env, server.env);
    return this;
  }

  /** Gives an initialised project to a user who is not root. Returns the options that run a command as that user. */
  async handOver() {
    if (UNPRIVILEGED_ID === undefined) return {};
    if ([ROOT, process.execPath, program(TERRAFORM)].some(isOutOfReach)) {
      // The CLI and the providers are links into the checkout.
      await this.must([
        "sh",
        "-c",
        "for each in ../bin .terraform; do cp -RL $each copy && rm -r $each && mv copy $each; done",
      ]);
      const copy = join(this.root, "tfwire");
      for (const name of ["dist", "node_modules", "package.json"])
        cpSync(join(ROOT, name), join(copy, name), { recursive: true });
      const node = isOutOfReach(process.execPath) ? join(this.root, "node/bin/node") : process.execPath;
      if (node !== process.execPath)
        cpSync(join(process.execPath, "../.."), join(node, "../.."), { recursive: true, verbatimSymlinks: true });
      this.provideTfwire(node, MAIN.replace(ROOT, `${copy}/`));
    }
    await this.must(["chown", "-hR", String(UNPRIVILEGED_ID), this.root]);
    return { uid: UNPRIVILEGED_ID };
  }

  /** The live processes that were started here, or that mention one of `paths`. */
  processes(...paths: string[]) {
    const table = execFileSync("ps", ["axeww", "-o", "pid=,ppid=,stat=,command="], {
      encoding: "utf8",
      maxBuffer: 2 ** 28,
    });
    return table
      .split("\n")
      .filter((row) => [`SANDBOX=${this.root}`, ...paths].some((mark) => row.includes(mark)))
      .map((row) => /^\s*(\d+)\s+(\d+)\s+(\S+)\s+(.*?)(?: [A-Za-z_][\w-]*=.*)?$/.exec(row) ?? [])
      .filter(([, , , state]) => !state?.startsWith("Z"))
      .map(([, pid, parent, , command]) => ({ pid: Number(pid), parent: Number(parent), command }));
  }

  /** No process of this project lives, and none of the recorders' directories is left. */
  async expectNothingLeft(...db: string[]) {
    const launches = (await this.json("sessions", ...db)).flatMap((session) => session.launches);
    const directories = [
      ...new Set<string>(
        launches.flatMap(({ handshake }) => /\/tmp\/tfwire-[^/]+\/./.exec(handshake)?.map(dirname) ?? []),
      ),
    ];
    await eventually(() => {
      expect(this.processes(...directories)).toEqual([]);
      expect(directories.filter(existsSync)).toEqual([]);
    });
  }
}

export function project(options: SandboxOptions = {}) {
  const made = new Project(options);
  atEnd(() => made.remove());
  return made;
}

/** A copy of a scenario, initialised. */
export const scenario = (name: string, core?: string) => project({ scenario: name, core }).init();

/** A `required_providers` block for providers of the mirror, given as `{ random: "3.9.0" }`. */
export function requiring(providers: Record<string, string>) {
  const lines = Object.entries(providers).map(
    ([name, version]) =>
      `    ${name} = { source = "registry.terraform.io/hashicorp/${name}", version = "${version}" }\n`,
  );
  return `terraform {\n  required_providers {\n${lines.join("")}  }\n}\n`;
}

export const ONE_PET = `${requiring({ random: "3.9.0" })}resource "random_pet" "a" {}\n`;

export function configured(source = ONE_PET, options: SandboxOptions = {}) {
  const made = project(options);
  made.write("main.tf", source);
  return made.init();
}

/** The same value however often it is asked for, made on first use. */
export function shared<T>(make: () => Promise<T>) {
  let made: Promise<T> | undefined;
  return () => {
    made ??= make();
    return made;
  };
}

/** Core's error titles, in order of name. */
export const errorTitles = (output: string) => [...output.matchAll(/^Error: (.*)$/gm)].map(([, title]) => title).sort();
