import { defineConfig } from "vitest/config";

/** Suites with a command of their own, each in the folder of its name. */
const SLOW = ["heavy", "install"];

// Most tests run real CLIs and providers, which are slow on a busy machine. No test asserts a time.
const patience = (ms: number) => ({ testTimeout: ms, hookTimeout: ms, globalSetup: "test/support/build-fakes.ts" });

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      {
        test: {
          ...patience(300_000),
          name: "default",
          include: ["test/**/*.test.ts"],
          exclude: SLOW.map((name) => `test/${name}/**`),
        },
      },
      ...SLOW.map((name) => ({ test: { ...patience(1_800_000), name, include: [`test/${name}/*.test.ts`] } })),
    ],
  },
});
