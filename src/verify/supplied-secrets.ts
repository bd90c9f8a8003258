/** Puts values in place of a fixture's masked secrets, and knows which of them are only stand-ins. */
import { unique } from "../collections.js";
import type { DecodedCall } from "../model/records.js";
import { requestOf } from "../protocol/messages.js";
import type { Method } from "../protocol/methods.js";
import type { Side } from "../protocol/slots.js";
import { StandIns } from "../secrets/stand-in-text.js";
import { unmaskMessage } from "../secrets/stand-ins.js";
import type { Environment } from "../system/files.js";
import { secretsOfValue } from "../values/template.js";
import type { Value } from "../values/value.js";

/** The environment variable in which the user can supply the real value of a masked secret. */
export function secretVariable(id: number): string {
  return `TFWIRE_SECRET_${id}`;
}

/** The methods whose live answers `LiveState` passes on to the configurations of other resources. */
const CHOOSING_METHODS: readonly Method["kind"][] = [
  "ApplyResourceChange",
  "ImportResourceState",
  "ReadDataSource",
  "OpenEphemeralResource",
];

export class SuppliedSecrets {
  /** The texts that the user supplied and that were used. Findings must mask them. */
  readonly used = new Set<string>();
  /** The secrets that the recorded provider made, and for which the build has made values of its own. */
  private readonly madeByBuild = new Set<number>();

  constructor(
    private readonly env: Environment,
    private readonly standIns: StandIns = new StandIns(),
  ) {}

  /** Secrets get the value that the user supplies in the environment, or else a stand-in. */
  unmask(masked: DecodedCall): DecodedCall {
    const lookUp = (id: number): string => {
      const text = this.env[secretVariable(id)];
      if (text !== undefined) this.used.add(text);
      return text ?? this.standIns.textOf(id);
    };
    const unmaskSide = (side: Side): Value[] =>
      masked[side].map((message) => unmaskMessage(masked.context, side, message, lookUp));
    return { ...masked, request: unmaskSide("request"), response: unmaskSide("response") };
  }

  /** The secrets for which the live request that is made from a masked call has stand-ins. */
  standInsOf(masked: DecodedCall): number[] {
    // The user has to supply every masked provider setting.
    if (masked.call.method.subject === "provider") return [];
    const request = requestOf(masked);
    const { config, current_state, raw_state } = request;
    const inputs = [config, current_state, raw_state.json, request.fieldValue("id"), ...request.arguments];
    return unique(inputs.flatMap(secretsOfValue)).filter(
      (id) => this.env[secretVariable(id)] === undefined && !this.madeByBuild.has(id),
    );
  }

  /** Takes note that the build has answered a call. Later requests get its secrets in place of the recorded ones. */
  addAnswer({ call, request, response }: DecodedCall): void {
    if (!CHOOSING_METHODS.includes(call.method.kind)) return;
    const given = new Set(request.flatMap(secretsOfValue));
    for (const id of response.flatMap(secretsOfValue)) {
      if (!given.has(id)) this.madeByBuild.add(id);
    }
  }
}
