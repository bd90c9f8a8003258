/** Answers Shutdown for a provider that was already running, so that the debugger's or the test's process goes on. */
import type { AddonFactory } from "./index.js";

const EMPTY_MESSAGE = Buffer.alloc(0);

const shieldShutdown: AddonFactory = () => ({
  answerCall: ({ launch, method }) =>
    launch.binary === null && method.kind === "Shutdown" ? EMPTY_MESSAGE : undefined,
});

export default shieldShutdown;
