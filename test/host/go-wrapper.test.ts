import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { installGoWrapper, withoutTestLog } from "../../src/host/go-wrapper.js";
import { scratch } from "../support/scratch.js";

/** A `go` that prints its environment, behind the wrapper. The private directory has a name that needs quoting. */
function wrapped() {
  const files = scratch({ "it's 100%/probe": "" });
  const directory = files.path("it's 100%");
  files.write("bin/go", `#!${process.execPath}\nconsole.log(JSON.stringify(process.env));\n`, 0o755);
  const userPath = `${files.path("bin")}:/usr/bin:/bin`;
  const { PATH } = installGoWrapper(directory, { PATH: userPath });
  const run = (command: string[], env = {}) =>
    JSON.parse(execFileSync("/usr/bin/env", command, { env: { PATH, ...env }, encoding: "utf8" }));
  return { directory, userPath, run };
}

const logSettings = (env) => Object.fromEntries(Object.entries(env).filter(([name]) => name.includes("LOG")));

test.each([
  [["go", "test", "./..."], {}],
  [["go", "-C", "provider", "test"], {}],
  [["go", "test"], { TF_LOG: "" }],
  [["go", "test"], { TF_LOG_CORE: "debug", TF_LOG_PROVIDER: "debug" }],
])("%j with %j logs into the private directory", (command, env) => {
  const { directory, run } = wrapped();
  expect(logSettings(run(command, env))).toEqual({
    ...env,
    TF_ACC_LOG_PATH: `${directory}/test-logs/all.log`,
    TF_LOG_PATH_MASK: `${directory}%/test-logs/%.120x.log`,
  });
});

test.each(["TF_LOG", "TF_LOG_PATH", "TF_ACC_LOG_PATH", "TF_LOG_PATH_MASK", "TF_LOG_SDK_PROTO", "TF_LOG_PROVIDER_AWS"])(
  "go test with the user's %s gets no other setting",
  (name) => {
    expect(logSettings(wrapped().run(["go", "test"], { [name]: "x" }))).toEqual({ [name]: "x" });
  },
);

test("other go commands get the user's PATH and variables", () => {
  const { userPath, run } = wrapped();
  const env = { SHELLOPTS: "errexit:pipefail", "TF_VAR_my-var": "1" };
  const seen = run(["go", "build", "./test"], env);
  expect(seen).toMatchObject({ ...env, PATH: userPath });
  expect(logSettings(seen)).toEqual({});
});

test("the wrapper finds go when it is run by its path, with another PATH", () => {
  const { directory, run } = wrapped();
  expect(run([`${directory}/go/go`, "version"], { PATH: "/nonexistent" }).PATH).toBe("/nonexistent");
});

test("without Go there is no wrapper", () => {
  const { root } = scratch();
  expect(installGoWrapper(root, { PATH: root })).toEqual({});
});

test("core gets none of tfwire's log settings, and all of the user's", () => {
  const { directory, run } = wrapped();
  const fromLibrary = { TF_LOG: "TRACE", TF_LOG_PATH: `${directory}/test-logs/54.log` };
  const ofCore = { ...logSettings(run(["go", "test"])), ...fromLibrary };
  const empty = { TF_LOG: "", TF_LOG_CORE: "", TF_LOG_PATH: "", TF_LOG_PROVIDER: "" };
  expect(withoutTestLog(ofCore, directory)).toStrictEqual(empty);

  const ofUser = { TF_LOG: "TRACE", TF_LOG_PATH: "/logs/a", TF_ACC_LOG_PATH: "/logs/a", TF_LOG_PATH_MASK: "/logs/%s" };
  expect(withoutTestLog(ofUser, directory)).toStrictEqual(ofUser);
});
