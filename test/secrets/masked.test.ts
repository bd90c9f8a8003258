/** Masking is an allow-list that the compiler enforces. */
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../scripts/toolbox.js";
import { scratch } from "../support/scratch.js";

/** Each record that is shown, with the file that must mask a new field of it. */
const MASKED_IN = {
  "model/records.js Session": "mask-records.ts",
  "model/records.js Launch": "mask-records.ts",
  "model/records.js Call": "mask-records.ts",
  "model/records.js OutputChunk": "masked-recording.ts",
  "model/findings.js Story": "mask-records.ts",
  "model/findings.js Finding": "mask-finding.ts",
  "values/value.js Refinements": "masker.ts",
};

test("a new field, even an optional one, does not compile until it is masked, and nor does unmasked text", () => {
  const source = join(ROOT, "src");
  const additions = Object.keys(MASKED_IN).map((key) => {
    const [file, name] = key.split(" ");
    return `declare module "${source}/${file}" { interface ${name} { readonly addedTo${name}?: string } }`;
  });
  const { root } = scratch({
    "tsconfig.json": JSON.stringify({
      extends: join(ROOT, "tsconfig.json"),
      compilerOptions: { rootDir: "/", typeRoots: [join(ROOT, "node_modules/@types")] },
      include: ["added.mts", source],
    }),
    "added.mts": `import type { MaskedFields } from "${source}/secrets/masked.js";
      import type { SourceLine } from "${source}/model/configuration.js";
      import { extract } from "${source}/fixture/extract.js";
      import { openIndexed } from "${source}/fixture/open.js";
      export const copied = (line: SourceLine): MaskedFields<SourceLine> => ({ ...line });
      extract(await openIndexed("recording.db"), []);
      ${additions.join("\n")}`,
  });
  const { stdout } = spawnSync(join(ROOT, "node_modules/.bin/tsc"), ["-p", root], { encoding: "utf8" });
  const errors = stdout.split(/^(?=\S)/m);
  for (const [key, file] of Object.entries(MASKED_IN)) {
    const field = `'addedTo${key.split(" ")[1]}' is missing`;
    expect(
      errors.some((error) => error.includes(`secrets/${file}`) && error.includes(field)),
      key,
    ).toBe(true);
  }
  expect(errors.filter((error) => error.includes("added.mts"))).toEqual([
    expect.stringContaining("'string' is not assignable to type 'Masked<string>'"),
    expect.stringContaining("'isMasked' is missing"),
  ]);
});
