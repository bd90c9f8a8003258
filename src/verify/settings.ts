/** Puts the provider settings that the user supplies in place of masked or outdated recorded ones. */
import { TfwireError } from "../errors.js";
import type { DecodedCall } from "../model/records.js";
import { requestOf } from "../protocol/messages.js";
import { subjectBlock } from "../protocol/slots.js";
import type { Environment } from "../system/files.js";
import { parseJson } from "../values/json.js";
import { fromNotation } from "../values/notation.js";
import { formatPath, type Path, parsePath, stepName } from "../values/path.js";
import { secretsOfValue } from "../values/template.js";
import type { Type } from "../values/type.js";
import {
  itemsOf,
  leavesWhere,
  NULL,
  string,
  textOf,
  type Value,
  valueAt,
  withMembers,
  withSetsAsLists,
} from "../values/value.js";
import { typeAtStep } from "./fit-to-schema.js";

/** The environment variable that supplies a provider setting, such as `TFWIRE_SET_PASSWORD` for `.password`. */
function variableFor(path: Path): string {
  const words = formatPath(path).match(/[A-Za-z0-9]+/g) ?? [];
  return `TFWIRE_SET_${words.join("_").toUpperCase()}`;
}

/** A copy of `value` with `replacement` at `path`. Missing containers on the way are created. */
function withValueAt(value: Value, path: Path, replacement: Value): Value {
  const [step, ...rest] = path;
  if (step === undefined) return replacement;
  const inner = withValueAt(valueAt(value, [step]) ?? NULL, rest, replacement);
  const name = stepName(step);
  if (name !== undefined) return withMembers(value, { [name]: inner });
  const index = typeof step === "number" ? step : 0;
  return { kind: "tuple", items: itemsOf(value).toSpliced(index, 1, inner) };
}

/** A setting's text is taken as it is if the setting is a string, and is read as JSON otherwise. */
function parseSetting(configType: Type | undefined, path: Path, text: string): Value {
  let type = configType;
  for (const step of path) type = type && typeAtStep(type, step);
  return !type || type.kind === "string" ? string(text) : fromNotation(parseJson(text));
}

function isMasked(leaf: Value): boolean {
  return secretsOfValue(leaf).length > 0;
}

function missingSettingsError(paths: readonly Path[]): TfwireError {
  const nameOf = (path: Path): string => formatPath(path).replace(/^\./, "");
  const noun = paths.length > 1 ? "settings" : "setting";
  const hints = paths.map((path) => `Supply it with --set '${nameOf(path)}=VALUE', or in ${variableFor(path)}.`);
  return new TfwireError(`the fixture masks the provider ${noun} ${paths.map(nameOf).join(", ")}`, hints.join("\n"));
}

export class ProviderSettings {
  /** The texts that were put where the fixture has a secret. Findings must mask them. */
  readonly suppliedSecrets = new Set<string>();
  private readonly given: readonly { readonly path: Path; readonly text: string }[];

  /** `given` has settings by their path. `env` is asked only for masked settings that `given` lacks. */
  constructor(
    given: Readonly<Record<string, string>>,
    private readonly env: Environment,
  ) {
    this.given = Object.entries(given).map(([path, text]) => ({ path: parsePath(path), text }));
  }

  /** The provider configuration of a recorded call, with the settings in place. Throws if a masked one is not supplied. */
  configFor(call: DecodedCall): Value {
    const type = subjectBlock(call.context)?.type;
    // Sets become lists, so that a path can name one of their elements.
    const recorded = withSetsAsLists(requestOf(call).config);
    let config = recorded;
    for (const { path, text } of this.given) config = withValueAt(config, path, parseSetting(type, path, text));

    const stillMasked = leavesWhere(config, (leaf) => leaf.kind !== "unknown" && isMasked(leaf));
    const missing: Path[] = [];
    for (const { path } of stillMasked) {
      const text = this.env[variableFor(path)];
      if (text === undefined) missing.push(path);
      else config = withValueAt(config, path, parseSetting(type, path, text));
    }
    if (missing.length > 0) throw missingSettingsError(missing);

    for (const { path } of leavesWhere(recorded, isMasked)) this.suppliedSecrets.add(textOf(valueAt(config, path)));
    return config;
  }
}
