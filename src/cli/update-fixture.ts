/** `replay --update`: records a command with the real providers, and puts its sessions into a fixture. */
import { TfwireError } from "../errors.js";
import { extract } from "../fixture/extract.js";
import { type IgnoreRule, withoutRepeats } from "../fixture/ignore-rules.js";
import { type Fixture, parseFixture } from "../fixture/read.js";
import { mergeRecorded, textOfFixture } from "../fixture/update.js";
import type { Session } from "../model/records.js";
import { sessionVerdict } from "../model/verdict.js";
import { record } from "../record/run.js";
import { count } from "../render/units.js";
import { progressFileFor } from "../replay/progress-file.js";
import { readStateSummary } from "../replay/state-summary.js";
import { unmarkedIn } from "../secrets/unmarked.js";
import { recordingToWrite } from "../store/location.js";
import { statusFromExit } from "../system/processes.js";
import { isCoreProgram, workspaceOf } from "../terraform/workspace.js";
import { sessionList } from "./export-report.js";
import { reportMasking } from "./masking-report.js";
import { EXIT, remark } from "./output.js";
import { writeOutput } from "./output-file.js";
import { namesSecrets, type SecretOptions, withRecording } from "./reading.js";

/** Real providers must not act on objects that a replay has made up. */
function refuseReplayedState(fixture: Fixture, command: readonly string[]): void {
  const asCore = isCoreProgram(command[0] ?? "") ? command : ["terraform", "apply"];
  const workspace = workspaceOf(asCore, process.cwd(), process.env);
  const path = workspace.command.subcommand === "test" ? undefined : workspace.state?.read;
  const summary = path === undefined ? undefined : readStateSummary(path);
  if (!summary || summary.isEmpty || !progressFileFor(fixture).isReplayedState(summary)) return;
  throw new TfwireError(
    `${path} was written by a replay, so real providers must not be given it`,
    "Remove that file first.",
  );
}

function hasFailed(sessions: readonly Session[]): boolean {
  return sessions.some((session) => sessionVerdict(session) !== "success");
}

/** Why the fixture is better left as it is. A fixture of a failure can be replaced by another failure. */
function reasonToKeep(recorded: readonly Session[], replaced: readonly Session[]): string | undefined {
  if (recorded.some(({ gap }) => gap)) return "the recording has a gap";
  if (recorded.some(({ signal }) => signal)) return "the command was interrupted";
  return hasFailed(recorded) && !hasFailed(replaced) ? "the command failed" : undefined;
}

/** Returns the status to exit with. `ignore` has rules to add to the fixture. */
export async function updateFixture(
  fixture: Fixture,
  command: readonly string[],
  ignore: readonly IgnoreRule[],
  secrets: SecretOptions,
): Promise<number> {
  const { path } = fixture;
  if (fixture.hasNamedSecrets && !namesSecrets(secrets) && !secrets.reveal) {
    throw new TfwireError(
      `${path} was exported with secrets that you named, and an update would write them in clear`,
      "Name them again, with --secret, --secret-env or --secret-pattern.",
    );
  }
  refuseReplayedState(fixture, command);
  const db = recordingToWrite(undefined);
  const result = await record({ command, recording: db, only: [], builds: new Map(), pullsState: true, warn: remark });
  const status = statusFromExit(result.exit);
  const keep = (reason: string): number => {
    remark(`${path} is unchanged, since ${reason}`);
    return status || EXIT.ownFailure;
  };
  if (result.failure) return keep(`recording failed: ${result.failure.message}`);
  if (result.calls === 0) return keep("no call was recorded. Has `init` been run here, without replay?");

  let finalStatus = status;
  await withRecording({ ...secrets, db, session: result.sessions.join() }, async (recording, sessions) => {
    const recorded = extract(recording, sessions);
    const { fixture: merged, replaced } = mergeRecorded(fixture, recording, recorded);
    const reason = reasonToKeep(recorded.sessions, replaced);
    if (reason) {
      finalStatus = keep(`${reason}. \`tfwire export\` writes that run to a fixture`);
      return;
    }
    const rules = withoutRepeats([...fixture.ignore, ...ignore]);
    const options = { ignore: rules, isStable: fixture.isStable, hasNamedSecrets: namesSecrets(secrets) };
    const text = [...textOfFixture(merged, options)].join("");
    // This throws if the old calls do not fit the schema of a changed build, and the file then stays as it is.
    parseFixture(path, text);
    writeOutput(path, [text], merged);
    const addedCount = merged.sessions.length - fixture.sessions.length;
    if (replaced.length > 0) remark(`in ${path}, replaced what was run again of:${sessionList(replaced)}`);
    if (addedCount > 0) remark(`added ${count(addedCount, "session")} to ${path}`);
    reportMasking(recording, recorded.maskedPlaces, unmarkedIn(recording, recorded.calls));
  });
  return finalStatus;
}
