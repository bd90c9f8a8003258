import { citing } from "../../src/analysis/citations.js";
import { chainOf } from "../../src/model/cause.js";
import type { Finding } from "../../src/model/findings.js";
import { useShell, useSnapshot } from "../context.js";
import type { Reader } from "../data/reader.js";
import type { Screen } from "../navigation.js";
import { useKeys } from "./use-keys.js";

/** The changed call that a finding follows from, or else the first call or resource that its causes name. */
function causeScreen({ recording }: Reader, finding: Finding): Screen | undefined {
  if (finding.injection) return { kind: "call", id: finding.injection.call };
  for (const { kind, call, address, path } of chainOf(finding.cause)) {
    // What another resource wrote is clearer in its whole story than in the one call that the cause names.
    if (call !== undefined && !(kind === "other-object" && address))
      return { kind: "call", id: call, focus: { path: path ?? finding.path } };
    const stories = address ? recording.stories({ sessions: [finding.session], containing: address }) : [];
    const story = stories.find((each) => each.address === address);
    if (story) return { kind: "story", id: story.id };
  }
  return finding.call === null ? undefined : { kind: "call", id: finding.call, focus: { tab: "Diagnostics" } };
}

/** The HTTP tab of the finding's call, at the exchange that `explain` cites. If there is none, the tab says why. */
function exchangeScreen({ recording }: Reader, finding: Finding, id: number): Screen {
  const call = recording.call(id);
  const cited = JSON.stringify(citing(recording)(finding).http?.exchange);
  const exchange = (call && recording.exchanges(call))?.findIndex((each) => JSON.stringify(each) === cited);
  return { kind: "call", id, focus: { tab: "HTTP", exchange } };
}

/** The keys that lead from a finding to its cause, and to its HTTP exchange. */
export function useFindingKeys(finding: Finding | undefined): void {
  const shell = useShell();
  const { reader } = useSnapshot();
  const openCause = (from: Reader, found: Finding): void => {
    const screen = causeScreen(from, found);
    if (screen) shell.open(screen);
    else shell.say("Its cause names no call and no resource.");
  };
  const call = finding?.call ?? undefined;
  useKeys("finding", {
    cause: reader && finding && Boolean(finding.cause ?? finding.injection) && (() => openCause(reader, finding)),
    http: reader && finding && call !== undefined && (() => shell.open(exchangeScreen(reader, finding, call))),
  });
}
