/** The shape of the project itself. */
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { generatedFiles } from "../scripts/generated.js";
import { ROOT } from "../scripts/toolbox.js";

const read = (file: string) => readFileSync(join(ROOT, file), "utf8");
const filesIn = (folder: string, ending: RegExp) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => ending.test(name))
    .map((name) => join(folder, name));

test.each([...generatedFiles()])("%s is current (npm run generate)", (file, content) => {
  expect(read(file)).toBe(content);
});

// The layers are read from the docs, so that the two cannot part. Loose files in src/ come before all.
const LAYERS = [...read("docs/architecture.md").matchAll(/^\| `(src\/\w+|ui)\/` \|/gm)].map(([, folder]) => folder);
const rankOf = (file: string) =>
  file === "src/index.ts" ? LAYERS.length : LAYERS.findIndex((folder) => file.startsWith(`${folder}/`));
const IMPORTS = [...filesIn("src", /\.ts$/), ...filesIn("ui", /\.tsx?$/)].flatMap((file) =>
  [...read(file).matchAll(/(?:from |import\()"([^"]+)"/g)].map(([, name]) => ({
    file,
    target: name.startsWith(".") ? relative(ROOT, join(ROOT, dirname(file), name)) : name,
  })),
);

test("a folder imports only from those above it", () => {
  const folders = readdirSync(join(ROOT, "src")).filter((name) => !name.includes("."));
  expect(LAYERS.toSorted()).toEqual([...folders.map((name) => `src/${name}`), "ui"]);
  expect(IMPORTS.filter(({ file, target }) => rankOf(target) > rankOf(file))).toEqual([]);
});

test("the folders down to render/ do no I/O", () => {
  const pure = IMPORTS.filter(({ file }) => rankOf(file) <= LAYERS.indexOf("src/render"));
  const modules = new Set(pure.map(({ target }) => target).filter((target) => target.startsWith("node:")));
  expect([...modules].sort()).toEqual(["node:buffer", "node:crypto", "node:zlib"]);
});

test("links between documents lead somewhere", () => {
  const documents = ["README.md", "CONTRIBUTING.md", ...filesIn("docs", /\.md$/)];
  const links = documents.flatMap((file) =>
    [...read(file).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => join(dirname(file), target)),
  );
  expect(links).toEqual(expect.arrayContaining(filesIn("docs", /\.md$/)));
  for (const link of links) expect(read(link), link).not.toBe("");
});
