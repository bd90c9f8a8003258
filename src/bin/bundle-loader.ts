/**
 * Runs a bundle with the bytecode that the build compiled for it, which Node 20 cannot do by itself. scripts/bundle.ts
 * writes this file to dist/bin once for each program, as CommonJS, and each copy runs the bundle of its own name.
 */
import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Script } from "node:vm";
import { bytecodePath } from "./bytecode-path.js";

/** Each bundle is the source of one such function. */
type Bundle = (
  module: { exports: unknown },
  require: NodeJS.Require,
  directory: string,
  load: typeof importModule,
) => void;

function runBundle(name: string): unknown {
  const filename = join(__dirname, "bundles", name);
  // There is no bytecode if another build of Node built the package. V8 then compiles the source.
  const bytecode = bytecodePath(filename);
  const script = new Script(readFileSync(filename, "utf8"), {
    filename,
    cachedData: existsSync(bytecode) ? readFileSync(bytecode) : undefined,
  });
  const bundle: Bundle = script.runInThisContext();
  const module = { exports: {} };
  bundle(module, require, __dirname, importModule);
  return module.exports;
}

/** Takes the place of `import()` in bundles. A path that starts with `./` is another bundle. */
async function importModule(path: string): Promise<unknown> {
  return path.startsWith("./") ? runBundle(path) : import(path);
}

runBundle(basename(__filename));
