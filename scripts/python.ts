/** The virtual environment of the tests' provider in Python, with the packages that its requirements.txt pins. */
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PYTHON, program, ROOT, TOOLS } from "./toolbox.js";

export const PYTHON_PROVIDER: string = join(ROOT, "test/python/provider");

const REQUIREMENTS = join(PYTHON_PROVIDER, "requirements.txt");
const VENV = join(TOOLS, "python-venv");

/** Says what the environment was made from, so that a change of any version has it made again. */
const STAMP = join(VENV, ".installed");

const currentStamp = (): string => `${PYTHON}\n${readFileSync(REQUIREMENTS, "utf8")}`;

const isCurrent = (): boolean => existsSync(STAMP) && readFileSync(STAMP, "utf8") === currentStamp();

export function installPythonPackages(): void {
  if (isCurrent()) return;
  const python = (...args: string[]) => execFileSync(program(PYTHON), args, { stdio: "inherit" });
  console.error("Installing the packages of the provider in Python");
  python("-m", "venv", "--clear", "--without-pip", VENV);
  // With these flags, pip installs no package that is not pinned, and compiles none.
  const flags = ["--quiet", "--no-deps", "--only-binary", ":all:", "--root-user-action", "ignore"];
  python("-m", "pip", "--python", VENV, "install", ...flags, "--requirement", REQUIREMENTS);
  writeFileSync(STAMP, currentStamp());
}

/** The path of a program in the environment. Throws if that is missing or out of date. */
export function pythonTool(name: "python" | "ruff"): string {
  if (!isCurrent()) throw new Error(`This needs the packages in ${REQUIREMENTS}. \`npm run test:go\` installs them.`);
  return join(VENV, "bin", name);
}
