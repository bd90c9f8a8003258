/** Random use of a few workspaces that share one recording. Names and ids are few, so that they often collide. */
import { fc } from "../support/arbitraries.js";
import { UNKNOWN } from "../support/scripted.js";
import {
  apply,
  forceReplacement,
  plan,
  planFile,
  read,
  type ScriptedRecording,
  stateFile,
  upgrade,
  VALIDATE_WALK,
  validate,
} from "./scripted-recording.js";

const PLACES = [{ directory: "/a" }, { directory: "/b" }, { directory: "/c" }, { directory: "/a", workspace: "test" }];

const oneIn = (chances: number) => fc.nat(chances - 1).map((drawn) => drawn === chances - 1);
const resourceConfig = fc.record({ name: fc.constantFrom("x", "y", "z"), size: fc.constantFrom(1, 1, 2) });

const command = fc.record({
  kind: fc.constantFrom("apply", "apply", "apply", "plan", "save plan", "apply saved plan"),
  place: fc.nat(PLACES.length - 1),
  configs: fc.dictionary(fc.constantFrom("p", "q", "r"), resourceConfig, { minKeys: 1 }),
  hasRemoteState: oneIn(3),
  hasUnknownInput: oneIn(4),
  hasLateSchema: oneIn(6),
  fault: fc.constantFrom("none", "none", "none", "wrong result", "vanished"),
  /** How many of its writes are made before the next command starts. The rest follow that command's first ones. */
  writesAlone: fc.oneof(fc.constant(Number.POSITIVE_INFINITY), fc.nat(40)),
  after: fc.constantFrom("nothing", "read", "read", "read", "give state", "give plan", "lose recorders"),
});

export const history = fc.array(command, { minLength: 2, maxLength: 7, size: "max" });

/** The calls of a plan walk and of the apply walk for it, and the state that those leave. */
function simulateCore(state: object, { configs, fault, hasUnknownInput }, newId: (config: object) => string) {
  const planWalk = [];
  const applyWalk = [];
  const nextState = {};
  const created = {};
  for (const name of new Set([...Object.keys(state), ...Object.keys(configs)])) {
    const config = configs[name];
    const prior = fault === "vanished" ? undefined : state[name];
    if (state[name]) planWalk.push(upgrade(state[name]), read(state[name], prior ?? null));
    const isReplaced = prior && config && prior.name !== config.name;
    if (prior && (isReplaced || !config)) applyWalk.push(apply(prior, null, null));
    if (!config) continue;

    const kept = prior && !isReplaced ? prior : null;
    const plannedConfig = hasUnknownInput ? { ...config, size: UNKNOWN } : config;
    planWalk.push(validate(plannedConfig));
    if (isReplaced) planWalk.push(forceReplacement(prior, plannedConfig));
    planWalk.push(plan(kept, plannedConfig));
    if (!kept) created[name] = plannedConfig;
    nextState[name] = kept;
    if (kept?.size === plannedConfig.size) continue;
    nextState[name] = { ...config, id: kept?.id ?? newId(config), ...(fault === "wrong result" && { size: 9 }) };
    applyWalk.push(validate(config), plan(kept, config), apply(kept, config, nextState[name]));
  }
  return { planWalk, applyWalk, nextState, created };
}

/** Records the commands of a `history`, and calls `onRead` wherever that has a reader, and at the end. */
export function playHistory(recording: ScriptedRecording, commands, onRead: () => void) {
  const states = PLACES.map(() => ({}));
  let saved: object | undefined;
  let unfinished: Iterable<unknown> = [];

  for (const [index, command] of commands.entries()) {
    const { kind, place, hasRemoteState, hasLateSchema, writesAlone, after } = command;
    const appliesSaved = kind === "apply saved plan" && saved !== undefined;
    const newId = ({ name }) => `object-${name}-${index % 2}`;
    const run = appliesSaved ? saved : simulateCore(states[place], command, newId);
    run.file ??= planFile(`plan ${index}`, run.created);
    const filesOfState = () => (hasRemoteState ? [] : [stateFile(states[place])]);

    const session = { ...PLACES[place], hasLateSchema, launches: [VALIDATE_WALK, run.planWalk], start: filesOfState() };
    if (kind === "plan" || kind === "save plan") {
      session.command = "plan";
    } else {
      session.launches = appliesSaved ? [run.applyWalk] : [VALIDATE_WALK, run.planWalk, run.applyWalk];
      states[place] = run.nextState;
    }
    session.end = filesOfState();
    if (appliesSaved) session.start.push(run.file);
    if (kind === "save plan") {
      session.end.push(run.file);
      saved = run;
    }

    const writes = recording.writes(session);
    for (let count = 0; count < writesAlone; count++) if (writes.next().done) break;
    Array.from(unfinished);
    unfinished = writes;

    if (after === "give state") recording.give(stateFile(states[place]));
    if (after === "give plan") recording.give(run.file);
    if (after === "lose recorders") {
      recording.loseRecorders();
      unfinished = [];
    }
    if (after !== "nothing") onRead();
  }
  Array.from(unfinished);
  onRead();
}
