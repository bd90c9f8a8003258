import { TfwireError } from "../errors.js";
import type { DecodedCall } from "../model/records.js";
import { subjectBlock } from "../protocol/slots.js";
import type { Environment } from "../system/files.js";
import { parseJson } from "../values/json.js";
import { fromNotation } from "../values/notation.js";
import { formatPath, type Path, parsePath, stepName } from "../values/path.js";
import { secretsOfValue } from "../values/template.js";
import { memberType, type Type } from "../values/type.js";
import {
  get,
  itemsOf,
  leavesWhere,
  NULL,
  numbered,
  string,
  textOf,
  type Value,
  valueAt,
  withMembers,
} from "../values/value.js";

/** The variable that supplies a provider setting, such as `TFWIRE_SET_PASSWORD`. */
export function variableFor(path: Path): string {
  return `TFWIRE_SET_${formatPath(path)
    .replace(/[^A-Za-z0-9]+/g, "_")
    .replace(/^_|_$/g, "")
    .toUpperCase()}`;
}

function withValueAt(value: Value, [step, ...rest]: Path, replacement: Value): Value {
  if (step === undefined) return replacement;
  const inner = withValueAt(valueAt(value, [step]) ?? NULL, rest, replacement);
  const name = stepName(step);
  return name === undefined
    ? { kind: "tuple", items: itemsOf(value).toSpliced(typeof step === "number" ? step : 0, 1, inner) }
    : withMembers(value, { [name]: inner });
}

function typeAt(type: Type | undefined, path: Path): Type | undefined {
  return path.reduce(
    (outer, step) => outer && memberType(outer, stepName(step) ?? (typeof step === "number" ? step : 0)),
    type,
  );
}

/** Provider settings that the user supplies, in place of masked or outdated ones. */
export class Settings {
  /** What has been put where the fixture has a secret. */
  readonly secrets: string[] = [];
  private readonly given: readonly (readonly [Path, string])[];

  constructor(
    given: Readonly<Record<string, string>>,
    private readonly env: Environment,
  ) {
    this.given = Object.entries(given).map(([path, text]) => [parsePath(path), text]);
  }

  /** The configuration of a recorded call, with the settings in place. Throws if a masked one is not supplied. */
  apply({ context, request }: DecodedCall): Value {
    const type = subjectBlock(context)?.type;
    const read = (path: Path, text: string): Value =>
      (typeAt(type, path)?.kind ?? "string") === "string" ? string(text) : fromNotation(parseJson(text));
    const recorded = numbered(get(request[0], "config"));
    let config = this.given.reduce((value, [path, text]) => withValueAt(value, path, read(path, text)), recorded);

    const masked = leavesWhere(config, (leaf) => leaf.kind !== "unknown" && secretsOfValue(leaf).length > 0).map(
      ({ path }) => path,
    );
    const missing = masked.filter((path) => this.env[variableFor(path)] === undefined);
    if (missing.length > 0) {
      const names = missing.map((path) => formatPath(path).replace(/^\./, ""));
      throw new TfwireError(
        `the fixture masks the provider ${names.length > 1 ? "settings" : "setting"} ${names.join(", ")}`,
        missing
          .map((path, index) => `Supply it with --set '${names[index]}=VALUE', or in ${variableFor(path)}.`)
          .join("\n"),
      );
    }
    for (const path of masked) config = withValueAt(config, path, read(path, this.env[variableFor(path)] ?? ""));
    const isSecret = (leaf: Value): boolean => secretsOfValue(leaf).length > 0;
    for (const { path } of leavesWhere(recorded, isSecret)) this.secrets.push(textOf(valueAt(config, path)));
    return config;
  }
}
