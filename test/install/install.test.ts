/** The package as a user gets it: outside the checkout, with none of its development tools. */
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { ROOT } from "../../scripts/toolbox.js";
import { APPLY, configured, type Project, project } from "../support/harness.js";
import { exported, freshReplay, replaying } from "../support/replaying.js";

// npm needs the user's own settings, such as their registry, but not those of the script that runs these tests.
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^npm_(package|lifecycle|config_local_prefix)/.test(name),
);

/**
 * An environment in which better-sqlite3 installs the binary that the checkout has. Where it cannot download one, each
 * install would otherwise compile SQLite, which takes minutes.
 */
async function installEnvironment(made: Project) {
  const installed = join(ROOT, "node_modules/better-sqlite3");
  const { version } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
  const archive = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  await made.must(["tar", "-czf", made.path(archive), "-C", installed, "build/Release/better_sqlite3.node"]);
  return { ...Object.fromEntries(inherited), npm_config_better_sqlite3_local_prebuilds: dirname(made.path(archive)) };
}

const SOURCES = {
  "npm pack": async (made: Project, env) => {
    const { stdout } = await made.must(["npm", "pack", "--silent", "--ignore-scripts", ROOT], { env });
    return made.path(stdout.trim().split("\n").at(-1));
  },
  // What is committed, not what is in the work tree.
  "a git URL": async () => `git+${pathToFileURL(ROOT)}`,
};

const CONSUMER = `import { openRecording, type Recording } from "tfwire";
const recording: Recording = await openRecording(".tfwire/recording.db");
// @ts-expect-error: a story has no such member, which only real types can tell.
recording.stories()[0]?.nonsense;
console.log(recording.stories().map(({ address }) => address).join());
recording.close();
`;

test.each(Object.entries(SOURCES))(
  "installed from %s, it records, shows and replays, and imports with its types",
  async (_name, source) => {
    const made = await configured();
    made.write("package.json", JSON.stringify({ type: "module", allowScripts: { "better-sqlite3": true } }));
    const scratch = project();
    const env = await installEnvironment(scratch);
    await made.must(["npm", "install", "--no-audit", "--no-fund", await source(scratch, env), "@types/node@20"], {
      env,
    });
    const main = made.path("node_modules/.bin/tfwire");
    made.provideTfwire(process.execPath, main);

    await made.record(...APPLY);
    const { id } = made.instances()["random_pet.a"];
    expect((await made.must([main, "show", "random_pet.a"])).stdout).toContain(id);

    const fresh = await freshReplay(await exported(made), made);
    fresh.provideTfwire(process.execPath, main);
    await fresh.must(replaying(fresh, APPLY, "--strict"));
    expect(fresh.instances()).toEqual(made.instances());

    made.write("consumer.ts", CONSUMER);
    await made.must([
      join(ROOT, "node_modules/.bin/tsc"),
      "--strict",
      "--module",
      "nodenext",
      "--target",
      "es2023",
      "--types",
      "node",
      "consumer.ts",
    ]);
    expect((await made.must([process.execPath, "consumer.js"])).stdout).toBe("random_pet.a\n");
  },
);
