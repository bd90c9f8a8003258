/** The pinned Go, and the provider that the tests build with it. */
import { execFileSync } from "node:child_process";
import { delimiter, dirname, join } from "node:path";
import { GO, program, ROOT } from "./toolbox.js";

export const GO_PROVIDER: string = join(ROOT, "test/go/provider");

/** The user's settings that must hold in a sandbox too, where `HOME` is another: the caches and the source of modules. */
const USER_SETTINGS = ["GOCACHE", "GOMODCACHE", "GOPROXY", "GOSUMDB", "GONOSUMDB", "GOFLAGS"];

/** The variables that put the pinned Go before `path`. */
export function goEnvironment(path: string | undefined): Record<string, string> {
  const go = program(GO, "go");
  // An empty GOROOT has Go use its own, and not that of another Go on this machine.
  const pinned = { PATH: [dirname(go), path].join(delimiter), GOROOT: "", GOTOOLCHAIN: "local", CGO_ENABLED: "0" };
  const env = { ...process.env, ...pinned };
  const settings = execFileSync(go, ["env", "-json", ...USER_SETTINGS], { env, encoding: "utf8" });
  return { ...JSON.parse(settings), ...pinned };
}

/** Runs `go` or `gofmt` in the provider's module, and returns its stdout. Throws if it fails. */
export function runGoTool(name: "go" | "gofmt", ...args: string[]): string {
  const env = { ...process.env, ...goEnvironment(process.env.PATH) };
  return execFileSync(name, args, { cwd: GO_PROVIDER, env, encoding: "utf8" });
}
