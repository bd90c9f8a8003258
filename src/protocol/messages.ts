/** The typed messages of a decoded call. */
import type { Value } from "../values/value.js";
import type { MethodName } from "./descriptors.generated.js";
import { AnyRequest, AnyResponse, VIEWS } from "./messages.generated.js";

export type RequestOf<Name extends MethodName> = InstanceType<(typeof VIEWS)[Name]["request"]>;
export type ResponseOf<Name extends MethodName> = InstanceType<(typeof VIEWS)[Name]["response"]>;

export interface Messages<Name extends MethodName> {
  readonly request: RequestOf<Name>;
  /** The first one, if the method streams. It has no fields if the call was never answered. */
  readonly response: ResponseOf<Name>;
}

/** The request and the response of a call that is known to be of the method `name`. */
export function messagesOf<Name extends MethodName>(
  call: { readonly request: readonly Value[]; readonly response: readonly Value[] },
  name: Name,
): Messages<Name> {
  const views = VIEWS[name];
  return {
    request: new views.request(call.request[0]) as RequestOf<Name>,
    response: new views.response(call.response[0]) as ResponseOf<Name>,
  };
}

/** The request of a call of any method. The fields that its method lacks read as absent. */
export function requestOf(call: { readonly request: readonly Value[] }): AnyRequest {
  return new AnyRequest(call.request[0]);
}

/** The first response of a call of any method. The fields that its method lacks read as absent. */
export function responseOf(call: { readonly response: readonly Value[] }): AnyResponse {
  return new AnyResponse(call.response[0]);
}
