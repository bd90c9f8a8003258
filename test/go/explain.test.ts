/** What `explain` says of each bug of test/go/provider, in an acceptance test and with the provider as a binary. */
import { describe, expect, test } from "vitest";
import { go, goProject } from "./support.js";

/** Runs acceptance tests that fail because of a bug. `said` is from the tests' own output. */
async function failingTests(bug: string, said: string, ...args: string[]) {
  const made = goProject();
  const command = ["tfwire", "run", "--", ...go("test", ...args)];
  const { status, stdout } = await made.exec(command, { env: { NOTES_BUGS: bug } });
  expect(stdout).toContain(said);
  expect(status).toBe(1);
  await made.expectNothingLeft();
  return { made, findings: await made.json("explain"), text: (await made.tfwire("explain")).stdout };
}

describe("a failing acceptance test is explained with its name, step, resource and attribute", () => {
  test("an inconsistent result, among the tests of all packages", async () => {
    const { findings, text } = await failingTests("inconsistent-result", "Step 2/3 error", "./...");
    expect(findings).toMatchObject([
      {
        rule: "inconsistent-result",
        test: { name: "TestAccLifecycle", step: 2 },
        address: "notes_note.test",
        path: ".title",
        confirmed: true,
      },
    ]);
    expect(text).toMatch(/TestAccLifecycle.*step 2[\s\S]*notes_note\.test[\s\S]*\.title/);
  });

  test("an invalid plan of a new resource, in a subtest", async () => {
    const { findings } = await failingTests(
      "invalid-plan",
      "--- FAIL: TestAccNote_body/two_lines",
      "./internal/note",
      "-run=body",
    );
    expect(findings).toMatchObject([
      {
        rule: "invalid-plan",
        test: { name: "TestAccNote_body/two_lines", step: 1 },
        address: "notes_note.test",
        path: ".body",
      },
    ]);
  });

  test.each([
    ["the framework", "./internal/note", "notes_note.test", ".title"],
    ["SDKv2", "./internal/folder", "notes_folder.test", ".description"],
  ])("a plan that is not empty after an apply, on %s", async (_, folder, address, path) => {
    const { findings, text } = await failingTests("perpetual-diff", "plan was not empty", folder, "-run=Lifecycle");
    expect(findings).not.toEqual([]);
    for (const finding of findings) {
      expect(finding).toMatchObject({
        rule: "perpetual-diff",
        test: { name: "TestAccLifecycle", step: 2 },
        address,
        path,
      });
    }
    expect(text).toMatch(/TestAccLifecycle.*step 2/);
  });
});
