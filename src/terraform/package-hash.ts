/**
 * The `h1:` hash of an unpacked provider package, as Go's `dirhash.HashDir` makes it. A package can be over a gigabyte,
 * so its hash is kept in tfwire's cache for as long as its files have the same identity on disk.
 */
import { type BigIntStats, createReadStream, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { tryOrLog } from "../system/debug.js";
import { cacheDirectory } from "../system/user-directories.js";
import { jsonText, printJson } from "../values/json.js";
import { readOptionalJson } from "./optional-file.js";

interface PackageFile {
  /** Its path within the package, with forward slashes. */
  readonly name: string;
  readonly stats: BigIntStats;
}

const READ_BYTES = 1024 * 1024;
const NS_PER_SECOND = 1_000_000_000n;

/** Two changes within this time can leave a file with the same time. Most file systems use a clock tick; some, seconds. */
const TIME_PRECISION_MS = { tick: 20, seconds: 2000 };

/** A link counts as a file, whose contents are those of its target. */
function filesIn(directory: string, prefix = ""): PackageFile[] {
  return readdirSync(join(directory, prefix), { withFileTypes: true }).flatMap((entry) => {
    const name = prefix + entry.name;
    if (entry.isDirectory()) return filesIn(directory, `${name}/`);
    return [{ name, stats: statSync(join(directory, name), { bigint: true }) }];
  });
}

function sortedFilesIn(directory: string): PackageFile[] {
  return filesIn(directory).sort((a, b) => Buffer.compare(Buffer.from(a.name), Buffer.from(b.name)));
}

/** The system sets a file's change time at every write, and no program can set it back. */
function identityOf(files: readonly PackageFile[]): string {
  const identities = files.map(({ name, stats }) => [name, stats.dev, stats.ino, stats.size, stats.ctimeNs].join(" "));
  return identities.join("\n");
}

/** Whether the file's next change is sure to give it another change time. */
function hasSettled({ stats }: PackageFile): boolean {
  const precisionMs = stats.ctimeNs % NS_PER_SECOND === 0n ? TIME_PRECISION_MS.seconds : TIME_PRECISION_MS.tick;
  return Date.now() - stats.ctime.getTime() > precisionMs;
}

async function hashFiles(directory: string, files: readonly PackageFile[]): Promise<string> {
  // Core waits while this file is loaded, and most runs find the hash in the cache.
  const { createHash }: typeof import("node:crypto") = createRequire(import.meta.url)("node:crypto");
  const summary = createHash("sha256");
  for (const { name } of files) {
    const contents = createHash("sha256");
    for await (const chunk of createReadStream(join(directory, name), { highWaterMark: READ_BYTES })) {
      contents.update(chunk);
    }
    summary.update(`${contents.digest("hex")}  ${name}\n`);
  }
  return `h1:${summary.digest("base64")}`;
}

/** Projects that share a package through the plugin cache share this file too. */
function cacheFileFor(directory: string): string {
  const { dev, ino } = statSync(directory, { bigint: true });
  return join(cacheDirectory(), "package-hashes", `${dev}-${ino}.json`);
}

function saveHash(cacheFile: string, identity: string, hash: string): void {
  mkdirSync(dirname(cacheFile), { recursive: true, mode: 0o700 });
  // A reader that finds a part of this file cannot parse it, and hashes the package itself.
  writeFileSync(cacheFile, printJson({ identity, hash }));
}

export async function packageHash(directory: string): Promise<string> {
  const files = sortedFilesIn(directory);
  const identity = identityOf(files);
  const cacheFile = cacheFileFor(directory);
  const cached = readOptionalJson(cacheFile);
  const cachedHash = jsonText(cached, "identity") === identity ? jsonText(cached, "hash") : undefined;
  if (cachedHash !== undefined) return cachedHash;

  const canCache = files.every(hasSettled);
  const hash = await hashFiles(directory, files);
  if (canCache) tryOrLog("cache the hash of a package", () => saveHash(cacheFile, identity, hash));
  return hash;
}
