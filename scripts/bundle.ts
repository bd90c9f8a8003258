/**
 * The last step of the build. It writes dist/bin, which has one file for each program of src/bin. The programs that
 * core waits for are precompiled bundles, because loading their modules one by one takes longer than a small plan.
 */
import { chmodSync, copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { loadAddons } from "../src/addons/index.js";
import { bytecodePath } from "../src/bin/bytecode-path.js";

const BUNDLED_PROGRAMS = ["main", "wrap-main", "wrapper-main", "pack-file-main", "configuration-main"];
/** `main` loads these when it needs them: `run` starts core before it loads its recorder, and never loads `replay`. */
const PARTS_OF_MAIN = ["src/record/run-recorder.ts", "src/bin/replay-main.ts"];
const OTHER_PROGRAMS = ["provisioner-main", "indexer-main"];

/** Released versions left these paths in standing shims, and in the link that `npm install --global` makes. */
const RELEASED_PATHS = { "dist/src/record/wrap-main.js": "wrap-main", "dist/src/cli/main.js": "main" };

const COMMAND_PATHS = ["dist/bin/main.js", "dist/src/cli/main.js"];

/** The shell files that tfwire reads when it writes a shim or a wrapper. */
const SHELL_FILES = ["src/shim/provider.sh", "src/shim/shim.sh", "src/shim/standing.sh", "src/host/inherit.sh"];

/** The grammar's package would compile a native binding at install time, so tfwire ships only its WebAssembly. */
const GRAMMAR_PACKAGE = "node_modules/@tree-sitter-grammars/tree-sitter-hcl";
const GRAMMAR_FILES = ["tree-sitter-hcl.wasm", "LICENSE"];

const COMMON_JS: BuildOptions = { bundle: true, format: "cjs", platform: "node", target: "node20" };

const loadOnDemand: Plugin = {
  name: "load-on-demand",
  setup: (bundler) => {
    // A plain `run` or `replay` that succeeds never needs these modules, so they are imported from dist/src.
    bundler.onResolve(
      { filter: /\/(commands-main|ui-main|after-run|update-fixture|watched-replay|injector|ui\/start)\.js$/ },
      ({ path, resolveDir }) => ({
        path: `../${relative(".", resolve(resolveDir, path))}`,
        external: true,
      }),
    );
    // Each of PARTS_OF_MAIN is a bundle of its own.
    bundler.onResolve({ filter: /^\.\/(run-recorder|replay-main)\.js$/ }, ({ path }) => ({ path, external: true }));
  },
};

/** A bundle cannot list src/addons when it runs, so the list is made now. */
const listAddons: Plugin = {
  name: "list-addons",
  setup: (bundler) =>
    bundler.onLoad({ filter: /src\/addons\/index\.ts$/ }, async () => {
      const names = [...(await loadAddons()).keys()];
      const imports = names.map((name, index) => `import addon${index} from "./${name}.js";`);
      const entries = names.map((name, index) => `["${name}", addon${index}]`);
      return { contents: `${imports.join("\n")}\nexport const loadAddons = async () => new Map([${entries}]);` };
    }),
};

/** Two packages do not work in a bundle as they are. */
const adaptPackages: Plugin = {
  name: "adapt-packages",
  setup: (bundler) => {
    // Node hides its warning about this old constructor only for files in node_modules.
    bundler.onLoad({ filter: /node_modules\/obuf\/index\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replaceAll("new Buffer(", "Buffer.alloc("),
    }));
    // Node imports this package's UMD build, which has a default export. Only its ES module build can be bundled.
    bundler.onLoad({ filter: /node_modules\/jsonc-parser\/lib\/esm\/main\.js$/ }, ({ path }) => ({
      contents: `${readFileSync(path, "utf8")}\nexport * as default from "./main.js";`,
    }));
  },
};

/** The licence of each package that has code in a bundle. Some state it only in their README. */
function licencesOf(inputs: readonly string[]): string {
  const packages = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = [...packages].sort().map((directory) => {
    const names = readdirSync(directory);
    const file = names.find((name) => /^licen[cs]e/i.test(name)) ?? "README.md";
    return `# ${directory}\n\n${readFileSync(`${directory}/${file}`, "utf8")}`;
  });
  return notices.join("\n\n");
}

