/** A field of a protobuf message. `type` is a scalar's name, or the full name of a message or enum. */
export interface Field {
  readonly id: number;
  readonly name: string;
  readonly type: string;
  /** `optional` fields tell zero from absent. Map keys are always strings. */
  readonly label?: "optional" | "repeated" | "map";
}

export interface Rpc {
  readonly request: string;
  readonly response: string;
  readonly requestStream: boolean;
  readonly responseStream: boolean;
}
