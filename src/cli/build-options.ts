/** What `verify` and `probe` have in common: the build, its settings, and remarks about real objects. */
import { TfwireError } from "../errors.js";
import type { Build } from "../plugin/install.js";
import { dim, indent, line } from "../render/styled.js";
import { isFile } from "../system/files.js";
import type { Remark } from "../verify/report.js";
import { splitAssignment } from "./options.js";
import { printAside } from "./output.js";
import { findBuild } from "./provider.js";

/** `PATH=VALUE`. The path ends at the first `=` that is not inside a quoted key. */
const SETTING = /^((?:[^="]|"(?:[^"\\]|\\.)*")+)=(.*)$/s;

function parseSetting(text: string): [path: string, value: string] {
  const [, path, value] = SETTING.exec(text) ?? [];
  if (path === undefined || value === undefined) {
    throw new TfwireError("--set takes PATH=VALUE", "Write it like --set password=… or --set 'headers[\"X-Key\"]=…'.");
  }
  return [path, value];
}

/** The values of `--set`, by path. */
export function parseSettings(texts: readonly string[] = []): Record<string, string> {
  return Object.fromEntries(texts.map(parseSetting));
}

/** The build that `--provider [ADDRESS=]BINARY` names. */
export function findNamedBuild(spec: string): Build {
  // The path of a binary may itself contain `=`, so an existing file is never split into ADDRESS=BINARY.
  const [address, binary] = isFile(spec) ? ["", spec] : splitAssignment(spec);
  const build = findBuild(binary);
  return { binary: build.binary, address: address || build.address };
}

/** `line` escapes the text, which has names and values from the fixture and from the build. */
export function say(remarks: readonly Remark[]): void {
  for (const { heading, rows = [] } of remarks) {
    printAside([line(dim("tfwire: "), heading), ...indent(rows.map((row) => line(row)))]);
  }
}
