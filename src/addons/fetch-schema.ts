/**
 * Asks a provider for its schema when the session has not seen one. Core asks only once per command, which may have
 * been before tfwire was listening, and without the schema no value can be decoded.
 */
import { isMainSchema, METHODS, type Method } from "../protocol/methods.js";
import type { LiveLaunch } from "../proxy/addon.js";
import type { AddonFactory } from "./index.js";

const serviceOf = ({ path }: Method): string => path.slice(0, path.lastIndexOf("/"));

/** `sibling` is a method that the plugin serves, which tells its protocol, and whether it is a provisioner. */
async function fetchSchemas(launch: LiveLaunch, sibling: Method): Promise<void> {
  for (const method of METHODS) {
    const isNeeded = isMainSchema(method) || method.kind === "GetResourceIdentitySchemas";
    if (isNeeded && serviceOf(method) === serviceOf(sibling)) await launch.fetch(method);
  }
}

const fetchSchema: AddonFactory = () => {
  const providersWithSchema = new Set<string>();
  const askedLaunches = new WeakSet<LiveLaunch>();
  const noteAnswer = (launch: LiveLaunch, method: Method): void => {
    if (isMainSchema(method)) providersWithSchema.add(launch.provider);
  };
  return {
    messageSent: ({ launch, method }, { side }) => {
      if (side === "response") noteAnswer(launch, method);
    },
    answerFetched: noteAnswer,
    callStarted: ({ launch, method }) => {
      if (!method.subject || providersWithSchema.has(launch.provider) || askedLaunches.has(launch)) return;
      askedLaunches.add(launch);
      // Without the hold, core could shut the provider down before it has answered.
      launch.holdUntil(fetchSchemas(launch, method));
    },
  };
};

export default fetchSchema;
