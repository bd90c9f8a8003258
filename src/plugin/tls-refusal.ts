import { TfwireError } from "../errors.js";

/** Why core's TLS client would refuse a provider. The message fits after a colon, and the hint is for its author. */
export class TlsRefusal extends TfwireError {
  declare readonly hint: string;

  constructor(
    readonly about: "negotiation" | "certificate" | "name" | "ALPN",
    problem: string,
    advice: string,
  ) {
    super(problem, advice);
  }
}
