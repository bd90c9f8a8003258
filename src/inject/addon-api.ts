/** What an `--addon` module is given. The actions of `--inject` and breakpoints are written against it too. */
import type { StoryStep } from "../model/findings.js";
import type { MethodName } from "../protocol/descriptors.generated.js";
import type { Plain } from "../values/plain.js";
import type { Value } from "../values/value.js";

/**
 * A call on its way between core and a provider. Nothing in it is masked. A method that cannot do what it is asked throws
 * a `TfwireError`, and leaves the call as it was.
 */
export interface CallInFlight {
  /** The provider's address. */
  readonly provider: string;
  /** By its name in protocol 6. */
  readonly method: MethodName;
  /** The resource type, action or function, or the empty string. */
  readonly typeName: string;
  /** What the call does for its resource. Every plan is `plan` here, since a call does not say that it is a re-plan. */
  readonly step: StoryStep | null;
  /** The request by its protobuf field names, with its Terraform values decoded. */
  readonly request: Value;
  /** Undefined until there is one. */
  readonly response: Value | undefined;

  /** The value at a path such as `request.config.length`, or undefined if there is none. */
  get(path: string): Value | undefined;
  /**
   * Replaces the value at a path such as `response.planned_state.tags["team"]`, if the result fits the schema. The
   * request can be changed only in the `request` hook, and the response only in the `response` hook.
   */
  set(path: string, value: Plain): void;
  /**
   * Gives core an error diagnostic. In the `request` hook, the provider never gets the call. In the `response` hook the
   * error is added to the provider's answer, so that core still stores what an apply has made.
   */
  fail(summary?: string): void;
  /** Fails this call and all later ones to the same provider process. Those that the provider already has are completed. */
  crash(): void;
  /** In the `response` hook of a read or an apply: tells core that the object does not exist. */
  vanish(): void;
  /** Resolves after this time. If core is interrupted, it resolves at once, and the provider never gets the call. */
  delay(milliseconds: number): Promise<void>;
}

/** The default export of an `--addon` module. The call waits for a hook that returns a promise. */
export interface Addon {
  /** Called before the provider gets a call. */
  request?(call: CallInFlight): unknown;
  /** Called before core gets the provider's response. It is not called for a stream, or for a gRPC error. */
  response?(call: CallInFlight): unknown;
  /** Called once, when the command has ended. */
  done?(): unknown;
}
