import { defineConfig } from "vitest/config";

// Most tests run real CLIs and providers, which are slow on a busy machine. No test asserts a time.
const patience = { testTimeout: 300_000, hookTimeout: 300_000, globalSetup: "test/support/build-fakes.ts" };

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      { test: { ...patience, name: "default", include: ["test/**/*.test.ts"], exclude: ["test/heavy/**"] } },
      {
        test: {
          ...patience,
          name: "heavy",
          include: ["test/heavy/**/*.test.ts"],
          testTimeout: 1_800_000,
          hookTimeout: 900_000,
        },
      },
    ],
  },
});
