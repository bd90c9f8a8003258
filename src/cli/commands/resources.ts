import type { Command } from "commander";
import { storyJson } from "../../model/json.js";
import { table } from "../../render/layout.js";
import { storyColumns } from "../../render/story-list.js";
import { printJson } from "../../values/json.js";
import { describe } from "../options.js";
import { print, widthOf } from "../output.js";
import { type ReadingOptions, withReadingOptions, withRecording } from "../reading.js";

function run(options: ReadingOptions): Promise<void> {
  return withRecording(options, (recording, sessions) => {
    const stories = recording.stories({ sessions });
    if (options.json)
      return print(stories.map((story) => printJson(storyJson(story, recording.callIds({ story: story.id })))));

    const columns = storyColumns(recording.sessions().filter(({ id }) => sessions.includes(id)));
    const rows = stories.map((story) => columns.map(({ cell }) => cell(story)));
    return print(table(columns, rows, widthOf()));
  });
}

export function register(program: Command): void {
  withReadingOptions(
    describe(
      program.command("resources"),
      "list resource instances, each of which has a story",
      "tfwire resources --session all",
    ),
  ).action(run);
}
