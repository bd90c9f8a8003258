import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { commandWith, stdioWith, takeInheritance } from "../../src/host/inheritance.js";
import { SHELL } from "../../src/system/shell.js";
import { scratch } from "../support/scratch.js";

const INHERIT = readFileSync(new URL("../../src/host/inherit.sh", import.meta.url), "utf8");

test.each(["/bin/sh", SHELL[0]])(
  "%s notes the ignored signals, the descriptors, the limit and every variable",
  (shell) => {
    const script = scratch().write("entry", `#!${shell}\n${INHERIT}\nexec env -0\n`, 0o755);
    const setUp = `trap '' HUP USR2; ulimit -Sn 99; exec env 'a-b=c\nd' "$0" 3<"$1" 9<"$1"`;
    const printed = execFileSync("/bin/sh", ["-c", setUp, script, "/dev/null"], { env: {}, encoding: "utf8" });
    const env = Object.fromEntries(printed.split("\0").map((each) => each.split(/=(.*)/s)));
    expect(takeInheritance(env)).toEqual({
      ignoredSignals: ["HUP", "USR2"],
      descriptors: expect.arrayContaining([3, 9]),
      softFileLimit: "99",
    });
    expect([env["a-b"], Object.keys(env).filter((name) => /tfwire/i.test(name))]).toEqual(["c\nd", []]);
  },
);

test("a command gets a shell only if it needs one, and descriptors keep their numbers", () => {
  const nothing = takeInheritance({});
  expect([commandWith(nothing, ["a"], {}), stdioWith(nothing, "pipe")]).toEqual([["a"], ["pipe", "pipe", "pipe"]]);
  expect(stdioWith({ ...nothing, descriptors: [4] }, "inherit").slice(3)).toEqual(["ignore", 4]);

  const env = { PATH: "/usr/bin:/bin", BASHOPTS: "nullglob" };
  const inherited = { ...nothing, ignoredSignals: ["HUP"], softFileLimit: "99" };
  const [shell, ...args] = commandWith(
    inherited,
    ["sh", "-c", "kill -HUP $$; ulimit -Sn; echo $BASHOPTS | grep -o nullglob"],
    env,
  );
  expect(execFileSync(shell, args, { env, encoding: "utf8" })).toBe("99\nnullglob\n");
});
