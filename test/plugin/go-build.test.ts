/** test/e2e/tls.test.ts reads the real CLIs, which have both forms of the header. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { demandsOfCore } from "../../src/plugin/core-demands.js";
import { readGoBuild } from "../../src/plugin/go-build.js";
import { CURRENT_DEMANDS } from "../../src/plugin/tls-demands.js";
import { scratch } from "../support/scratch.js";

const header = (flags: string) => `\xff Go buildinf:\x08${flags}`.padEnd(32, "\0");
const GRPC = "\ndep\tgoogle.golang.org/grpc/cmd/x\tv1.1.0\ndep\tgoogle.golang.org/grpc\tv1.53.0\th1:x\n";
const INLINE = `${header("\x02")}\x08go1.23.3${GRPC}build\tDefaultGODEBUG=a=1,b=0\n`;
const read = (text: string) => readGoBuild(scratch().write("core", Buffer.from(text, "latin1")));

test("the build is found far from both ends of a file, and where it spans two reads", () => {
  const before = "\0".repeat(2 ** 20 - 16);
  expect(read(before + INLINE + "\0".repeat(2 ** 21))).toEqual({ goMinor: 23, grpcMinor: 53, godebug: "a=1,b=0" });
});

test.each([
  ["an empty file", ""],
  ["a mark that is not aligned", `x${INLINE}`],
  ["a program without grpc-go", `${header("\x02")}\x08go1.23.3\n`],
  ["pointers in a file that is not ELF", `${header("\0")}go1.13${GRPC}`],
])("%s gives no build", (_, text) => {
  expect(read(text)).toBeUndefined();
});

test("a core that is no Go program, or has gone, counts as a current one", async () => {
  const child = spawn("sleep", ["600"], { stdio: "ignore", env: { PATH: process.env.PATH } });
  onTestFinished(() => void child.kill("SIGKILL"));
  expect(demandsOfCore(child.pid)).toEqual(CURRENT_DEMANDS);
  child.kill("SIGKILL");
  await once(child, "exit");
  expect(demandsOfCore(child.pid)).toEqual(CURRENT_DEMANDS);
});
