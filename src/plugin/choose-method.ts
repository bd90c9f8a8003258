/** Finds the method that a short name such as `plan` stands for. The name matches as in the filter `method:plan`. */
import { only } from "../collections.js";
import { TfwireError } from "../errors.js";
import { compileTextPattern } from "../model/filter-syntax.js";
import { findField } from "../protocol/descriptors.js";
import { findMethod, METHODS, type Method, namesOf, wordsOfName } from "../protocol/methods.js";
import { isNamed, type ProviderSchema } from "../protocol/schema.js";
import { typeNameIn } from "../protocol/slots.js";
import { didYouMean } from "../values/suggestion.js";
import { entriesOf, type Value } from "../values/value.js";
import { unknownTypeHint } from "./request-checks.js";

/** What can tell apart the methods that a short name matches. */
export interface MethodClues {
  readonly protocol: number;
  readonly schemas: ProviderSchema;
  readonly request: Value;
  /** The recorded call that the request starts from, if there is one. */
  readonly recorded?: { readonly method: Method; readonly typeName: string };
}

/** The methods that pass a test. If none does, the test tells nothing, and all are kept. */
function narrow(methods: readonly Method[], test: (method: Method) => boolean): readonly Method[] {
  const passing = methods.filter(test);
  return passing.length > 0 ? passing : methods;
}

function listOf(methods: readonly Method[], separator = ", "): string {
  return methods.map(({ name }) => name).join(separator);
}

function matchingMethods(name: string, protocol: number): readonly Method[] {
  const all = METHODS.filter(({ path }) => path.startsWith(`/tfplugin${protocol}.Provider/`));
  const matches = compileTextPattern(name, "part");
  const matching = all.filter((method) => namesOf(method).some(matches));
  if (matching.length > 0) return matching;
  const known = all.flatMap(namesOf).flatMap((each) => [each, ...wordsOfName(each)]);
  const hint = didYouMean(name, known) ?? `It has ${listOf(all)}.`;
  throw new TfwireError(`protocol ${protocol} has no method ${name}`, hint);
}

/** Keeps the methods for the kind of type that is named or, if none is named, for the kinds that the provider has. */
function forType(methods: readonly Method[], schemas: ProviderSchema, typeName: string): readonly Method[] {
  if (typeName === "") {
    return narrow(methods, ({ subject }) => !subject || !isNamed(subject) || schemas.names(subject).length > 0);
  }
  const fitting = methods.filter(({ subject }) => subject && isNamed(subject) && schemas.message(subject, typeName));
  if (fitting.length > 0) return fitting;
  // With one method there is nothing to choose, and `checkRequest` says what is wrong with the type.
  if (methods.length === 1) return methods;
  const subjects = methods.flatMap(({ subject }) => subject ?? []);
  throw new TfwireError(
    `the provider has no type ${typeName} for ${listOf(methods, " or ")}`,
    unknownTypeHint(schemas, subjects, typeName),
  );
}

/** Whether `name` starts with the method's verb, as `apply` and `ApplyResource` do. */
function hasVerbOf(method: Method, name: string): boolean {
  const [verb = ""] = wordsOfName(method.name);
  return name.toLowerCase().startsWith(verb);
}

/**
 * The method with this name in either protocol, or else the one that has it as a part of its name and fits the
 * request. Throws if there is none, or if there are several.
 */
export function chooseMethod(name: string, { protocol, schemas, request, recorded }: MethodClues): Method {
  const exact = findMethod(name, protocol);
  if (exact) return exact;

  const typeName = typeNameIn(request) || (recorded?.typeName ?? "");
  const hasIdentity = schemas.message("identity", typeName) !== undefined;
  const fields = [...entriesOf(request).keys()];
  let methods = matchingMethods(name, protocol);
  methods = narrow(methods, ({ kind }) => kind === recorded?.method.kind);
  methods = narrow(methods, (method) => wordsOfName(method.name).includes(name.toLowerCase()));
  methods = forType(methods, schemas, typeName);
  methods = narrow(methods, (method) => fields.every((field) => findField(method.request, field)));
  methods = narrow(methods, ({ kind }) => kind !== "UpgradeResourceIdentity" || hasIdentity);

  const method = only(methods);
  if (!method) throw new TfwireError(`${name} could mean several methods`, `Name one of ${listOf(methods)}.`);
  if (method.role === "change" && !hasVerbOf(method, name)) {
    throw new TfwireError(
      `${name} is too vague for a call that changes real objects`,
      `If you mean ${method.name}, name that.`,
    );
  }
  return method;
}
