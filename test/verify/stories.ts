/** Recorded calls of the scripted provider's `scripted_thing`, for the tests of `verify`. */
import { create, plan, read, validate } from "../fixture/scripted-fixture.js";
import { thing, UNKNOWN } from "../support/scripted.js";

export const CONFIG = { name: "a" };
export const STORED = { id: "recorded-id", name: "a", size: 1 };
/** What a read that changes the case of the name returns. */
export const RESPELLED = { ...STORED, name: "A" };

export const planCreate = (config: object = CONFIG) => plan(null, config, { ...config, id: UNKNOWN, size: 1 });

/** Validation, plan and create. `applied` has the attributes in which the result differs from the plan. */
export function creation(config: object = CONFIG, applied: object = {}, id = STORED.id) {
  const apply = create({ ...config, size: 1 }, { id });
  apply.request.config = thing(config);
  Object.assign(apply.response.new_state, applied);
  return [validate(config), planCreate(config), apply];
}

export const change = (prior: object, planned: object | null) => ({
  method: "ApplyResourceChange",
  request: {
    type_name: "scripted_thing",
    prior_state: thing(prior),
    planned_state: planned && thing(planned),
    config: planned && thing(CONFIG),
  },
  response: { new_state: planned && thing(planned) },
});

/** A read that respells the name, and the plan that would set it back. */
export const DRIFT = [read(STORED, RESPELLED), plan(RESPELLED, CONFIG, STORED)];

/** The same call with no answer, and the members of the launch that died in it. */
export const dropped = ({ response: _response, ...call }) => ({
  ...call,
  status: "DROPPED",
  status_message: "the provider closed the connection",
});
export const CRASHED = { exit_status: 2, stderr: "panic: boom\n\ngoroutine 1 [running]:\nmain.main()\n" };
