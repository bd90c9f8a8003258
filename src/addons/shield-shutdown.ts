/** Keeps Shutdown from a provider that was already running. It belongs to a debugger or a test, and must live on. */
import type { AddonFactory } from "./index.js";

const EMPTY_MESSAGE = Buffer.alloc(0);

const shieldShutdown: AddonFactory = () => ({
  answerCall: ({ launch, method }) =>
    launch.binary === null && method.kind === "Shutdown" ? EMPTY_MESSAGE : undefined,
});

export default shieldShutdown;
