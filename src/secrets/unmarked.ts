/** Finding the resources for which tfwire cannot know what core marks sensitive. */
import { ensure, unique } from "../collections.js";
import { parseAddress } from "../model/address.js";
import { compareNames, storyName } from "../model/findings.js";
import type { MarkCoverage, Recording } from "../model/recording.js";
import type { Call } from "../model/records.js";

/** Returns a function that names what a call is about, if neither the configuration nor a state or plan gave its marks. */
export function unmarkedSubjects(
  recording: Recording,
  sessions: readonly number[],
): (call: Call) => string | undefined {
  const stories = new Map(recording.stories({ sessions }).map((story) => [story.id, story]));
  const known = new Map<number, MarkCoverage & { hasFiles: boolean }>();
  return ({ session, story: storyId, address, typeName, method, provider }) => {
    if (!method.subject) return undefined;
    const { isComplete, uncertainBlocks, hasFiles } = ensure(known, session, () => ({
      ...recording.configurationMarks(session),
      hasFiles: recording.hasMarks(session),
    }));
    const story = stories.get(storyId ?? 0);
    if (!story)
      return isComplete || hasFiles || method.role === "validate"
        ? undefined
        : typeName || `the settings of ${provider}`;

    const resource = parseAddress(address ?? "");
    const isOfThisCall = (block: string): boolean =>
      resource ? block === resource.block : parseAddress(block)?.typeName === typeName;
    if (isComplete && !uncertainBlocks.some(isOfThisCall)) return undefined;
    // No file ever holds an ephemeral resource.
    const isInFiles = hasFiles && (story.hasMarks || story.mode === "ephemeral");
    return isInFiles ? undefined : storyName(story);
  };
}

/** The names of those that `calls` are about, in order. */
export function unmarkedIn(recording: Recording, calls: readonly Call[]): string[] {
  const nameOf = unmarkedSubjects(recording, unique(calls.map(({ session }) => session)));
  return unique(calls.flatMap((call) => nameOf(call) ?? [])).sort(compareNames);
}
