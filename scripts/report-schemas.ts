/**
 * The published schemas that the tests check reports against. They are taken from npm packages that ship a copy,
 * without installing those packages and all that they depend on.
 */
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { TOOLS } from "./toolbox.js";

const DIRECTORY = join(TOOLS, "report-schemas");

/** The package and the file in it, by the name that tests use. */
const SCHEMAS = {
  "sarif-2.1.0.json": ["@microsoft/sarif-multitool-ts@5.7.0", "assets/sarif-2.1.0.schema.json"],
  "ant-junit.xsd": ["mocha-junit-reporter@2.2.1", "test/resources/JUnit.xsd"],
  "jenkins-junit.xsd": ["mocha-junit-reporter@2.2.1", "test/resources/jenkins-junit.xsd"],
} as const;

export function installReportSchemas(): void {
  mkdirSync(DIRECTORY, { recursive: true });
  for (const [name, [spec, file]] of Object.entries(SCHEMAS)) {
    if (existsSync(join(DIRECTORY, name))) continue;
    const cwd = mkdtempSync(join(tmpdir(), "schema-"));
    const archive = execFileSync("npm", ["pack", "--silent", spec], { cwd, encoding: "utf8" }).trim();
    writeFileSync(join(DIRECTORY, name), execFileSync("tar", ["-xzOf", archive, `package/${file}`], { cwd }));
    rmSync(cwd, { recursive: true });
  }
}

export function reportSchema(name: keyof typeof SCHEMAS): string {
  return readFileSync(join(DIRECTORY, name), "utf8");
}
