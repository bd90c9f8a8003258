import { hash } from "node:crypto";
import { readdirSync, readFileSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { packageHash } from "../../src/terraform/package-hash.js";
import { scratch } from "../support/scratch.js";

/** A package, and a cache of its own. The clock is put forward, so that the files count as settled. */
function packageWith(files) {
  const cache = scratch();
  vi.stubEnv("TFWIRE_CACHE_DIR", cache.root);
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 60_000);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    clock.mockRestore();
  });
  return { made: scratch(files), cache, clock };
}

test("the hash covers the names and contents of all files, in byte order, and follows links", async () => {
  const { made } = packageWith({ "a/b": "1", "a.txt": "2", Z: "3" });
  symlinkSync("Z", made.path("link"));
  const lines = Object.entries({ Z: "3", "a.txt": "2", "a/b": "1", link: "3" }).map(
    ([name, content]) => `${hash("sha256", content)}  ${name}\n`,
  );
  expect(await packageHash(made.root)).toBe(`h1:${hash("sha256", lines.join(""), "base64")}`);
});

test("the cached hash is used until a file changes, even if its size and modification time do not", async () => {
  const { made, cache } = packageWith({ binary: "one" });
  const first = await packageHash(made.root);
  const entry = `package-hashes/${readdirSync(cache.path("package-hashes"))[0]}`;
  cache.write(entry, readFileSync(cache.path(entry), "utf8").replace(first, "h1:cached"));
  expect(await packageHash(made.root)).toBe("h1:cached");

  const { atime, mtime, ctimeMs } = statSync(made.path("binary"));
  await vi.waitFor(() => {
    utimesSync(made.write("binary", "two"), atime, mtime);
    expect(statSync(made.path("binary")).ctimeMs).not.toBe(ctimeMs);
  });
  expect([first, "h1:cached"]).not.toContain(await packageHash(made.root));
});

test("a file that has only just changed is not cached, since its next change could have the same time", async () => {
  const { made, cache, clock } = packageWith({ binary: "one" });
  clock.mockReturnValue(statSync(made.path("binary")).ctime.getTime());
  await packageHash(made.root);
  expect(readdirSync(cache.root)).toEqual([]);
});
