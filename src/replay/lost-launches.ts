/** Says why a replay ended a provider's connection. */
import type { Fixture, FixtureLaunch } from "../fixture/read.js";
import { fixtureRecording } from "../fixture/recording.js";
import { crashReport } from "../protocol/log-lines.js";
import { formatExit } from "../render/units.js";
import { updateIndex } from "../store/indexer.js";

/** The ids of the launches that `explain` reports as crashed. */
function crashedLaunches(fixture: Fixture): Set<number | null> {
  const recording = fixtureRecording(fixture);
  try {
    updateIndex(recording);
    const crashes = recording.findings().filter(({ rule }) => rule === "crash");
    return new Set(crashes.map(({ launch }) => launch));
  } finally {
    recording.close();
  }
}

/** One text for each launch. A closed terminal or a debugger also ends a connection, and that is not called a crash. */
export function describeLostLaunches(fixture: Fixture, launches: readonly FixtureLaunch[]): string[] {
  if (launches.length === 0) return [];
  const crashed = crashedLaunches(fixture);
  return launches.map((launch) => {
    const event = crashed.has(launch.id) ? "crashed" : "stopped answering";
    const summary = `${launch.provider} ${event} here when it was recorded (${formatExit(launch)})`;
    const output = (crashReport(launch.stderr) ?? launch.stderr).trimEnd();
    return output === "" ? summary : `${summary}:\n${output}`;
  });
}
