/** The episodes of a resource, each with a key that is the same for the episodes that other resources had along with it. */
import { callsByEpisode } from "../analysis/episodes.js";
import type { Call } from "../model/records.js";

export interface KeyedEpisode {
  readonly key: string;
  readonly calls: readonly Call[];
}

/** The `import` command has no plan. Its calls join the next episode, as those of an `import` block would. */
function isOnlyImport(calls: readonly Call[]): boolean {
  return calls.some(({ step }) => step === "import") && !calls.some(({ step }) => step === "plan");
}

/** `calls` are those of one story, in order. */
export function keyedEpisodes(calls: readonly Call[]): KeyedEpisode[] {
  const episodes: KeyedEpisode[] = [];
  for (const own of callsByEpisode(calls)) {
    const [{ session, test }] = own as [Call];
    const imported = isOnlyImport(episodes.at(-1)?.calls ?? []) ? episodes.pop()?.calls : undefined;
    episodes.push({ key: JSON.stringify([session, test?.step]), calls: [...(imported ?? []), ...own] });
  }
  return episodes;
}
