/** Whether core accepts a provider's schemas. Imitates `loadschemas.Plugins.ProviderSchema`. */
import { reasonOf } from "../../errors.js";
import { ALL_RELEASES, commonReleases, type Releases } from "../../model/core.js";
import { FunctionMessage, SchemaMessage } from "../../protocol/messages.generated.js";
import type { ProviderSchema, Schema } from "../../protocol/schema.js";
import { formatPath } from "../../values/path.js";
import { type BlockFault, checkBlock } from "./block-validity.js";
import { RELEASES } from "./releases.js";

export interface SchemaFault extends BlockFault {
  /** Which schema, such as `resource random_id`. */
  readonly where: string;
}

type CheckedKind = "provider" | "resource" | "data" | "ephemeral" | "list" | "identity";

/** For each kind of schema, the releases that check its contents, and those that check its version. */
const CHECKED_BY: Readonly<Record<CheckedKind, { contents: Releases; version: Releases }>> = {
  provider: { contents: {}, version: ALL_RELEASES },
  resource: { contents: RELEASES.validateSchemas, version: ALL_RELEASES },
  data: { contents: RELEASES.validateSchemas, version: ALL_RELEASES },
  ephemeral: {
    contents: RELEASES.haveEphemeralResources,
    version: commonReleases(RELEASES.haveEphemeralResources, RELEASES.opentofu),
  },
  list: { contents: RELEASES.checkListSchemas, version: {} },
  identity: { contents: RELEASES.checkIdentities, version: RELEASES.checkIdentities },
};

const NAMED_KINDS = ["resource", "data", "ephemeral", "list", "identity"] as const satisfies CheckedKind[];

/** As HCL's `ValidIdentifier`. */
const IDENTIFIER = /^[\p{ID_Start}_][\p{ID_Continue}-]*$/u;

/** Everything in a provider's schemas that some release of core refuses. */
export function checkSchemas(schemas: ProviderSchema): SchemaFault[] {
  const faults = [
    ...checkSchema(schemas, "provider"),
    ...NAMED_KINDS.flatMap((kind) => schemas.names(kind).flatMap((name) => checkSchema(schemas, kind, name))),
    ...schemas.names("function").flatMap((name) => checkFunction(schemas, name)),
  ];
  return faults.filter(({ refusedBy }) => refusedBy.terraform || refusedBy.opentofu);
}

/** A fault as a sentence, without the full stop. */
export function describeFault({ where, path, problem }: SchemaFault): string {
  return `The ${where}${formatPath(path)} ${problem}`;
}

function checkSchema(schemas: ProviderSchema, kind: CheckedKind, name = ""): SchemaFault[] {
  const where = `${kind} ${name}`.trim();
  const fault = (problem: string, refusedBy: Releases): SchemaFault => ({ where, path: [], problem, refusedBy });
  const checkedBy = CHECKED_BY[kind];
  try {
    const schema = schemas.schema(kind, name);
    if (!schema) return [fault("has no schema; send an empty block if there is nothing to configure", ALL_RELEASES)];
    const message = new SchemaMessage(schemas.message(kind, name));
    const inContents = (kind === "identity" ? checkIdentity(schema) : checkBlock(message.block, schema.block)).map(
      (each) => ({
        ...each,
        where,
        refusedBy: commonReleases(each.refusedBy, checkedBy.contents),
      }),
    );
    return schema.version < 0n ? [fault("has a negative version", checkedBy.version), ...inContents] : inContents;
  } catch (error) {
    return [fault(`cannot be read: ${reasonOf(error)}`, kind === "provider" ? ALL_RELEASES : checkedBy.contents)];
  }
}

function checkIdentity({ block }: Schema): BlockFault[] {
  const refused = [...block.members.values()].filter(({ type }) => ["map", "set", "object"].includes(type.kind));
  return refused.map(({ name, type }) => ({
    path: [name],
    problem: `has the type ${type.kind}, which an identity may not hold`,
    refusedBy: ALL_RELEASES,
  }));
}

function checkFunction(schemas: ProviderSchema, name: string): SchemaFault[] {
  const { parameters, variadic_parameter: variadic } = new FunctionMessage(schemas.message("function", name));
  const names = [...parameters, ...(variadic.isPresent ? [variadic] : [])].map((parameter) => parameter.name);
  const problems = IDENTIFIER.test(name) ? [] : ["has a name that is not an identifier"];
  if (!names.every((each) => IDENTIFIER.test(each))) problems.push("has a parameter whose name is not an identifier");
  if (new Set(names).size < names.length) problems.push("has two parameters with the same name");
  const where = `function ${name}`;
  return problems.map((problem) => ({ where, path: [], problem, refusedBy: RELEASES.checkFunctionNames }));
}
