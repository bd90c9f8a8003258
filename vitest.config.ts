import { defineConfig } from "vitest/config";

/** The suites that run real programs, each in the folder of its name, with its time limit. No test asserts a time. */
const TIMEOUTS_MS = { e2e: 300_000, go: 600_000, heavy: 1_800_000, install: 1_800_000 };

/** The tests of the provider in Python are part of `go`, which installs the tools for both languages. */
const foldersOf = (suite: string): string[] => (suite === "go" ? ["go", "python"] : [suite]);

/** Unit tests take milliseconds, but a busy machine can hold up a property test for much longer. */
const UNIT_TIMEOUT_MS = 120_000;

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      {
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: Object.keys(TIMEOUTS_MS)
            .flatMap(foldersOf)
            .map((folder) => `test/${folder}/**`),
          testTimeout: UNIT_TIMEOUT_MS,
          // Loading the source again for each file would take longer than all the tests.
          isolate: false,
        },
      },
      ...Object.entries(TIMEOUTS_MS).map(([name, timeoutMs]) => ({
        test: {
          name,
          include: foldersOf(name).map((folder) => `test/${folder}/*.test.ts`),
          testTimeout: timeoutMs,
          hookTimeout: timeoutMs,
          globalSetup: "test/support/build-fakes.ts",
        },
      })),
    ],
  },
});
