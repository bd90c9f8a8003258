/** What `explain` says of each bug of test/go/provider, in an acceptance test and with the provider as a binary. */
import { describe, expect, test } from "vitest";
import { APPLY } from "../support/harness.js";
import { go, goProject, notesProject, TOKEN, unasked } from "./support.js";

/** Runs acceptance tests that fail because of a bug. `said` is from the tests' own output. */
async function failingTests(bug: string, said: string, ...args: string[]) {
  const made = goProject();
  const command = ["tfwire", "run", "--", ...go("test", ...args)];
  const { status, stdout } = await made.exec(command, { env: { NOTES_BUGS: bug } });
  expect(stdout).toContain(said);
  expect(status).toBe(1);
  await made.expectNothingLeft();
  return { made, findings: unasked(await made.json("explain")), text: (await made.tfwire("explain")).stdout };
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

  test("a panic, which ends the test's process", async () => {
    const { findings, text } = await failingTests(
      "panic-in-update",
      "panic: the note has no revision",
      "./internal/note",
      "-run=Lifecycle",
    );
    expect(findings).toMatchObject([
      {
        rule: "crash",
        blame: "provider",
        test: { name: "TestAccLifecycle", step: 2 },
        address: "notes_note.test",
        guess: false,
      },
    ]);
    expect(text).toContain("output of `go test`");
  });
});

describe("the provider as a binary that core launches", () => {
  async function applyWith(bug: string, expectedStatus = 1) {
    const { made, build } = await notesProject(`resource "notes_note" "many" {
      count = 5
      title = "Note \${count.index}"
    }`);
    const command = ["tfwire", "run", "--provider", build, "--", "terraform", ...APPLY];
    const { status } = await made.exec(command, { env: { NOTES_BUGS: bug } });
    expect(status).toBe(expectedStatus);
    return made;
  }

  test("a panic in one of five creates is explained with its stack trace", async () => {
    const findings = await (await applyWith("panic-in-create")).findings();
    expect(findings).toMatchObject([{ rule: "crash", blame: "provider", type: "notes_note" }]);
    expect(findings[0].panic).toMatch(/^panic: the note has no owner[\s\S]*internal\/note\/resource\.go/);
    // Creates that start together look alike in the log, so there may be only a likely address.
    expect([null, "notes_note.many[3]"]).toContain(findings[0].address);
  });

  test("the HTTP exchange of each create is on its call, without the token", async () => {
    const made = await applyWith("", 0);
    const creates = await made.calls("method:apply");
    expect(creates).toHaveLength(5);
    for (const { id, request } of creates) {
      const [{ http }] = await made.json("show", String(id));
      expect(http).toMatchObject([
        { method: "POST", status: 201, response_body: expect.stringContaining(request.config.title) },
      ]);
      expect(JSON.stringify(http)).not.toContain(TOKEN);
    }
  });

  test("a panic at the start is a crash, and leads its finding", async () => {
    expect(await (await applyWith("panic-at-start")).findings()).toMatchObject([
      { rule: "crash", message: expect.stringContaining("the table of regions is empty") },
    ]);
  });
});
