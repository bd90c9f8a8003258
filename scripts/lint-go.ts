/** Checks the Go provider of the tests with gofmt and go vet. */
import { GO_PROVIDER, runGoTool } from "./go.js";

runGoTool("go", "vet", "./...");

// gofmt lists the files that it would change, and succeeds in any case.
const unformatted = runGoTool("gofmt", "-l", ".");
if (unformatted) {
  console.error(`Run gofmt -w on these files in ${GO_PROVIDER}:\n${unformatted}`);
  process.exitCode = 1;
}
