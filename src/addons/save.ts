/** Writes every event to the recording. */
import type { LiveCall, LiveLaunch } from "../proxy/addon.js";
import { CallWriter, LaunchWriter } from "../store/writer.js";
import type { AddonFactory } from "./index.js";

const save: AddonFactory = ({ session }) => {
  const launches = new WeakMap<LiveLaunch, LaunchWriter>();
  const calls = new WeakMap<LiveCall, CallWriter>();
  return {
    launchStarted: (launch) => launches.set(launch, new LaunchWriter(session, launch)),
    launchReady: (launch, handshake, at) => launches.get(launch)?.ready(handshake, at),
    launchSecured: (launch, tls) => launches.get(launch)?.secured(tls),
    launchFailed: (launch, reason) => launches.get(launch)?.failed(reason),
    outputPrinted: (launch, stream, lines) => launches.get(launch)?.output(stream, lines),
    launchEnded: (launch, exit, at) => launches.get(launch)?.end(exit, at, launch.usage),

    callStarted: (call) => {
      const launch = launches.get(call.launch);
      if (launch) calls.set(call, new CallWriter(launch, call.method, call.startedAt));
    },
    messageSent: (call, message) => calls.get(call)?.message(message.side, message, message.at),
    callChanged: (call, injections) => calls.get(call)?.injections(injections),
    providerMessageSent: (call, message) => calls.get(call)?.providerMessage(message.side, message, message.at),
    callEnded: (call, { status, statusMessage, at }) => calls.get(call)?.end(status, statusMessage, at),
    answerFetched: (launch, method, message) => launches.get(launch)?.schema(method, message),

    trafficMissed: (description) => session.markGap(description),
  };
};

export default save;