function writeForwarder(path: string, target: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `import(${JSON.stringify(relative(dirname(path), target))});\n`);
}

/**
 * Makes a JavaScript file the `tfwire` command, which must start as a shell script. A shell takes the second line for
 * a command that does nothing, and runs the script. Node takes the script for a comment, and runs the rest.
 */
function addShellHalf(path: string): void {
  const script = ["src/host/inherit.sh", "src/bin/main.sh"].map((file) => readFileSync(file, "utf8")).join("\n");
  writeFileSync(path, `#!/bin/sh\n":" /*\n${script}*/;\n${readFileSync(path, "utf8")}`);
  chmodSync(path, 0o755);
}

/** Writes a bundle in the form that src/bin/bundle-loader.ts runs, with the bytecode of all its functions. */
function writeBundle(path: string, code: string): void {
  const source = `(function (module, require, __dirname, importModule) { "use strict";
const moduleUrl = require("node:url").pathToFileURL(__dirname + "/../src/bin/bundle.js").href;
${code.replaceAll('import(".', 'importModule(".')}})`;
  // V8 usually compiles a function at its first call. It accepts bytecode only under the flags that it was saved with.
  setFlagsFromString("--no-lazy");
  const script = new Script(source, { filename: path });
  setFlagsFromString("--lazy");
  writeFileSync(path, source);
  writeFileSync(bytecodePath(path), script.createCachedData());
}

const { metafile, outputFiles } = await build({
  ...COMMON_JS,
  entryPoints: [...BUNDLED_PROGRAMS.map((name) => `src/bin/${name}.ts`), ...PARTS_OF_MAIN],
  entryNames: "[name]",
  outdir: "dist/bin/bundles",
  plugins: [loadOnDemand, listAddons, adaptPackages],
  mainFields: ["module", "main"],
  // This package finds its WebAssembly beside its own file.
  external: ["web-tree-sitter"],
  // hpack.js asks for an old copy of Node's own streams.
  alias: { "readable-stream": "node:stream" },
  // Code finds the package's files and dependencies from its own URL, so `writeBundle` gives it one in dist/src.
  define: { "import.meta.url": "moduleUrl" },
  metafile: true,
  write: false,
});
mkdirSync("dist/bin/bundles", { recursive: true });
for (const { path, text } of outputFiles) writeBundle(path, text);

// Ink has `await` at the top of its modules, so this bundle is an ES module, and has no bytecode. It takes the place of
// the compiler's file, where code finds the package's other files as it does without a bundle.
const ui = await build({
  entryPoints: ["src/bin/ui-main.ts"],
  outdir: "dist/src/bin",
  chunkNames: "ui-main-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  plugins: [adaptPackages],
  mainFields: ["module", "main"],
  // Ink loads this only if it is installed.
  external: ["react-devtools-core"],
  // With `fetch`, Ink's layout engine would load all of Node's HTTP client to read WebAssembly from its own source.
  define: { "process.env.NODE_ENV": '"production"', fetch: "undefined" },
  // Packages in CommonJS need `require` for Node's own modules.
  banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
  metafile: true,
});
writeFileSync("dist/bin/bundles/LICENSES.md", licencesOf(Object.keys({ ...metafile.inputs, ...ui.metafile.inputs })));

await build({
  ...COMMON_JS,
  entryPoints: BUNDLED_PROGRAMS.map((name) => ({ in: "src/bin/bundle-loader.ts", out: name })),
  outdir: "dist/bin",
});
writeFileSync("dist/bin/package.json", '{ "type": "commonjs" }\n');

for (const name of OTHER_PROGRAMS) writeForwarder(`dist/bin/${name}.js`, `dist/src/bin/${name}.js`);
for (const [path, name] of Object.entries(RELEASED_PATHS)) writeForwarder(path, `dist/bin/${name}.js`);
for (const path of COMMAND_PATHS) addShellHalf(path);
for (const path of SHELL_FILES) copyFileSync(path, `dist/${path}`);
mkdirSync("dist/bin/grammar", { recursive: true });
for (const name of GRAMMAR_FILES) copyFileSync(`${GRAMMAR_PACKAGE}/${name}`, `dist/bin/grammar/${name}`);
