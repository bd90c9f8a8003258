/** Checks the Go provider of the tests with gofmt and go vet. */
import { execFileSync } from "node:child_process";
import { GO_PROVIDER, goEnvironment } from "./go.js";

const options = { cwd: GO_PROVIDER, env: { ...process.env, ...goEnvironment(process.env.PATH) } };

execFileSync("go", ["vet", "./..."], { ...options, stdio: "inherit" });

// gofmt lists the files that it would change, and succeeds in any case.
const unformatted = execFileSync("gofmt", ["-l", "."], { ...options, encoding: "utf8" });
if (unformatted) {
  console.error(`Run gofmt -w on these files in ${GO_PROVIDER}:\n${unformatted}`);
  process.exitCode = 1;
}
