/**
 * Refuses a request that a person wrote if it lacks something that core always sends. Providers rely on core for that,
 * and many crash without it. A null that is written out passes, so that such a request can still be tried on purpose.
 */
import { TfwireError } from "../errors.js";
import { type Block, nestedObjects } from "../protocol/block.js";
import { fieldsOf, findField } from "../protocol/descriptors.js";
import type { FieldName } from "../protocol/message-view.js";
import { AnyRequest } from "../protocol/messages.generated.js";
import type { Method, Subject } from "../protocol/methods.js";
import { isNamed, type ProviderSchema } from "../protocol/schema.js";
import { type CallContext, NAME_FIELDS, subjectBlock, typeNameIn } from "../protocol/slots.js";
import { formatPath, type Path } from "../values/path.js";
import { didYouMean } from "../values/suggestion.js";
import { entriesOf, isNull, object, type Value } from "../values/value.js";

/** A field that a method cannot do without, and what it holds. */
type Requirement = readonly [field: FieldName<AnyRequest>, contents: string];

const STORED_STATE = 'the stored object, as {"json":{…}}';

const REQUIREMENTS: Readonly<Partial<Record<Method["kind"], readonly Requirement[]>>> = {
  ReadResource: [["current_state", "the object to refresh"]],
  ApplyResourceChange: [["planned_state", "what PlanResourceChange returned, or null to destroy prior_state"]],
  UpgradeResourceState: [["raw_state", STORED_STATE]],
  UpgradeResourceIdentity: [["raw_identity", 'the stored identity, as {"json":{…}}']],
  ImportResourceState: [["id", "the id of the object to import. You can give identity in its place"]],
  GenerateResourceConfig: [["state", "the object to write a configuration for"]],
  MoveResourceState: [
    ["source_provider_address", "the full address of the provider that the object comes from"],
    ["source_type_name", "the type that the object had"],
    ["source_state", STORED_STATE],
  ],
};

/** What a user calls each kind of type. */
const TYPE_NOUNS: ReadonlyMap<Subject, string> = new Map([
  ["resource", "a resource"],
  ["data", "a data source"],
  ["ephemeral", "an ephemeral resource"],
  ["list", "a list resource"],
  ["action", "an action"],
  ["function", "a function"],
  ["stateStore", "a state store"],
]);

/** For a type that is none of `subjects`: says what it is instead, or which type may have been meant. */
export function unknownTypeHint(schemas: ProviderSchema, subjects: readonly Subject[], typeName: string): string {
  const nouns = [...TYPE_NOUNS].flatMap(([kind, noun]) => (schemas.message(kind, typeName) ? [noun] : []));
  if (nouns.length > 0) return `${typeName} is ${nouns.join(" and ")}, which this method is not for.`;
  const names = subjects.filter(isNamed).flatMap((kind) => schemas.names(kind));
  return didYouMean(typeName, names) ?? "`tfwire schema` lists what it has.";
}

function missingField(method: Method, field: string, contents: string): TfwireError {
  return new TfwireError(`the request lacks ${field}, which ${method.name} needs`, `It is ${contents}.`);
}

/** This comes first, since a field that seems to be missing is often only misspelt. */
function checkFieldNames(method: Method, request: Value): void {
  const names = fieldsOf(method.request).map(({ name }) => name);
  const wrong = [...entriesOf(request).keys()].find((name) => name !== "unknown_fields" && !names.includes(name));
  if (wrong === undefined) return;
  throw new TfwireError(
    `${formatPath([wrong])}: no such field; there are ${names.join(", ") || "none"}`,
    didYouMean(wrong, names),
  );
}

function checkType({ method, schemas, typeName }: CallContext): void {
  const { subject } = method;
  const field = NAME_FIELDS.find((name) => findField(method.request, name));
  if (!field || !subject || !isNamed(subject)) return;
  if (typeName === "") {
    const [example] = schemas.names(subject);
    const suchAs = example ? `such as ${example}` : "of which this provider has none";
    throw missingField(method, field, `the name of ${TYPE_NOUNS.get(subject)}, ${suchAs}`);
  }
  if (schemas.message(subject, typeName)) return;
  throw new TfwireError(
    `the provider has no ${subject} schema for ${typeName}`,
    unknownTypeHint(schemas, [subject], typeName),
  );
}

/** Whether the request says the same in another way: an import by identity, or a destroy by a prior state alone. */
function hasSubstitute(request: AnyRequest, field: FieldName<AnyRequest>): boolean {
  if (field === "id") return request.hasField("identity");
  return field === "planned_state" && !isNull(request.prior_state) && isNull(request.config);
}

function checkFields(method: Method, request: AnyRequest): void {
  for (const [field, contents] of REQUIREMENTS[method.kind] ?? []) {
    if (!request.hasField(field) && !hasSubstitute(request, field)) throw missingField(method, field, contents);
  }
}

function checkArguments({ method, schemas, typeName }: CallContext, request: AnyRequest): void {
  const wanted = method.subject === "function" ? (schemas.signature(typeName)?.parameters.length ?? 0) : 0;
  const given = request.arguments.length;
  if (given >= wanted) return;
  throw new TfwireError(
    `the request lacks arguments: ${typeName} takes ${wanted}, and it has ${given}`,
    `Give them as a list. \`tfwire schema PROVIDER ${typeName}\` shows their types.`,
  );
}

/** The paths of the required attributes that an object leaves out, at any depth. Throws at a name that it cannot have. */
function missingAttributes(block: Block, value: Value, path: Path): Path[] {
  if (!("entries" in value)) return [];
  const wrong = [...value.entries.keys()].find((name) => !block.members.has(name));
  if (wrong !== undefined) {
    const hint = didYouMean(wrong, block.members.keys());
    throw new TfwireError(`${formatPath([...path, wrong])}: the schema has no such attribute`, hint);
  }
  return [...block.members.values()].flatMap(({ name, required, nested }): Path[] => {
    const given = value.entries.get(name);
    if (!given) return required ? [[...path, name]] : [];
    if (!nested) return [];
    return nestedObjects(nested.nesting, given).flatMap(([steps, inner]) =>
      missingAttributes(nested.block, inner, [...path, name, ...steps]),
    );
  });
}

function checkConfig(context: CallContext, request: AnyRequest): void {
  const { method } = context;
  const block = subjectBlock(context);
  if (!block || !findField(method.request, "config")) return;
  // A request that spells out the new state may leave its configuration out.
  const hasNewState = method.kind === "ApplyResourceChange" || request.hasField("proposed_new_state");
  if (hasNewState && !request.hasField("config")) return;

  const missing = missingAttributes(block, request.hasField("config") ? request.config : object({}), ["config"]);
  // To report what is missing is the very job of a validation.
  if (missing.length === 0 || method.role === "validate") return;
  throw new TfwireError(
    `the request lacks ${missing.map(formatPath).join(", ")}, which the schema requires`,
    "Core never sends such a request. To send it anyway, write null there.",
  );
}

/** Throws a TfwireError that names what is misspelt or missing in a request, before `completeRequest` fills it in. */
export function checkRequest(method: Method, schemas: ProviderSchema, given: Value): void {
  const context: CallContext = { method, schemas, typeName: typeNameIn(given) };
  const request = new AnyRequest(given);
  checkFieldNames(method, given);
  checkType(context);
  checkFields(method, request);
  checkArguments(context, request);
  checkConfig(context, request);
}
