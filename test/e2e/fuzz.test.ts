/** The checks of bad input that are slow or need a build. test/fuzz.test.ts has the others. */
import { execFileSync } from "node:child_process";
import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../scripts/toolbox.js";
import { parseFixture } from "../../src/fixture/read.js";
import { fixtureRecording } from "../../src/fixture/recording.js";
import { updateIndex } from "../../src/store/indexer.js";
import { fuzz } from "../support/arbitraries.js";
import { project } from "../support/harness.js";

test("a damaged fixture is indexed or refused, and never causes a crash", async () => {
  const fixture = readFileSync(join(ROOT, "test/compatibility/v1.json"));
  await fuzz((data) => updateIndex(fixtureRecording(parseFixture("f", data.toString()))), [fixture], 300);
});

test("input past a limit is refused, in a process with little memory", () => {
  const made = project();
  const huge = made.write("huge.json", "{");
  truncateSync(huge, 2 ** 30);
  const script = `
    const load = (file) => import(${JSON.stringify(join(ROOT, "dist/src/"))} + file);
    const [{ decodeMsgpack, parseType, openRecording }, { parseJson }, { parseHcl }] = await Promise.all(["index.js", "values/json.js", "terraform/hcl.js"].map(load));
    for (const refused of [
      () => decodeMsgpack(Buffer.alloc(5e6, 0x91), undefined),
      () => decodeMsgpack(Buffer.from("dfffffffff", "hex"), undefined),
      () => decodeMsgpack(Buffer.from("\\xab1e999999999", "latin1"), parseType('"number"')),
      () => parseJson("[".repeat(5e6)),
      () => parseHcl("a {".repeat(1e6)),
      () => openRecording(${JSON.stringify(huge)}),
    ]) await (async () => refused())().then(() => console.log("accepted"), (error) => console.log(error.name, error.message));`;
  const lines = execFileSync(process.execPath, ["--max-old-space-size=64", "--input-type=module", "-e", script], {
    encoding: "utf8",
  })
    .trim()
    .split("\n");
  const reasons = [
    /more than 200 levels/,
    /claims 4294967295 members/,
    /expected number/,
    /more than 600 levels/,
    /at most 50 levels/,
    /has 1073741824 bytes, and the limit is/,
  ];
  expect(lines).toEqual(reasons.map((reason) => expect.stringMatching(new RegExp(`^TfwireError .*${reason.source}`))));
});
