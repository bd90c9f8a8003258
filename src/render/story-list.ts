/** The list of stories that `tfwire resources` and the UI show. */
import { unique } from "../collections.js";
import { type Story, storyName } from "../model/findings.js";
import type { Session } from "../model/records.js";
import { hasTests } from "../model/session-rows.js";
import { marker } from "./call.js";
import type { Column } from "./layout.js";
import { dim, type Line, line } from "./styled.js";
import { formatIds } from "./units.js";

export interface StoryColumn extends Column {
  readonly cell: (story: Story) => Line;
}

function addressNote({ address, likelyAddress, ambiguous }: Story): string {
  if (likelyAddress) return "likely address";
  if (ambiguous) return address ? "ambiguous calls" : "ambiguous";
  return address ? "" : "no address";
}

const TEST: StoryColumn = { title: "TEST", min: 10, cell: ({ test }) => line(test?.name ?? "") };
const DIRECTORY: StoryColumn = { title: "DIRECTORY", min: 9, keepsEnd: true, cell: ({ directory }) => line(directory) };
const WORKSPACE: StoryColumn = { title: "WORKSPACE", min: 9, cell: ({ workspace }) => line(workspace) };

/** The columns for the stories of some sessions. They say where each story is from, if that is not the same for all. */
export function storyColumns(sessions: readonly Session[]): StoryColumn[] {
  // A Go test works in a temporary directory, which says less than its name.
  const places = sessions.filter(({ test }) => !test);
  const differs = (member: "directory" | "workspace"): boolean => unique(places.map((each) => each[member])).length > 1;
  return [
    { title: "", cell: ({ severity }) => [marker(severity)] },
    { title: "RESOURCE", min: 16, keepsEnd: true, cell: (story) => line(storyName(story)) },
    ...(sessions.some(hasTests) ? [TEST] : []),
    ...(differs("directory") ? [DIRECTORY] : []),
    ...(differs("workspace") ? [WORKSPACE] : []),
    { title: "LAST STEP", cell: ({ lastStep }) => line(lastStep) },
    { title: "CALLS", align: "right", cell: ({ callCount }) => line(String(callCount)) },
    { title: "SESSIONS", min: 8, cell: (story) => [dim(formatIds(story.sessions))] },
    { title: "", min: 0, cell: (story) => [dim(addressNote(story))] },
  ];
}
